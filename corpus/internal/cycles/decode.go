package cycles

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// unit is something that a cycle has only so many of.
type unit int

const (
	issue unit = iota
	memory
	integer
	float
	shifter
	brancher
	integerStore
	numUnits
)

var capacity = [numUnits]int{4, 2, 2, 2, 1, 1, 1}

// kind is the instructions whose mnemonics match a pattern. Roles has a letter for each register operand
// outside an address: r if it is read, w if it is written, b if both.
type kind struct {
	pattern *regexp.Regexp
	roles   string
	// latency is the cycles until the result can be used; hold, those for which a floating-point unit is taken.
	latency, hold int
	units         []unit
}

func newKind(pattern, roles string, latency, hold int, units ...unit) kind {
	return kind{regexp.MustCompile("^(" + pattern + ")$"), roles, latency, hold, append(units, issue)}
}

// kinds is searched in order. docs/mips.md tells which figures are assumed.
var kinds = []kind{
	newKind(`nop|sync`, "", 0, 0),
	newKind(`l[wd]x?c1`, "w", 0, 0, memory),
	newKind(`s[wd]x?c1|prefx?`, "r", 0, 0, memory),
	newKind(`l[bhwd][ulr]?`, "w", 1, 0, memory),
	newKind(`s[bhwd][lr]?`, "r", 0, 0, memory, integerStore),
	newKind(`[bj].*`, "rr", 0, 0, integer, brancher),
	newKind(`div\.s|sqrt\.s`, "wrr", 14, 11, float),
	newKind(`div\.d`, "wrr", 20, 17, float),
	newKind(`sqrt\.d`, "wr", 23, 20, float),
	newKind(`recip\.s|rsqrt\.s`, "wr", 8, 5, float),
	newKind(`recip\.d`, "wr", 14, 11, float),
	newKind(`rsqrt\.d`, "wr", 17, 14, float),
	newKind(`mov[tfnz]\..`, "brr", 1, 1, float),
	newKind(`(mov|neg|abs|c\..*)\..`, "wrr", 1, 1, float),
	newKind(`.*\..`, "wrrr", 4, 1, float),
	newKind(`d?mtc1`, "rw", 1, 0, integer),
	newKind(`d?mfc1`, "wr", 8, 0, integer),
	newKind(`multu?`, "brr", 4, 0, integer),
	newKind(`dmultu?`, "brr", 6, 0, integer),
	newKind(`d?divu?`, "brrr", 40, 0, integer),
	newKind(`teq`, "rr", 0, 0, integer),
	newKind(`mov[tfnz]`, "brr", 1, 0, integer),
	newKind(`d?s(ll|rl|ra).*`, "wrr", 1, 0, integer, shifter),
	newKind(`.*`, "wrr", 1, 0, integer),
}

// instruction is a line of objdump's listing.
type instruction struct {
	*kind
	reads, writes []string
	// The address of a reference is the sum of these registers and the offset.
	address  []string
	offset   int64
	isBanked bool
}

func (in *instruction) uses(u unit) bool { return slices.Contains(in.units, u) }

var (
	registerName = regexp.MustCompile(`\$\w+`)
	reference    = regexp.MustCompile(`,([^,]*)\((\$\d+)\)$`)
)

func decode(name, operands string) *instruction {
	in := &instruction{kind: &kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.pattern.MatchString(name) })]}
	if found := reference.FindStringSubmatch(operands); found != nil {
		operands, in.isBanked = strings.TrimSuffix(operands, found[0]), strings.HasSuffix(name, "c1")
		in.address = registerName.FindAllString(found[0], -1)
		in.offset, _ = strconv.ParseInt(found[1], 10, 64) // an index register gives 0
	}
	// The listing leaves out the first flag, and the multiplier's result.
	switch {
	case (strings.HasPrefix(name, "c.") || strings.HasPrefix(name, "bc1")) && !strings.Contains(operands, "$fcc"):
		operands = "$fcc0," + operands
	case in.uses(integer) && in.latency > 1 && in.roles[0] == 'b':
		operands = "$hilo," + operands
	case name == "mflo" || name == "mfhi":
		operands += ",$hilo"
	}
	for i, register := range registerName.FindAllString(operands, len(in.roles)) {
		if in.roles[i] != 'w' {
			in.reads = append(in.reads, register)
		}
		if in.roles[i] != 'r' && register != "$0" {
			in.writes = append(in.writes, register)
		}
	}
	return in
}
