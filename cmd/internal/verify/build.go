package verify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/libmp"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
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
	programs        atomic.Int64
	// objects maps the path of each to the function that makes it once, and cores holds a token for each at work.
	objects sync.Map
	cores   chan struct{}
	// cold lists the files that take next to no time in a run.
	cold []*ir.File
}

func newBuilder(ctx context.Context, request *Request, scratch string) (*builder, error) {
	b := &builder{Request: request, ctx: ctx, folder: filepath.Join(scratch, "build"), linker: ir.C}
	b.cores = make(chan struct{}, runtime.GOMAXPROCS(0))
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
	return b, b.execute("", []string{"ar"}, "rcs", b.archives[0], object)
}

// archer returns the path of the tool that tells ThreadSanitizer about OpenMP's barriers, or "".
func archer() string {
	found, _ := filepath.Glob("/usr/lib/llvm-*/lib/libarcher.so") // the pattern is well formed
	return slices.Max(append(found, ""))
}

func (b *builder) compileHook(text []byte, flags ...string) (string, error) {
	flags = append(flags, "-w", "-fPIC", "-fopenmp")
	hook := &compilation{compiler: b.Compilers[ir.C], flags: flags, operand: gcc.Operand("hook.c"), text: text}
	return b.compile(hook)
}

// compilation is one run of a compiler.
type compilation struct {
	compiler, flags []string
	operand         gcc.Arg
	// text is compiled in place of the operand, unless it is nil.
	text []byte
	// isApart is set if it runs in the folder of its object, with the module files of those that it needs.
	isApart bool
	needs   []*compilation
	// object runs it, once.
	object func() (string, error)
}

func (b *builder) compilations(v *variant, p profile) (list []*compilation) {
	for i, source := range b.Sources {
		c := &compilation{compiler: source.Compiler, operand: source.Operand, text: v.texts[i]}
		c.flags, c.isApart = b.flagsFor(source, c.text != nil, p), b.runsApart(source)
		if c.text != nil && !v.serial {
			c.flags = append(c.flags, "-fopenmp")
		} else if c.text == nil && c.isApart {
			c.text = emit.NumberedSource(&transform.Result{File: source.File})
		}
		c.object = sync.OnceValues(func() (string, error) { return b.compile(c) })
		list = append(list, c)
	}
	for i, needs := range neededBy(b.Sources) {
		for _, maker := range needs {
			list[i].needs = append(list[i].needs, list[maker])
		}
	}
	return list
}

func (b *builder) build(v *variant, p profile) (executable, error) {
	objects, err := b.compileAll(b.compilations(v, p))
	if err != nil {
		return executable{}, err
	}
	return b.link(objects, p)
}

// compileAll starts every compilation at once. Each waits for those that it needs, and then for a core.
func (b *builder) compileAll(list []*compilation) (objects []string, err error) {
	for _, c := range list {
		go c.object()
	}
	for _, c := range list {
		object, failure := c.object()
		objects, err = append(objects, object), cmp.Or(err, failure)
	}
	return objects, err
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
	home, ending := gcc.Parse([]string{"-iquote", filepath.Dir(source.Operand.Value)}), profileFlags[p]
	if source.Language == ir.Fortran {
		home = gcc.Parse([]string{"-I", filepath.Dir(source.Operand.Value)})
		if p == compared && !source.Flags.Describe(source.Compiler, ir.Fortran).IsFlang() {
			ending = append(slices.Clone(ending), "-B"+b.folder+string(filepath.Separator))
		}
	}
	if p == compared && slices.Contains(b.cold, source.File) && flags.Has("-O2", "-O3") {
		ending = append(slices.Clone(ending), "-O1")
	}
	if rewritten {
		// The writer has spelled out SAVE; the flag would also save each thread's own variables.
		flags = flags.Without("-fno-automatic")
	}
	// The original gets it too, since a level may change how a function is rounded.
	if source.File != nil && !source.Flags.Describe(source.Compiler, source.Language).IsFlang() {
		flags = slices.Concat(flags, flags.LevelForThreads(source.File))
	}
	if b.runsApart(source) {
		here, _ := os.Getwd()
		flags = slices.Concat(home, flags, gcc.Parse([]string{"-I."})).From(here)
	} else if rewritten {
		flags = slices.Concat(home, flags)
	}
	return slices.Concat(flags.Words(), ending, []string{"-w"})
}

func (b *builder) compile(c *compilation) (string, error) {
	given, err := moduleFiles(c.needs)
	if err != nil {
		return "", err
	}
	key := sha256.New()
	fmt.Fprintf(key, "%q %q %s", c.flags, c.operand.Value, c.text)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		key.Write(given[name])
	}
	object := filepath.Join(b.folder, fmt.Sprintf("%.10x", key.Sum(nil)), "object.o")
	once, _ := b.objects.LoadOrStore(object, sync.OnceValue(func() error { return b.runCompiler(c, given, object) }))
	return object, once.(func() error)()
}

// runCompiler makes an object, beside which it first puts some files.
func (b *builder) runCompiler(c *compilation, files map[string][]byte, object string) error {
	b.cores <- struct{}{}
	defer func() { <-b.cores }()
	folder, operand := filepath.Dir(object), c.operand
	operand.Words = []string{operand.Value}
	if name := filepath.Base(operand.Value); c.text != nil {
		files[name], operand.Words[0] = c.text, filepath.Join(folder, name)
	} else if strings.HasPrefix(operand.Value, "@") {
		operand.Words[0] = "./" + operand.Value
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), text, 0o666); err != nil {
			return err
		}
	}
	if !c.isApart {
		folder = ""
	}
	args := slices.Concat(c.flags, []string{"-c", "-o", object}, gcc.Args{operand}.Words())
	return b.execute(folder, c.compiler, args...)
}

func (b *builder) link(objects []string, p profile, extraFlags ...string) (executable, error) {
	made := executable{filepath.Join(b.folder, fmt.Sprint("program", b.programs.Add(1))), p}
	libraries := append(slices.Clone(b.hooks), "-fopenmp", "-ldl")
	if p == sanitized {
		folder := filepath.Dir(archer())
		libraries = []string{"-fsanitize=thread", "-L" + folder, "-Wl,-rpath," + folder, "-lomp"}
	}
	// Flags such as -pthread and --coverage mean something to the link as well.
	first := slices.IndexFunc(b.Sources, func(s Source) bool { return s.Language == b.linker })
	flags := b.Sources[first].Flags.Without("-fopenmp").Words()
	args := slices.Concat(flags, objects, b.Libraries, b.archives, libraries, extraFlags)
	args = append(args, "-w", "-lm", "-o", made.path)
	return made, b.execute("", b.Sources[first].Compiler, args...)
}

// execute runs a tool in a folder, or in the working directory if that is "".
func (b *builder) execute(folder string, tool []string, args ...string) error {
	path := tool[0]
	if filepath.Base(path) != path {
		path, _ = filepath.Abs(path)
	}
	command := exec.CommandContext(b.ctx, path, slices.Concat(tool[1:], args)...)
	command.Dir = folder
	// A driver that is killed leaves its passes running, and their files behind.
	command.Env = append(command.Environ(), "TMPDIR="+b.folder)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	messages, err := command.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return &rejection{tool[0], string(bytes.TrimSpace(messages))}
	} else if err != nil {
		return program.FileError("run", tool[0], err)
	}
	return nil
}
