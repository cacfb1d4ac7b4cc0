package launch

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
)

// object is an object file, a shared library or a member of an archive.
type object struct {
	// argument is the index of the linker's argument that brings it in, and path the file that names.
	argument int
	path     string
	// A member lies at offset in its archive.
	offset, size       int64
	modified           time.Time
	isMember, isShared bool
	// isDoubtful is set for a member that an input which cannot be read may stand in for.
	isDoubtful bool
	// hasThreads is set if it has threads of ours, and hasOnlyOurThreads if no directive of the user's is beside them.
	hasThreads, hasOnlyOurThreads bool
	records                       []*record

	// defines and uses are the symbols by which a linker picks members. wants also has weak references.
	defines, uses, wants []string
	// data names the variables and COMMON blocks that it has.
	data []string
}

// linkage is what a linker will take from its arguments.
type linkage struct {
	inputs []input
	// objects are those of the inputs that are linked, in the order in which they are found to be.
	objects []*object
	// unread lists the inputs that could not be read, but for the compiler's own libraries.
	unread []unreadInput
}

func (l linkage) isComplete() bool { return len(l.unread) == 0 }

// wantsAny reports whether some object names a symbol with a prefix.
func (l linkage) wantsAny(prefix string) bool {
	wants := func(o *object) bool { return slices.ContainsFunc(o.wants, hasPrefix(prefix)) }
	return slices.ContainsFunc(l.objects, wants)
}

// unreadInput is a file, or a library of one of some names outside the -L folders, or neither.
type unreadInput struct {
	path  string
	names []string
}

// input is the objects of one argument.
type input struct {
	objects []*object
	// onDemand objects are linked only if they define a symbol in use.
	onDemand bool
	// group counts the --start-group that the input is in, from 1, or is 0.
	group int
}

// runtimeLibraries come with the compiler, and name nothing of a user's program.
var runtimeLibraries = strings.Fields(`c m mvec dl rt pthread util gcc gcc_s gcc_eh gfortran quadmath
	gomp omp atomic stdc++`)

// survey finds the objects that the linker will take. Libraries outside the -L folders are not searched.
func survey(args gcc.Args) linkage {
	var l linkage
	static, whole, group, groups := args.Has("-static", "-static-pie", "-r"), false, 0, 0
	for i, arg := range args {
		var path string
		var names []string
		isInput := arg.Flag == "" || arg.Flag == "-l" && !slices.Contains(runtimeLibraries, arg.Value)
		if arg.Flag == "" {
			path = arg.Value
		} else if isInput {
			names = libraryNames(arg.Value, static)
			path = findLibrary(names, args.Values("-L"))
		}
		for _, word := range append(strings.Split(arg.Flag, ",")[1:], arg.Value) {
			switch strings.TrimLeft(word, "-") {
			case "Bstatic", "Bdynamic":
				static = strings.HasSuffix(word, "static")
			case "whole-archive", "no-whole-archive":
				whole = !strings.Contains(word, "no-")
			case "start-group", "(":
				groups++
				group = groups
			case "end-group", ")":
				group = 0
			}
			isInput = isInput || arg.IsForLinker() && slices.Contains([]string{".o", ".a", ".so"}, filepath.Ext(word))
		}
		objects, isWhole := objectsIn(path, i)
		for _, o := range objects {
			o.isDoubtful = o.isMember && !whole && !l.isComplete()
		}
		if len(objects) > 0 {
			l.inputs = append(l.inputs, input{objects, objects[0].isMember && !whole, group})
		}
		if isInput && !isWhole {
			l.unread = append(l.unread, unreadInput{path, names})
		}
	}
	l.objects = resolve(l.inputs, args.Values("-u"))
	return l
}

// libraryNames returns the files that -lNAME may stand for, the linker's first choice first.
func libraryNames(name string, static bool) []string {
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		return []string{exact}
	}
	if static {
		return []string{"lib" + name + ".a"}
	}
	return []string{"lib" + name + ".so", "lib" + name + ".a"}
}

func findLibrary(names, folders []string) string {
	for _, folder := range folders {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
				return filepath.Join(folder, name)
			}
		}
	}
	return ""
}

// resolve picks objects as a Unix linker does: an archive serves the symbols
// that are undefined when its turn comes, and a group is searched until it serves none.
func resolve(inputs []input, wanted []string) []*object {
	var linked []*object
	taken, defined, used := map[*object]bool{}, map[string]bool{}, map[string]bool{"main": true}
	for _, symbol := range wanted {
		used[symbol] = true
	}
	serves := func(o *object) bool {
		return slices.ContainsFunc(o.defines, func(symbol string) bool { return used[symbol] && !defined[symbol] })
	}
	for len(inputs) > 0 {
		end := 1
		for end < len(inputs) && inputs[0].group != 0 && inputs[end].group == inputs[0].group {
			end++
		}
		for before := -1; before < len(linked); {
			before = len(linked)
			for _, in := range inputs[:end] {
				for _, o := range in.objects {
					if taken[o] || in.onDemand && !serves(o) {
						continue
					}
					taken[o], linked = true, append(linked, o)
					for _, symbol := range o.defines {
						defined[symbol] = true
					}
					for _, symbol := range o.uses {
						used[symbol] = true
					}
				}
			}
		}
		inputs = inputs[end:]
	}
	return linked
}

// The layout of ar's files.
const (
	archiveMagic                   = "!<arch>\n"
	memberHeader, sizeFrom, sizeTo = 60, 48, 58
)

// objectsIn leaves what it cannot read to the linker, and reports whether there is none of that.
func objectsIn(path string, argument int) (objects []*object, isWhole bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	add := func(offset, size int64) bool {
		f, err := elf.NewFile(io.NewSectionReader(file, offset, size))
		if err != nil {
			return false
		}
		o := &object{
			argument: argument, path: path, offset: offset, size: size, isMember: offset > 0, modified: info.ModTime(),
			isShared: f.Type == elf.ET_DYN, hasThreads: f.Section(threadsSection) != nil, records: recordsOf(f),
		}
		o.readSymbols(f)
		objects = append(objects, o)
		return !slices.Contains(o.data, "__gnu_lto_slim") // whose symbols only the compiler can list
	}
	header := make([]byte, memberHeader)
	if file.ReadAt(header, 0); !strings.HasPrefix(string(header), archiveMagic) {
		isWhole = add(0, info.Size())
		return objects, isWhole
	}
	isWhole = true
	for at := int64(len(archiveMagic)); ; {
		_, err := file.ReadAt(header, at)
		size, malformed := strconv.ParseUint(strings.TrimSpace(string(header[sizeFrom:sizeTo])), 10, 62)
		if err != nil || malformed != nil {
			return objects, isWhole
		}
		isTable := header[0] == '/' && (header[1] < '0' || header[1] > '9') // of symbols, or of long names
		isWhole = (isTable || add(at+memberHeader, int64(size))) && isWhole
		at += memberHeader + int64(size+size%2)
	}
}

// bytes returns the object's own part of its file.
func (o *object) bytes() ([]byte, error) {
	file, err := os.Open(o.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, o.offset, o.size))
}

func (o *object) readSymbols(f *elf.File) {
	read := f.Symbols
	if f.Type == elf.ET_DYN {
		read = f.DynamicSymbols
	}
	symbols, _ := read()
	o.hasOnlyOurThreads = hasOnlyOurThreads(f, symbols)
	for _, symbol := range symbols {
		binding, kind := elf.ST_BIND(symbol.Info), elf.ST_TYPE(symbol.Info)
		if binding == elf.STB_LOCAL || strings.HasPrefix(symbol.Name, guardPrefix) {
			continue
		}
		if symbol.Section == elf.SHN_UNDEF {
			o.wants = append(o.wants, symbol.Name)
		} else if kind != elf.STT_FUNC {
			o.data = append(o.data, symbol.Name)
		}
		switch {
		case symbol.Section == elf.SHN_UNDEF && binding == elf.STB_WEAK:
		case symbol.Section == elf.SHN_UNDEF || symbol.Section == elf.SHN_COMMON: // BLOCK DATA serves a COMMON block
			o.uses = append(o.uses, symbol.Name)
		default:
			o.defines = append(o.defines, symbol.Name)
		}
	}
}

// replaced returns the linker's arguments with other files in the place of some objects.
func (s *session) replaced(args gcc.Args, l linkage, fresh map[*object]string) (gcc.Args, error) {
	args = slices.Clone(args)
	for _, in := range slices.Backward(l.inputs) {
		if !slices.ContainsFunc(in.objects, func(o *object) bool { return fresh[o] != "" }) {
			continue
		}
		var operands gcc.Args
		for _, o := range in.objects {
			path := fresh[o]
			if path == "" && !in.onDemand { // another member of an archive that is linked whole
				text, err := o.bytes()
				if err == nil {
					path, err = s.write("member.o", text)
				}
				if err != nil {
					return nil, err
				}
			}
			if path != "" {
				operands = append(operands, gcc.Operand(path))
			}
		}
		// Ahead of an archive, the new objects serve the symbols that its members would.
		if at := in.objects[0].argument; in.onDemand {
			args = slices.Insert(args, at, operands...)
		} else {
			args = slices.Replace(args, at, at+1, operands...)
		}
	}
	return args, nil
}
