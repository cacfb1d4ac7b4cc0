package launch

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// unit is one source file on its way to an object.
type unit struct {
	*Request
	operand gcc.Arg
	kind    gcc.Kind
	// flags are those of the unit's own command; object is what that writes.
	flags  gcc.Args
	object string
	// linksUnread is set if the command also links a library whose symbols cannot be read.
	linksUnread bool
	// isSibling is set for a file that is only read, as the context of another.
	isSibling bool
	// earlier lists the sources that the same command compiles first, after all have been read.
	earlier []*unit

	// readOnce calls read, which sets the next three. The file's own source may have templates pasted in.
	readOnce func() (*ir.File, error)
	recipe   modules.Recipe
	source   *ir.Source
	file     *ir.File

	// result is nil if the file is to be compiled untouched. Then obstacle says
	// why, unless nobody would expect otherwise.
	result   *transform.Result
	obstacle error
	// rewritten is nil if the text needs no change.
	rewritten []byte
	listings  []sgi.File
	// record goes into the object, if it is not nil.
	record *record
}

func newUnit(r *Request, operand gcc.Arg) *unit {
	flags := r.Args.Where(func(a gcc.Arg) bool { return a.Flag != "" })
	flags = append(gcc.Parse(r.SGI.Equivalents(languageOf(flags.KindOf(operand)))), flags...)
	u := &unit{Request: r, operand: operand, kind: flags.KindOf(operand), flags: flags}
	switch {
	case u.kind == gcc.C && operand.Language == "" && r.driverIs("++"):
		u.kind = gcc.OtherSource
	case u.kind == gcc.FreeForm:
		u.flags = flags.Without("-fd-lines-as-comments")
	}
	u.readOnce = sync.OnceValues(func() (*ir.File, error) { return guarded(u.read) })
	switch {
	case r.around != nil:
	case r.Native != nil:
		r.around = u.nativeIndex()
	case len(r.Context) > 0:
		r.around = u.contextIndex()
	}
	return u
}

func languageOf(kind gcc.Kind) ir.Language { return kind.Language() }

func (u *unit) path() string { return u.operand.Value }

func (u *unit) stem() string { return withoutSuffix(filepath.Base(u.path())) }

func withoutSuffix(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// read returns neither a file nor an error for what is none of our business.
func (u *unit) read() (*ir.File, error) {
	if u.flags.Disabled("openmp") || !u.kind.IsRead() {
		return nil, nil
	}
	if info, err := os.Stat(u.path()); u.path() == "-" || err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("only the compiler can read a stream")
	}
	recipe, err := u.recipeOf()
	if err != nil {
		return nil, err
	}
	if d := u.flags.Describe(u.Compiler, u.kind.Language()); d != nil && !d.HasOpenMP() {
		return nil, errors.New(u.Compiler[len(u.Compiler)-1] + " has no OpenMP")
	}
	source, err := program.Load(u.path())
	if err != nil {
		return nil, err
	}
	file, err := parse.Read(source, languageOf(u.kind), recipe.Reading)
	if err == nil {
		err = u.flags.CheckBackslashes(file)
	}
	if err != nil {
		return nil, err
	}
	u.recipe, u.source, u.file = recipe, source, u.withTemplates(file, recipe.Reading)
	return u.file, nil
}

// sibling returns another file of the program, under this unit's flags as far as they can apply.
func (u *unit) sibling(path string) *unit {
	r, operand := *u.Request, gcc.Operand(path)
	if languageOf(r.Args.KindOf(operand)) != languageOf(u.kind) {
		r.Args = r.Args.Where(func(a gcc.Arg) bool { return !strings.HasPrefix(a.Flag, "-std=") && a.Flag != "-ansi" })
	}
	other := newUnit(&r, operand)
	other.isSibling = true
	return other
}

// canRecord reports whether the unit becomes an object whose sections reach the linker.
func (u *unit) canRecord() bool { return !u.flags.Has("-S", "-emit-llvm") && !u.flags.Enabled("lto") }

// sideFileFlags start the flags that make a compiler write files beside the object.
var sideFileFlags = strings.Fields(`--coverage -coverage -fprofile- -ftest-coverage -gsplit-dwarf -save-temps
	-fstack-usage -fdump- -fcallgraph-info`)

func (u *unit) hasSideFiles() bool {
	return slices.ContainsFunc(u.flags, func(a gcc.Arg) bool {
		return slices.ContainsFunc(sideFileFlags, func(start string) bool { return strings.HasPrefix(a.Flag, start) })
	})
}

// compileForLink turns the flags of a command that links into those that make
// an object. The files written on the side keep the names that gcc gives them.
func (u *unit) compileForLink(object string, onlySource bool) {
	output := u.flags.Value("-o")
	prefix := cmp.Or(strings.TrimSuffix(output, ".exe"), "a") + "-"
	if folder, name := filepath.Split(output); onlySource && name == u.stem() {
		prefix = cmp.Or(folder, "./")
	}
	words := append(u.quiet(), "-c", "-o", object)
	if u.hasSideFiles() && !u.flags.Has("-dumpdir") {
		words = append(words, "-dumpdir", prefix)
	}
	if u.flags.Has("-MD", "-MMD") && !u.flags.Has("-MF") {
		words = append(words, "-MF", cmp.Or(withoutSuffix(output), prefix+u.stem())+".d")
	}
	if u.flags.Has("-MD", "-MMD") && !u.flags.Has("-MT", "-MQ") {
		words = append(words, "-MQ", cmp.Or(output, u.stem()+".o"))
	}
	isForCompiler := func(a gcc.Arg) bool { return a.Flag != "-o" && !a.IsForLinker() }
	u.flags = append(u.flags.Where(isForCompiler), gcc.Parse(words)...)
	u.object = object
}
