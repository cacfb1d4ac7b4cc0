package hazards

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
)

// File is a source file. What changes the reading of a whole file has a file of its own, so that programs can
// share files without changing one another's treatment.
type File string

const (
	kernels File = "kernels"
	callers File = "callers"
	// preprocessed holds #if lines, sentinels includes C$ comments, and threaded has the program's own directives.
	preprocessed File = "preprocessed"
	sentinels    File = "sentinels"
	threaded     File = "threaded"
	// mainFile holds the main program and the routines that fill and print arrays.
	mainFile File = "main"
	// The restructurer never sees these two. The second has directives.
	hidden         File = "hidden"
	hiddenThreaded File = "hiddenthreaded"
)

var files = []File{kernels, callers, preprocessed, sentinels, threaded, mainFile, hidden, hiddenThreaded}

// The sed scripts that stand for a user's edits, between restructuring and compiling.
const (
	SourceEdits  = "sources.sed"
	IncludeEdits = "includes.sed"
)

var (
	//go:embed support/support.f
	fortranSupport string
	//go:embed support/support.c
	cSupport string
	//go:embed support/support.h
	cSupportHeader string
)

// Sources is some programs, made into one. It reads their numbers, one to a line, and runs each.
type Sources struct {
	// Text holds every file by name: sources, includes and edits.
	Text map[string]string
	// Seen lists the sources to restructure. Hidden ones are compiled as they are, and HiddenThreaded ones
	// with the output's flags.
	Seen, Hidden, HiddenThreaded []string
}

// Assemble joins programs that were made with the same options. A solo program must stand alone.
func Assemble(programs ...*Program) Sources {
	o := programs[0].options
	s := Sources{Text: map[string]string{}}
	text := map[File]string{mainFile: mainText(programs)}
	for _, p := range programs {
		for file, part := range p.text {
			text[file] += part
		}
		maps.Copy(s.Text, p.includes)
		s.Text[SourceEdits] += p.sourceEdits
		s.Text[IncludeEdits] += p.includeEdits
	}
	for _, file := range files {
		if text[file] == "" {
			continue
		}
		name := file.name(o.Language)
		s.Text[name] = file.preamble(o.Language) + text[file]
		switch {
		case file == hiddenThreaded:
			s.HiddenThreaded = append(s.HiddenThreaded, name)
		case file == hidden, file == mainFile && o.Shape == Library:
			s.Hidden = append(s.Hidden, name)
		default:
			s.Seen = append(s.Seen, name)
		}
	}
	return s
}

func (f File) name(language generate.Language) string {
	if f == preprocessed && language == generate.Fortran {
		return string(f) + ".F"
	}
	return string(f) + language.Suffix()
}

func (f File) preamble(language generate.Language) string {
	switch {
	case language == generate.Fortran:
		return ""
	case f == kernels:
		return generate.CPreamble + cSupportHeader
	}
	return generate.CStructures + cSupportHeader
}

func mainText(programs []*Program) string {
	o := programs[0].options
	switch {
	case o.Shape == Solo && o.Language == generate.C:
		return cSupport
	case o.Shape == Solo:
		return fortranSupport
	case o.Language == generate.C:
		return cSupport + cDispatcher(programs)
	}
	return fortranSupport + fortranDispatcher(programs)
}

func fortranDispatcher(programs []*Program) string {
	var text strings.Builder
	text.WriteString("      PROGRAM MAIN\n   10 READ (*, *, END=20) NUMBER\n")
	for _, p := range programs {
		text.WriteString(generate.FixedForm(0, 0, fmt.Sprintf("if (number .eq. %d) call %s", p.Number, p.entry)))
	}
	text.WriteString("      CALL DONE\n      GO TO 10\n   20 END\n")
	return text.String()
}

func cDispatcher(programs []*Program) string {
	var prototypes, calls strings.Builder
	for _, p := range programs {
		fmt.Fprintf(&prototypes, "void %s(void);\n", p.entry)
		fmt.Fprintf(&calls, "        if (number == %d) %s();\n", p.Number, p.entry)
	}
	return fmt.Sprintf(`%sint main(void)
{
    char line[32];
    while (fgets(line, sizeof line, stdin)) {
        int number = atoi(line);
%s        done();
    }
    return 0;
}
`, &prototypes, &calls)
}

// String returns the program's own text, with a heading for each file.
func (p *Program) String() string {
	text := map[string]string{SourceEdits: p.sourceEdits, IncludeEdits: p.includeEdits}
	maps.Copy(text, p.includes)
	for file, part := range p.text {
		text[file.name(p.options.Language)] = part
	}
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(text)) {
		if text[name] != "" {
			fmt.Fprintf(&all, "==> program %d: %s <==\n%s", p.Number, name, text[name])
		}
	}
	return all.String()
}
