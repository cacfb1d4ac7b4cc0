// Package highlight splits source text into the pieces that a page colours.
//
// It has rules of its own, since general highlighters take directives for
// comments, and cost every start of the command more than a file's analysis.
package highlight

import (
	"strings"
	"sync"
	"unicode"

	"github.com/alecthomas/participle/v2/lexer"
	"github.com/restructure/restructure/parse/ir"
)

// Piece is some text of one line.
type Piece struct {
	// Class is "comment", "directive", "keyword", "string", "number", or empty.
	Class string
	Text  string
}

const (
	number = `(?:0[xX][0-9a-fA-F]+|\d+\.\d+|\d+\.\B|\.\d+|\d+\.?)(?:[eEdD][-+]?\d+)?[fFlLuU]*`
	// Every line, the first too, starts with a line end, which rules use to find column 1.
	fortranDirective = `\n(?:[cC*!](?:\$|\*\$\*|(?i:dir\$|vd\$|gcc\$))|#|[ \t]*!\$).*`
	fortranKeywords  = `(?i:allocatable|allocate|associate|block|call|case|character|class|close|common|complex|` +
		`concurrent|contains|continue|cycle|data|deallocate|dimension|do|double|elemental|else|elseif|elsewhere|end|` +
		`enddo|endif|entry|equivalence|exit|external|forall|format|function|go|goto|if|implicit|include|integer|` +
		`intent|interface|intrinsic|logical|module|none|nullify|only|open|optional|parameter|pointer|precision|` +
		`print|private|procedure|program|public|pure|read|real|recursive|return|save|select|stop|submodule|` +
		`subroutine|target|then|to|type|use|where|while|write)\b`
	cKeywords = `(?:break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|register|` +
		`restrict|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while)\b`
)

// The sets of rules.
const (
	fixedForm = iota
	freeForm
	c
)

var rules = [...][]lexer.SimpleRule{
	freeForm: {
		{Name: "Directive", Pattern: `\n(?:#|[ \t]*!(?:\$|(?i:dir\$|gcc\$))).*`},
		{Name: "Comment", Pattern: `!.*`},
		{Name: "String", Pattern: `'(?:&[ \t\r]*\n|[^'\n])*'?|"(?:&[ \t\r]*\n|[^"\n])*"?`},
		{Name: "Keyword", Pattern: fortranKeywords},
		{Name: "Number", Pattern: number + `(?:_\w+)?`},
		{Name: "Other", Pattern: `%[ \t]*\w+|\w+|[ \t]+|(?s:.)`},
	},
	fixedForm: {
		{Name: "Directive", Pattern: fortranDirective},
		{Name: "Comment", Pattern: `\n[cC*].*|!.*`},
		{Name: "Margin", Pattern: `\n {5}\S`},
		{Name: "String", Pattern: `'[^'\n]*'?|"[^"\n]*"?`},
		{Name: "Keyword", Pattern: fortranKeywords},
		{Name: "Number", Pattern: number},
		{Name: "Other", Pattern: `\w+|[ \t]+|(?s:.)`},
	},
	c: {
		{Name: "Directive", Pattern: `\n[ \t]*#(?:\\\r?\n|.)*`},
		{Name: "Comment", Pattern: `//.*|(?s:/\*.*?\*/)`},
		{Name: "String", Pattern: `"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`},
		{Name: "Keyword", Pattern: cKeywords},
		{Name: "Number", Pattern: number},
		{Name: "Other", Pattern: `\w+|[ \t]+|(?s:.)`},
	},
}

var lexers = sync.OnceValue(func() (all [len(rules)]*lexer.StatefulDefinition) {
	for i := range rules {
		all[i] = lexer.MustSimple(rules[i])
	}
	return all
})

func rulesOf(file *ir.File) int {
	switch {
	case file.Language == ir.C:
		return c
	case file.FreeForm:
		return freeForm
	}
	return fixedForm
}

// Lines returns the pieces of each line of text, which is written as file is, without the line ends.
func Lines(text string, file *ir.File) (lines [][]Piece) {
	definition := lexers()[rulesOf(file)]
	names := lexer.SymbolsByRune(definition)
	stream, _ := definition.LexString("", "\n"+text)
	tokens, _ := lexer.ConsumeAll(stream) // the last rule matches anything
	for _, token := range tokens {
		class := strings.ToLower(names[token.Type])
		if class == "other" || class == "margin" {
			class = ""
		}
		for i, part := range strings.Split(token.Value, "\n") {
			if i > 0 {
				lines = append(lines, nil)
			}
			if part = strings.TrimSuffix(part, "\r"); part == "" {
				continue
			}
			if line := &lines[len(lines)-1]; len(*line) > 0 && (*line)[len(*line)-1].Class == class {
				(*line)[len(*line)-1].Text += part
			} else {
				*line = append(*line, Piece{class, part})
			}
		}
	}
	return lines
}

// Printable keeps the user's text from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
