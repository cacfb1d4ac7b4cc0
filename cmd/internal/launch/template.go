package launch

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
)

// A loop in an included file cannot be changed there. But the compiler gets a private copy of the source, so the text
// of such a template can take the place of the line that includes it, between line markers. Each round pastes what the
// source itself includes and reads the result, which must then include the same other files as before.

// maxPasteRounds bounds how deep in other included files a template may lie.
const maxPasteRounds = 8

// withTemplates returns file with its templates pasted in, as far as that keeps its meaning.
func (u *unit) withTemplates(file *ir.File, options parse.Options) *ir.File {
	var pasted []ir.Include
	for range maxPasteRounds {
		// Only GNU's own markers say that a file is included, which spares it the warnings for a main file.
		isStrict := u.flags.Has("-pedantic", "-pedantic-errors", "-Wpedantic", "-Werror=pedantic")
		p := &paster{file: file, nests: file.Language == ir.C && !isStrict}
		text := p.paste()
		if len(p.done) == 0 {
			break
		}
		next, err := parse.Read(&ir.Source{Path: file.Source.Path, Text: text, Assembled: true}, file.Language, options)
		if err != nil || !slices.EqualFunc(p.kept, next.Includes, isSameInclusion) {
			break
		}
		next.Warnings, file, pasted = file.Warnings, next, append(pasted, p.done...)
	}
	for _, include := range pasted {
		file.Includes = append(file.Includes, ir.Include{From: file.Source, Source: include.Source, Pasted: true})
	}
	return file
}

func isSameInclusion(a, b ir.Include) bool {
	return a.Source.Path == b.Source.Path || sameFile(a.Source.Path, b.Source.Path)
}

// paster does one round.
type paster struct {
	file  *ir.File
	nests bool
	// done lists the inclusions that have been replaced, and kept the others.
	done, kept []ir.Include
}

// templates returns the included files that hold a loop, or lead to one that does.
func (p *paster) templates() map[*ir.Source]bool {
	found := map[*ir.Source]bool{}
	for _, r := range p.file.Routines {
		ir.Walk(r.Body, func(s ir.Stmt) bool {
			if ir.IsLoop(s) && s.At().Span.Source != p.file.Source {
				found[s.At().Span.Source] = true
			}
			return true
		})
	}
	// A file is listed before those that it includes.
	for _, include := range slices.Backward(p.file.Includes) {
		if found[include.Source] {
			found[include.From] = true
		}
		if include.Source.Path == p.file.Source.Path {
			return nil
		}
	}
	return found
}

func (p *paster) paste() []byte {
	source, templates := p.file.Source, p.templates()
	var text []byte
	copied := 0
	for _, include := range p.file.Includes {
		if include.From != source || !templates[include.Source] || include.Line.Start < copied || !p.canPaste(include) {
			p.kept = append(p.kept, include)
			continue
		}
		line := p.lineOf(include)
		text, copied = append(text, source.Text[copied:line.Start]...), line.End
		isRepeat := slices.ContainsFunc(p.done, func(i ir.Include) bool { return i.Source == include.Source })
		p.done = append(p.done, include)
		text = append(text, p.marker(include.Source.Path, 1, " 1")...)
		if !isRepeat || !pragmaOnce.Match(include.Source.Text) {
			text = append(text, p.textOf(include)...)
		}
		// What is left of the line follows.
		text = append(text, p.markerAt(line.End)...)
	}
	return append(text, source.Text[copied:]...)
}

func (p *paster) markerAt(offset int) string {
	path, line := ir.Span{Source: p.file.Source, Start: offset - 1}.Presumed()
	return p.marker(path, line, " 2")
}

var inString = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (p *paster) marker(path string, line int, flag string) string {
	directive := "#"
	if !p.nests {
		if flag = ""; p.file.Language == ir.C {
			directive = "#line"
		}
	}
	return fmt.Sprintf("%s %d \"%s\"%s\n", directive, line, inString.Replace(path), flag)
}

// lineOf returns the text that a template replaces.
func (p *paster) lineOf(include ir.Include) ir.Span {
	line, text := include.Line, include.From.Text
	if p.file.Language == ir.Fortran {
		line.Start = bytes.LastIndexByte(text[:line.Start], '\n') + 1
		rest, _, _ := bytes.Cut(text[line.End:], []byte("\n"))
		line.End += len(rest)
	}
	return line
}

var (
	pragmaOnce = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*pragma[ \t]+once\b`)
	anyOnce    = regexp.MustCompile(`(?i)pragma\W+once\b`)
	conditions = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*if`)
	// knowsItsFile matches what means something else in another file, or would run on into the next line there.
	knowsItsFile = regexp.MustCompile(
		`include_next|__has_include|__INCLUDE_LEVEL__|__TIMESTAMP__|system_header|GCC\s+dependency|\\\s*\z`)
	// preprocessable matches what the preprocessor would change in Fortran text, but for macros.
	preprocessable = regexp.MustCompile(`(?m)^#|/\*|\\[ \t\r]*$|__[A-Z]`)
	word           = regexp.MustCompile(`[A-Za-z_][A-Za-z_0-9]*`)
)

func (p *paster) canPaste(include ir.Include) bool {
	text := include.Source.Text
	if include.Line.End == 0 || include.System || knowsItsFile.Match(text) {
		return false
	}
	if p.file.Language == ir.Fortran {
		return p.canPasteFortran(include)
	}
	once := anyOnce.FindAllIndex(text, -1)
	if len(once) == 0 {
		return true
	}
	// The compiler will not know that it has seen the file, so every inclusion must be one that is replaced.
	return len(once) == 1 && pragmaOnce.Match(text) && !conditions.Match(text[:once[0][0]]) &&
		!slices.ContainsFunc(p.file.Includes, func(i ir.Include) bool {
			return i.Source == include.Source && i.From != p.file.Source
		})
}

func (p *paster) canPasteFortran(include ir.Include) bool {
	text, first := include.Source.Text, p.lineOf(include).Text()[0]
	if p.file.Macros != nil && bytes.Contains(slices.Concat(text, p.file.Source.Text), []byte("__LINE__")) {
		return false // the reader counts lines without the markers
	}
	if first == '#' {
		return true
	}
	// INCLUDE hides its text from the preprocessor.
	isMacro := func(name []byte) bool { return p.file.Macros[string(name)] }
	isChanged := p.file.Macros != nil &&
		(preprocessable.Match(text) || slices.ContainsFunc(word.FindAll(text, -1), isMacro))
	isPlain := first == ' ' || first == '\t'
	if p.file.FreeForm {
		isPlain = !bytes.HasPrefix(bytes.TrimSpace(p.lineOf(include).Text()), []byte("!$"))
	}
	return isPlain && !isChanged
}

// textOf returns a template's lines. What it includes from beside itself is named as the template was.
func (p *paster) textOf(include ir.Include) []byte {
	template := include.Source
	text := slices.Clone(template.Text)
	folder, _ := filepath.Split(include.Name)
	beside, _ := filepath.Split(template.Path)
	var places []int
	for _, inner := range p.file.Includes {
		if inner.From != template || !inner.Quoted || filepath.IsAbs(inner.Name) ||
			!sameFile(beside+inner.Name, inner.Source.Path) {
			continue
		}
		if at := bytes.Index(inner.Line.Text(), []byte(`"`+inner.Name+`"`)); at >= 0 {
			places = append(places, inner.Line.Start+at+1)
		}
	}
	slices.Sort(places)
	for _, at := range slices.Backward(slices.Compact(places)) {
		text = slices.Insert(text, at, []byte(folder)...)
	}
	text = pragmaOnce.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), nil)
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	return text
}

// withPasted adds the pasted files to the rule for the source, since the compiler has not seen them.
func (d *double) withPasted(rules, source string) string {
	var names []string
	for _, include := range d.result.File.Includes {
		name := forMake.Replace(strings.TrimPrefix(include.Source.Path, "./"))
		if include.Pasted && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	rules = strings.Replace(rules, source, strings.Join(append([]string{source}, names...), " "), 1)
	isPhony := func(word string) bool { return slices.Contains(strings.Split(word, ","), "-MP") }
	if slices.ContainsFunc(d.flags.Words(), isPhony) {
		for _, name := range names {
			rules += name + ":\n"
		}
	}
	return rules
}
