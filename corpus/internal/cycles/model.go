package cycles

import (
	"slices"
	"strings"
)

// flagDelay is how long the integer unit waits for a floating-point comparison.
const flagDelay = 8

// processor issues instructions in order, as the R8000 does. Caches always hit, and branches are always predicted.
type processor struct {
	now int
	// ready holds the cycle at which each register's value arrives, and freeAt that at which each floating-point unit does.
	ready  map[string]int
	freeAt [2]int
	// What follows is about the current cycle. Queued counts the references that want each bank.
	used       [numUnits]int
	floatReads []string
	queued     [2]int
	// afterBranch counts down to the end of a delay slot, which closes the cycle.
	afterBranch int
}

// tick ends a cycle. Each bank serves one reference; the bellow keeps one more, and any other stalls the processor.
func (p *processor) tick() {
	for first := true; first || p.queued[0]+p.queued[1] > 1; first = false {
		p.now, p.queued = p.now+1, [2]int{max(p.queued[0]-1, 0), max(p.queued[1]-1, 0)}
	}
	p.used, p.floatReads = [numUnits]int{}, p.floatReads[:0]
}

func (p *processor) canIssue(in *instruction) bool {
	isLate := func(register string) bool {
		if strings.HasPrefix(register, "$fcc") && in.uses(integer) {
			return p.ready[register]-1+flagDelay > p.now
		}
		return p.ready[register] > p.now
	}
	isOvertaken := func(register string) bool {
		return p.ready[register] >= p.now+in.latency || in.isBanked && slices.Contains(p.floatReads, register)
	}
	return !slices.ContainsFunc(in.reads, isLate) && !slices.ContainsFunc(in.writes, isOvertaken) &&
		!slices.ContainsFunc(in.address, func(register string) bool { return p.ready[register] >= p.now }) &&
		!slices.ContainsFunc(in.units, func(u unit) bool { return p.used[u] == capacity[u] }) &&
		(in.hold == 0 || min(p.freeAt[0], p.freeAt[1]) <= p.now)
}

// run issues an instruction. If it refers to floating-point data, that is at address.
func (p *processor) run(in *instruction, address int64) {
	for !p.canIssue(in) {
		p.tick()
	}
	for _, u := range in.units {
		p.used[u]++
	}
	if in.hold > 0 {
		p.freeAt = [2]int{max(p.freeAt[0], p.freeAt[1]), p.now + in.hold}
		p.floatReads = append(p.floatReads, in.reads...)
	}
	if in.isBanked {
		p.queued[address>>3&1]++
	}
	for _, register := range in.writes {
		p.ready[register] = p.now + in.latency
	}
	if p.afterBranch--; in.uses(brancher) {
		p.afterBranch = 1
	} else if p.afterBranch == 0 {
		p.tick()
	}
}
