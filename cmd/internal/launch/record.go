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

	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
	"github.com/restructure/restructure/transform/tuning"
)

const (
	recordSection = ".restructure"
	// threadsSection marks an object with threads of ours. Unlike a record, it passes into a shared library.
	threadsSection = ".restructure.threads"
	// guardPrefix starts the symbols that make any linker refuse a stale object.
	guardPrefix = "restructure.summary."
)

// The byte in the threadsSection says which of an object's threads are ours.
const someThreads, allThreads = 1, 2

// hasOnlyOurThreads allows for a partial link, whose other sources may have OpenMP and no such byte.
func hasOnlyOurThreads(file *elf.File, symbols []elf.Symbol) bool {
	section := file.Section(threadsSection)
	if section == nil {
		return false
	}
	sources := 0
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE && symbol.Name != "" {
			sources++
		}
	}
	marks, _ := section.Data()
	return sources == len(marks) && !slices.Contains(marks, someThreads)
}

// record is what an object says about how it was made.
type record struct {
	// Words were run in Dir, and made the object from Source.
	Dir, Source string
	Words       []string
	// Defines are the summaries that the object lives up to, and Relies those that it took from others.
	Defines, Relies []transform.Definition
	// Blocks names the COMMON blocks that its threads share.
	Blocks []string

	// Text is a digest of the source and what it includes. Without it the object cannot be made again for a gain.
	Text string
	// Plan is the [transform.Result.Plan] that the object follows.
	Plan string
	// Tuning is a digest of the file of --plan, if there was one.
	Tuning string `json:",omitempty"`
	// Statements and Loops count the source's.
	Statements, Loops int
	// Modules identifies the module files that the compiler wrote, and Uses those that it read.
	Modules, Uses modules.Digests `json:",omitempty"`
}

// newRecord describes a unit's object. One that is part of a program also names what it gives and takes.
func newRecord(u *unit, result *transform.Result, isPart bool) *record {
	here, _ := os.Getwd()
	r := &record{Dir: here, Source: u.path(), Words: u.Words, Plan: result.Plan(), Tuning: tuningDigest(result.Tuning)}
	if isPart {
		r.Defines, r.Relies, r.Blocks = transform.Definitions(result.File), result.Relies, sharedBlocks(result.File)
	} else {
		r.makePortable(u.Args)
	}
	if u.FileByFile && !isPart {
		return &record{}
	}
	if !u.hasSideFiles() {
		r.Text = textDigest(result.File)
	}
	for _, routine := range result.File.Routines {
		ir.Walk(routine.Body, func(s ir.Stmt) bool {
			r.Statements++
			if ir.IsLoop(s) {
				r.Loops++
			}
			return true
		})
	}
	return r
}

func tuningDigest(plan *tuning.Plan) string {
	if plan == nil {
		return ""
	}
	digest := sha256.Sum256([]byte(plan.String()))
	return fmt.Sprintf("%.8x", digest)
}

func textDigest(file *ir.File) string {
	digest := sha256.New()
	digest.Write(file.Source.Text)
	for _, include := range file.Includes {
		fmt.Fprintln(digest, len(include.Source.Text))
		digest.Write(include.Source.Text)
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil))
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
			all := sha256.Sum256(fmt.Append(nil, r.Relies))
			return fmt.Sprintf("%slink_through_the_launcher.%.8x", guardPrefix, all)
		}
		digests[d.Symbol] = d.Digest
	}
	return ""
}

// attach puts a unit's record into its object.
func (s *session) attach(u *unit) error {
	added := map[string]section{}
	if u.result.HasThreads() && u.result.File.HasOpenMP {
		added[threadsSection] = section{data: []byte{someThreads}}
	} else if u.result.HasThreads() {
		added[threadsSection] = section{data: []byte{allThreads}}
	}
	if len(u.record.Defines)+len(u.record.Relies) == 0 {
		encoded, _ := json.Marshal(u.record)
		added[recordSection] = section{flags: excluded, data: encoded}
	} else if err := s.attachWithSymbols(u); err != nil {
		return err
	}
	return addSections(u.object, added)
}

func (s *session) attachWithSymbols(u *unit) error {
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
			r.findRoot()
			records = append(records, r)
		}
	}
	return records
}
