package fortran

import (
	"cmp"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/internal/sgi"
)

// setForm records how the file's lines are laid out.
func (r *reader) setForm() {
	length := cmp.Or(r.options.LineLength, 72)
	if r.options.FreeForm {
		length = cmp.Or(r.options.FreeLineLength, 132)
	}
	r.file.FreeForm, r.file.LineLength = r.options.FreeForm, max(length, 0)
}

// readStatements reads the lines twice if a directive shows, too late, that
// the conditional lines are code.
func (r *reader) readStatements() []*card.Statement {
	deck := r.readDeck(r.options.OpenMP)
	if deck.HasDirectives && len(deck.Dormant) > 0 {
		deck = r.readDeck(true)
	}
	r.file.HasOpenMP, r.file.DormantLines, r.file.Includes = deck.HasDirectives, deck.Dormant, r.finder.Found
	r.file.Warnings = append(r.file.Warnings, deck.Warnings...)
	if len(deck.Dormant) > 0 {
		sentinel := "C$ "
		if r.file.FreeForm {
			sentinel = "!$ "
		}
		r.warn(deck.Dormant[0], `-fopenmp would compile comments that start with "`+sentinel+`"; `+
			"they are read as comments here, and as code under -mp or -fopenmp")
	}
	statements := deck.Statements()
	if r.options.DEC.Structures {
		respellMembers(statements)
	}
	return statements
}

func (r *reader) readDeck(conditional bool) *card.Deck {
	file := r.file
	file.Reserved, file.Conditionals, r.finder.Found = map[string]bool{}, nil, nil
	deck := card.NewDeck(r.finder, card.Form{Free: file.FreeForm, LineLength: file.LineLength, Conditional: conditional,
		DebugLines: file.DebugLines, SGI: r.options.SGI.Obeys(sgi.Parallel), DEC: r.options.DEC})
	if !r.options.Preprocess {
		cpp.Raw(file.Source, deck.Add)
		return deck
	}
	p := cpp.New(r.finder, r.options.Predefined, deck.Add)
	for _, macro := range r.options.Macros {
		if macro.Undefine {
			p.Undefine(macro.Name)
		} else {
			p.Define(macro.Name, macro.Value)
		}
	}
	for _, name := range r.options.ForcedIncludes {
		r.finder.Forced(name, p.Read)
	}
	p.Read(file.Source)
	file.Macros = p.Names
	for name := range p.Names {
		file.Reserved[strings.ToUpper(name)] = true
	}
	for _, group := range p.Groups {
		file.Conditionals = append(file.Conditionals, group.Conditional)
	}
	file.Warnings, r.anchors = p.Warnings, p.Anchors
	file.Anchors = p.Anchors
	return deck
}
