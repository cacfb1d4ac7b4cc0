package launch

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

const (
	recordSection = ".restructure"
	// guardPrefix starts the symbols that make any linker refuse a stale object.
	guardPrefix = "restructure.summary."
)

// record is what an object says about how it was made.
type record struct {
	// Words were run in Dir, and made the object from Source.
	Dir, Source string
	Words       []string
	// Defines are the summaries that the object lives up to, and Relies those that it took from others.
	Defines, Relies []transform.Definition
	// Blocks names the COMMON blocks that its threads share.
	Blocks []string
	// SerialCalls is set if a loop that calls a routine was left as it was.
	SerialCalls bool
}

func newRecord(u *unit, result *transform.Result) *record {
	here, _ := os.Getwd()
	return &record{
		Dir: here, Source: u.path(), Words: u.Words,
		Defines: transform.Definitions(result.File), Relies: result.Relies, Blocks: sharedBlocks(result.File),
		SerialCalls: slices.ContainsFunc(result.Routines, hasSerialCalls),
	}
}

func hasSerialCalls(r *transform.RoutineResult) (found bool) {
	ir.Walk(r.Routine.Body, func(s ir.Stmt) bool {
		if found || slices.ContainsFunc(r.Edits, func(e ir.Edit) bool { return e.Old == s }) {
			return false
		}
		if ir.IsLoop(s) {
			ir.WalkExprs([]ir.Stmt{s}, func(e ir.Expr) bool {
				_, isCall := e.(*ir.Call)
				found = found || isCall
				return !found
			})
		}
		return !ir.IsLoop(s)
	})
	return found
}

// sharedBlocks returns the linker's names for a file's COMMON blocks, but for those that each thread has.
func sharedBlocks(file *ir.File) []string {
	blocks := map[string]bool{}
	for _, r := range file.Routines {
		for _, v := range r.Vars {
			if v.Storage != nil && v.Storage.Name != "" && !v.Storage.ThreadPrivate {
				blocks[blockSymbol(v.Storage.Name)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(blocks))
}

func blockSymbol(name string) string { return strings.ToLower(name) + "_" }

// assembly spells the record as a section that a final link drops. The object
// also defines a symbol for each summary it provides, and uses one for each it relies on.
func (r *record) assembly() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, ".section %s,\"e\",%%progbits\n", recordSection)
	encoded, _ := json.Marshal(r)
	for line := range slices.Chunk(encoded, 64) {
		fmt.Fprintf(&text, ".byte %s\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(line), "[]"), " ", ","))
	}
	guard := func(d transform.Definition) string { return fmt.Sprintf(`"%s%s.%s"`, guardPrefix, d.Symbol, d.Digest) }
	text.WriteString(".section .data.restructure,\"awR\",%progbits\n.balign 8\n")
	defined := map[string]bool{}
	for _, d := range r.Defines {
		if !defined[d.Symbol] {
			defined[d.Symbol] = true
			fmt.Fprintf(&text, ".weak %[1]s\n.hidden %[1]s\n%[1]s:\n", guard(d))
		}
	}
	if approval := r.approval(); approval != "" {
		fmt.Fprintf(&text, ".dc.a %s\n", approval)
	} else {
		for _, d := range r.Relies {
			fmt.Fprintf(&text, ".dc.a %s\n", guard(d))
		}
	}
	text.WriteString(".dc.a 0\n.section .note.GNU-stack,\"\",%progbits\n")
	return text.Bytes()
}

// approval is for an object that any of several rival definitions would satisfy,
// which a linker cannot check. It returns the symbol that our link step defines for it, or "".
func (r *record) approval() string {
	digests := map[string]string{}
	for _, d := range r.Relies {
		if other, seen := digests[d.Symbol]; seen && other != d.Digest {
			return fmt.Sprintf("%slink_through_the_launcher.%.8x", guardPrefix, sha256.Sum256(fmt.Append(nil, r.Relies)))
		}
		digests[d.Symbol] = d.Digest
	}
	return ""
}

// attach merges a unit's record into its object.
func (s *session) attach(u *unit) error {
	stub, err := s.write("record.s", u.record.assembly())
	if err != nil {
		return err
	}
	merged := stub + ".o"
	args := []string{"-r", "-nostdlib", "-o", merged, "-Xlinker", u.object, stub}
	if err := s.execute(u.cCompiler(), args, s.Err); err != nil {
		return err
	}
	text, err := os.ReadFile(merged)
	if err != nil {
		return err
	}
	return os.WriteFile(u.object, text, 0o666)
}

// recordsOf returns more than one record for the result of a partial link.
func recordsOf(file *elf.File) []*record {
	var records []*record
	if section := file.Section(recordSection); section != nil {
		for decoder := json.NewDecoder(section.Open()); ; {
			r := new(record)
			if decoder.Decode(r) != nil {
				break
			}
			records = append(records, r)
		}
	}
	return records
}
