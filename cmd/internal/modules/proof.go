package modules

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// proof is what compiling a source has shown, for as long as its texts stay the same.
type proof struct {
	Texts texts
	Holds bool
}

// gives reports whether compiling a source writes a module file with some digest.
func (r Recipe) gives(source *ir.Source, module, digest string) bool {
	here, _ := os.Getwd()
	flags := r.Flags.From(here)
	key := program.Key("proof", here, r.Compiler, flags.Words(), source.Path, digest)
	var known proof
	if json.Unmarshal(program.Cached(key), &known) == nil && known.Texts.areUnchanged() {
		return known.Holds
	}
	r.Reading.FindModule = nil
	file, err := parse.Read(source, ir.Fortran, r.Reading)
	if err != nil {
		return false
	}
	folder, err := os.MkdirTemp("", "restructure-")
	if err != nil {
		return false
	}
	defer os.RemoveAll(folder)
	// The reader sees a source as it is under -fopenmp.
	flags = append(Diverted(flags, folder), gcc.Parse([]string{"-fsyntax-only", "-fopenmp", "-w"})...)
	words := slices.Concat(r.Compiler, append(flags, r.Operand).Words())
	if exec.Command(words[0], words[1:]...).Run() != nil {
		return false // a module that it uses may come later
	}
	known = proof{textsOf(file), digestIn([]string{folder}, fileNames(module)...) == digest}
	encoded, _ := json.Marshal(known)
	program.Cache(key, encoded)
	return known.Holds
}
