// Package launch stands in for a compiler: it restructures the sources on a
// command line, compiles the rewritten copies, and links with OpenMP.
//
// Each source is compiled by a command of its own, since only those that were
// read may get -fopenmp. Each object has a record of how it was made (record.go).
// The link checks those that used facts from other files (refresh.go), then
// restructures the whole program (whole.go), and adds libmp and the pacer (runtime.go).
package launch

import (
	"cmp"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/transform"
)

// Request is what a launcher's command line says.
type Request struct {
	// Words is the command line itself, with response files expanded.
	Words []string
	// Compiler is the compiler's name, after that of any wrapper such as ccache.
	Compiler []string
	Args     gcc.Args
	SGI      *sgi.Flags
	// Context holds the patterns of --context.
	Context []string
	// FileByFile keeps a link from restructuring the whole program, and an object from saying how it was made.
	FileByFile bool
	// Reading holds only what Args cannot say.
	Reading  parse.Options
	Deciding transform.Options
	// Native is set if our back end is to compile the sources.
	Native *backend.Options

	// around finds modules among the files of Context, or those for the back end. It is nil if there are neither.
	around *modules.Index
}

// Launcher runs requests.
type Launcher struct {
	// Parse reads the Words of an earlier request, in its working directory.
	Parse    func(words []string) (*Request, error)
	In       io.Reader
	Out, Err io.Writer
	// Colour is set if Err shows colour.
	Colour bool
}

// noObjectFlags stop a compiler before it generates code.
var noObjectFlags = strings.Fields(`-E -M -MM -fsyntax-only -### --version --help --analyze -cc1`)

// Run does what the compiler would. If that fails or a signal comes, the error is an [*Exit].
func (l Launcher) Run(r *Request) error {
	s := newSession(l, r.SGI.Show)
	return s.close(s.run(r))
}

func (s *session) run(r *Request) error {
	io.WriteString(s.Err, r.SGI.Remarks())
	var units []*unit
	operands, headers := 0, 0
	for _, arg := range r.Args {
		if arg.Flag != "" {
			continue
		}
		operands++
		if u := newUnit(r, arg); u.kind == gcc.Header {
			headers++
		} else if u.kind != gcc.LinkerInput {
			units = append(units, u)
		}
	}
	compilesOnly := r.Args.Has("-c", "-S")
	hasNoInput := operands == 0 && !r.Args.Has("-l") || compilesOnly && len(units) == 0
	makesNoObject := headers > 0 || r.Args.Has(noObjectFlags...)
	isMalformed := slices.ContainsFunc(r.Args, gcc.Arg.LacksValue) || compilesOnly && len(units) > 1 && r.Args.Has("-o")
	switch {
	case hasNoInput || makesNoObject || isMalformed:
		return s.passThrough(r, units)
	case r.Native != nil:
		return s.runNative(r, units)
	case compilesOnly:
		return s.compileEach(r, units)
	}
	return s.build(r, units)
}

// passThrough leaves the work, or the complaint, to the compiler.
func (s *session) passThrough(r *Request, units []*unit) error {
	var equivalents []string
	if len(units) > 0 {
		equivalents = r.SGI.Equivalents(languageOf(units[0].kind))
	}
	if err := r.findTools(); err != nil {
		return err
	}
	return s.execute(r.Compiler, slices.Concat(equivalents, r.Args.Words()), s.Err)
}

// compileEach goes on after a failure, as gcc does.
func (s *session) compileEach(r *Request, units []*unit) error {
	var failure error
	contexts := contexts{}
	for _, u := range units {
		u.object = cmp.Or(r.Args.Value("-o"), u.stem()+".o")
		if err := s.restructure([]*unit{u}, contexts); err != nil {
			return err
		}
		failure = cmp.Or(failure, s.compile(u))
	}
	return failure
}

// build compiles the sources, which are one program, into the workspace and links them.
func (s *session) build(r *Request, units []*unit) error {
	isSource := func(a gcc.Arg) bool { return a.Flag == "" && r.Args.KindOf(a) != gcc.LinkerInput }
	// The link will come to the same view of the libraries, and then has nothing to decide again.
	if len(units) > 0 && !survey(slices.DeleteFunc(slices.Clone(r.Args), isSource)).isComplete() {
		for _, u := range units {
			u.linksUnread = !u.FileByFile
		}
	}
	if err := s.restructure(units, contexts{}); err != nil {
		return err
	}
	var failure error
	for _, u := range units {
		folder, err := s.newFolder()
		if err != nil {
			return err
		}
		u.compileForLink(filepath.Join(folder, u.stem()+".o"), len(units) == 1)
		failure = cmp.Or(failure, s.compile(u))
	}
	if failure != nil {
		return failure
	}
	args, waiting := slices.Clone(r.Args), units
	for i, arg := range args {
		if len(waiting) > 0 && arg.Flag == "" && arg.Value == waiting[0].path() {
			args[i] = gcc.Operand(waiting[0].object)
			waiting = waiting[1:]
		}
	}
	return s.link(r, args, units)
}

// driverIs reports whether the compiler's name, or that of what it links to, holds a word.
func (r *Request) driverIs(word string) bool {
	name := r.Compiler[len(r.Compiler)-1]
	path, _ := exec.LookPath(name)
	path, _ = filepath.EvalSymlinks(path)
	return strings.Contains(filepath.Base(name), word) || strings.Contains(filepath.Base(path), word)
}

// quiet returns the flag that keeps clang from warning about flags meant for another stage.
func (r *Request) quiet() []string {
	if r.driverIs("clang") {
		return []string{"-Qunused-arguments"}
	}
	return nil
}
