package launch

import (
	"debug/elf"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
)

// object is an object file, a shared library or a member of an archive.
type object struct {
	// argument is the index of the linker's argument that brings it in, and path the file that names.
	argument int
	path     string
	isMember bool
	records  []*record

	defines, uses []string
}

// input is the objects of one argument.
type input struct {
	objects []*object
	// onDemand objects are linked only if they define a symbol in use.
	onDemand bool
	// group counts the --start-group that the input is in, from 1, or is 0.
	group int
}

// linkedRecords returns those of the objects that the linker will take which have records.
// Libraries outside the -L folders are not searched; the guard symbols cover them.
func linkedRecords(args gcc.Args) []*object {
	hasRecords := func(o *object) bool { return len(o.records) > 0 }
	if !slices.ContainsFunc(inputsOf(args, false), func(in input) bool { return slices.ContainsFunc(in.objects, hasRecords) }) {
		return nil
	}
	return slices.DeleteFunc(resolve(inputsOf(args, true), args.Values("-u")), func(o *object) bool { return !hasRecords(o) })
}

func inputsOf(args gcc.Args, withSymbols bool) []input {
	var inputs []input
	static, whole, group, groups := args.Has("-static", "-static-pie", "-r"), false, 0, 0
	for i, arg := range args {
		var path string
		switch arg.Flag {
		case "":
			path = arg.Value
		case "-l":
			path = findLibrary(arg.Value, args.Values("-L"), static)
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
		}
		if objects := objectsIn(path, i, withSymbols); len(objects) > 0 {
			inputs = append(inputs, input{objects, objects[0].isMember && !whole, group})
		}
	}
	return inputs
}

func findLibrary(name string, folders []string, static bool) string {
	names := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		names = []string{exact}
	} else if static {
		names = names[1:]
	}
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

// objectsIn leaves a file that it cannot read to the linker.
func objectsIn(path string, argument int, withSymbols bool) []*object {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var objects []*object
	add := func(bytes io.ReaderAt, isMember bool) {
		if f, err := elf.NewFile(bytes); err == nil {
			o := &object{argument: argument, path: path, isMember: isMember, records: recordsOf(f)}
			if objects = append(objects, o); withSymbols {
				o.readSymbols(f)
			}
		}
	}
	header := make([]byte, memberHeader)
	if file.ReadAt(header, 0); !strings.HasPrefix(string(header), archiveMagic) {
		add(file, false)
		return objects
	}
	for at := int64(len(archiveMagic)); ; {
		_, err := file.ReadAt(header, at)
		size, malformed := strconv.ParseUint(strings.TrimSpace(string(header[sizeFrom:sizeTo])), 10, 62)
		if err != nil || malformed != nil {
			return objects
		}
		add(io.NewSectionReader(file, at+memberHeader, int64(size)), true)
		at += memberHeader + int64(size+size%2)
	}
}

func (o *object) readSymbols(f *elf.File) {
	read := f.Symbols
	if f.Type == elf.ET_DYN {
		read = f.DynamicSymbols
	}
	symbols, _ := read()
	for _, symbol := range symbols {
		switch binding := elf.ST_BIND(symbol.Info); {
		case binding == elf.STB_LOCAL || strings.HasPrefix(symbol.Name, guardPrefix):
		case symbol.Section == elf.SHN_UNDEF && binding == elf.STB_WEAK:
		case symbol.Section == elf.SHN_UNDEF || symbol.Section == elf.SHN_COMMON: // BLOCK DATA serves a COMMON block
			o.uses = append(o.uses, symbol.Name)
		default:
			o.defines = append(o.defines, symbol.Name)
		}
	}
}
