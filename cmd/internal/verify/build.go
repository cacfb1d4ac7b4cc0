package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/libmp"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
)

// profile is the purpose of a build.
type profile uint8

const (
	// compared builds have no fused multiply-adds, so that equal sums give equal bits.
	compared profile = iota
	// timed builds have the user's flags alone.
	timed
	// sanitized builds fail at a data race.
	sanitized
)

// vectorMathHeader lets gfortran call glibc's vector EXP, SIN and the like, whose last bits
// depend on where a vector starts. Compared builds find an empty one first.
const vectorMathHeader = "math-vector-fortran.h"

var profileFlags = map[profile][]string{compared: {"-ffp-contract=off"}, sanitized: {"-g", "-O1", "-fsanitize=thread"}}

var (
	//go:embed src/clock.c
	clockSource []byte
	//go:embed src/reverse.c
	reverseSource []byte
)

// executable is a program that was built.
type executable struct {
	path    string
	profile profile
}

// rejection is the complaint of a compiler or linker that did run.
type rejection struct{ command, messages string }

func (r *rejection) Error() string { return r.command + " says:" + indented(r.messages, 0, 30) }

// builder compiles variants. An object is made only once for each text and flags.
type builder struct {
	*Request
	ctx    context.Context
	folder string
	// linker is the language whose compiler links.
	linker ir.Language
	// hooks are the objects of src, and archives what follows the user's libraries.
	hooks, archives []string
	programs        int
}

func newBuilder(ctx context.Context, request *Request, scratch string) (*builder, error) {
	b := &builder{Request: request, ctx: ctx, folder: filepath.Join(scratch, "build"), linker: ir.C}
	if slices.ContainsFunc(b.Sources, func(s Source) bool { return s.Language == ir.Fortran }) {
		b.linker = ir.Fortran
	}
	if b.Race && archer() == "" {
		return nil, errors.New("--race needs LLVM's OpenMP library with Archer: on Debian, the package libomp-dev")
	}
	for _, text := range [][]byte{clockSource, reverseSource} {
		object, err := b.compileHook(text)
		if err != nil {
			return nil, err
		}
		b.hooks = append(b.hooks, object)
	}
	if err := os.WriteFile(filepath.Join(b.folder, vectorMathHeader), nil, 0o666); err != nil {
		return nil, err
	}
	if !b.NeedsLibmp {
		return b, nil
	}
	object, err := b.compileHook(libmp.Routines, libmp.Flags(b.Sources[0].Flags.Naming())...)
	if err != nil {
		return nil, err
	}
	b.archives = []string{object + ".a"}
	return b, b.execute([]string{"ar"}, "rcs", b.archives[0], object)
}

// archer returns the path of the tool that tells ThreadSanitizer about OpenMP's barriers, or "".
func archer() string {
	found, _ := filepath.Glob("/usr/lib/llvm-*/lib/libarcher.so") // the pattern is well formed
	return slices.Max(append(found, ""))
}

func (b *builder) compileHook(text []byte, flags ...string) (string, error) {
	flags = append(flags, "-w", "-fPIC", "-fopenmp")
	return b.compile(compilation{compiler: b.Compilers[ir.C], flags: flags, operand: gcc.Operand("hook.c"), text: text})
}

var definesModule = regexp.MustCompile(`(?im)^[ \t0-9]*(?:sub)?module\b`)

// mayDefineModule reports whether later sources may need this one to be compiled first.
func (s Source) mayDefineModule() bool {
	return s.Language == ir.Fortran && (s.File == nil || definesModule.Match(s.File.Source.Text))
}

// compilation is one run of a compiler.
type compilation struct {
	compiler, flags []string
	operand         gcc.Arg
	// text is compiled in place of the operand, unless it is nil.
	text []byte
	// first is set if others may need the modules that it makes.
	first bool
}

func (b *builder) compilations(v *variant, p profile) (list []compilation) {
	for i, source := range b.Sources {
		flags := b.flagsFor(source, v.texts[i] != nil, p)
		if v.texts[i] != nil && !v.serial {
			flags = append(flags, "-fopenmp")
		}
		list = append(list, compilation{source.Compiler, flags, source.Operand, v.texts[i], source.mayDefineModule()})
	}
	return list
}

func (b *builder) build(v *variant, p profile) (executable, error) {
	list := b.compilations(v, p)
	if err := b.compileAll(list); err != nil {
		return executable{}, err
	}
	var objects []string
	for _, c := range list {
		objects = append(objects, b.objectOf(c))
	}
	return b.link(objects, p)
}

func (b *builder) compileAll(list []compilation) error {
	var rest []compilation
	listed := map[string]bool{}
	for _, c := range list {
		if object := b.objectOf(c); c.first {
			if _, err := b.compile(c); err != nil {
				return err
			}
		} else if !listed[object] {
			rest, listed[object] = append(rest, c), true
		}
	}
	_, failures := program.Each(rest, b.compile)
	return cmp.Or(failures...)
}

// optimizedFlags returns the user's flags, with a level if they name none.
func (s Source) optimizedFlags() gcc.Args {
	if slices.ContainsFunc(s.Flags, func(a gcc.Arg) bool { return strings.HasPrefix(a.Flag, "-O") }) {
		return s.Flags
	}
	return append(gcc.Parse([]string{"-O3", "-march=native"}), s.Flags...)
}

func (b *builder) flagsFor(source Source, rewritten bool, p profile) []string {
	flags := source.optimizedFlags()
	home, ending := []string{"-iquote", filepath.Dir(source.Operand.Value)}, profileFlags[p]
	if source.Language == ir.Fortran {
		home[0], ending = "-I", slices.Concat(ending, []string{"-J", b.folder})
		if p == compared && !source.Flags.Describe(source.Compiler, ir.Fortran).IsFlang() {
			ending = append(ending, "-B"+b.folder+string(filepath.Separator))
		}
	}
	if !rewritten {
		return slices.Concat(flags.Words(), ending, []string{"-w"})
	}
	// The writer has spelled out SAVE; the flag would also save each thread's own variables.
	return slices.Concat(home, flags.Without("-fno-automatic").Words(), ending, []string{"-w"})
}

func (b *builder) objectOf(c compilation) string {
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %s", c.flags, c.operand.Value, c.text))
	return filepath.Join(b.folder, fmt.Sprintf("%x", key[:10]), "object.o")
}

func (b *builder) compile(c compilation) (object string, err error) {
	object = b.objectOf(c)
	if _, err := os.Stat(object); err == nil {
		return object, nil
	}
	if err := os.MkdirAll(filepath.Dir(object), 0o777); err != nil {
		return "", err
	}
	path := c.operand.Value
	if c.text != nil {
		path = filepath.Join(filepath.Dir(object), filepath.Base(path))
		if err := os.WriteFile(path, c.text, 0o666); err != nil {
			return "", err
		}
	} else if strings.HasPrefix(path, "@") {
		path = "./" + path
	}
	c.operand.Words = []string{path}
	return object, b.execute(c.compiler, slices.Concat(c.flags, []string{"-c", "-o", object}, gcc.Args{c.operand}.Words())...)
}

func (b *builder) link(objects []string, p profile) (executable, error) {
	b.programs++
	made := executable{filepath.Join(b.folder, fmt.Sprint("program", b.programs)), p}
	runtime := append(slices.Clone(b.hooks), "-fopenmp", "-ldl")
	if p == sanitized {
		folder := filepath.Dir(archer())
		runtime = []string{"-fsanitize=thread", "-L" + folder, "-Wl,-rpath," + folder, "-lomp"}
	}
	// Flags such as -pthread and --coverage mean something to the link as well.
	first := slices.IndexFunc(b.Sources, func(s Source) bool { return s.Language == b.linker })
	flags := b.Sources[first].Flags.Without("-fopenmp").Words()
	args := slices.Concat(flags, objects, b.Libraries, b.archives, runtime, []string{"-w", "-lm", "-o", made.path})
	return made, b.execute(b.Sources[first].Compiler, args...)
}

func (b *builder) execute(tool []string, args ...string) error {
	command := exec.CommandContext(b.ctx, tool[0], slices.Concat(tool[1:], args)...)
	messages, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return &rejection{tool[0], string(bytes.TrimSpace(messages))}
	} else if err != nil {
		return program.FileError("run", tool[0], err)
	}
	return nil
}
