package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
)

// double is the rewritten copy of a source, which the compiler must take for the
// original. Line markers do most of that; flags and a corrected dependency file do the rest.
type double struct {
	*unit
	copy string
	// dependencies is the file of -MD, or "". The compiler writes to draft instead.
	dependencies, draft string
}

func (s *session) newDouble(u *unit) (*double, error) {
	// The copy lies so deep that no "../x.h" finds anything beside it.
	depth := 0
	for _, include := range u.result.File.Includes {
		depth = max(depth, strings.Count(include.Name, ".."))
	}
	key := fmt.Sprintf("%q %q", u.path(), u.Args.Value("-o"))
	path, err := s.writeSteady(key, strings.Repeat("_/", depth)+filepath.Base(u.path()), u.rewritten)
	return &double{unit: u, copy: path, draft: path + ".d"}, err
}

// checkIncludes fails if adding the source's folder to the search path, as a
// double needs, would change which file some header includes.
func checkIncludes(file *ir.File) error {
	folder, name := filepath.Split(file.Source.Path)
	for _, include := range file.Includes {
		beside, _ := filepath.Split(include.From.Path)
		found := include.Source.Path
		if include.From == file.Source && filepath.Clean(include.Name) == name {
			return fmt.Errorf("it includes itself")
		}
		if !include.Quoted || filepath.IsAbs(include.Name) || sameFile(beside+include.Name, found) {
			continue
		}
		if _, err := os.Stat(folder + include.Name); err == nil && !sameFile(folder+include.Name, found) {
			return fmt.Errorf("%s would hide %s from %s", folder+include.Name, found, include.From.Path)
		}
	}
	return nil
}

// arguments returns the command that compiles the copy as flags would the original.
func (d *double) arguments(flags gcc.Args) gcc.Args {
	folder, _ := filepath.Split(d.path())
	searched := cmp.Or(filepath.Dir(folder), ".")
	if folder != "" && folder != "/" {
		searched = strings.TrimSuffix(folder, "/")
	}
	from, _ := filepath.Split(d.copy)
	before := []string{"-iquote", searched}
	after := append(d.quiet(), "-fdebug-prefix-map="+from+"="+mapped(flags, "-fdebug-prefix-map=", folder))
	switch {
	case d.kind.IsFortran() && d.isFlang():
		before[0], after = "-I", nil
	case d.kind.IsFortran():
		before[0] = "-I"
	case !d.driverIs("clang"): // gcc's __BASE_FILE__ ignores line markers, and its x.h would become ./x.h
		after = append(after, "-fmacro-prefix-map="+from+"="+mapped(flags, "-fmacro-prefix-map=", folder))
		if folder == "" && !d.includesFrom("./") {
			before = append(before, "-fmacro-prefix-map=./=")
		}
	}
	operand := gcc.Operand(d.copy)
	operand.Language = d.operand.Language
	return slices.Concat(gcc.Parse(before), d.divertDependencies(flags), gcc.Parse(after), gcc.Args{operand})
}

func (d *double) includesFrom(prefix string) bool {
	return slices.ContainsFunc(d.result.File.Includes, func(i ir.Include) bool { return strings.HasPrefix(i.Source.Path, prefix) })
}

// mapped applies the user's own prefix maps to a folder, since a compiler applies only one.
func mapped(flags gcc.Args, flag, folder string) string {
	for _, pair := range slices.Backward(slices.Concat(flags.Values("-ffile-prefix-map="), flags.Values(flag))) {
		if from, to, _ := strings.Cut(pair, "="); strings.HasPrefix(folder, from) {
			return to + folder[len(from):]
		}
	}
	return folder
}

func (d *double) divertDependencies(flags gcc.Args) gcc.Args {
	flags = slices.Clone(flags)
	for i, arg := range flags {
		parts := strings.Split(arg.Flag, ",")
		for j := 1; parts[0] == "-Wp" && j+1 < len(parts); j++ {
			if parts[j] == "-MD" || parts[j] == "-MMD" {
				d.dependencies, parts[j+1] = parts[j+1], d.draft
				flags[i] = gcc.Next([]string{strings.Join(parts, ",")})
			}
		}
	}
	if d.dependencies != "" || !flags.Has("-MD", "-MMD") {
		return flags
	}
	d.dependencies = cmp.Or(flags.Value("-MF"), cmp.Or(withoutSuffix(flags.Value("-o")), d.stem())+".d")
	return append(flags.Without("-MF"), gcc.Next([]string{"-MF", d.draft}))
}

var forMake = strings.NewReplacer(" ", `\ `, "\t", "\\\t", "#", `\#`, "$", "$$")

func (d *double) writeDependencies() error {
	draft, err := os.ReadFile(d.draft)
	if err != nil {
		return nil // none was asked for, or the file was preprocessed already
	}
	original := d.path()
	for strings.HasPrefix(original, "./") {
		original = strings.TrimLeft(original[1:], "/")
	}
	text := strings.ReplaceAll(d.withPasted(string(draft), forMake.Replace(d.copy)), forMake.Replace(d.copy),
		forMake.Replace(original))
	if d.dependencies == "-" {
		_, err = os.Stdout.WriteString(text)
	} else {
		err = os.WriteFile(d.dependencies, []byte(text), 0o666)
	}
	if err != nil {
		return program.FileError("write", d.dependencies, err)
	}
	return nil
}
