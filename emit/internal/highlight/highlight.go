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
	fortranKeywords  = `(?i:allocatable|allocate|block|call|case|character|close|common|complex|contains|continue|cycle|data|deallocate|` +
		`dimension|do|double|else|elseif|end|enddo|endif|entry|equivalence|exit|external|format|function|go|goto|if|implicit|include|` +
		`integer|intrinsic|logical|module|open|parameter|precision|print|program|read|real|return|save|select|stop|subroutine|then|to|` +
		`use|while|write)\b`
	cKeywords = `(?:break|case|char|const|continue|default|do|double|else|enum|extern|float|for|goto|if|inline|int|long|register|` +
		`restrict|return|short|signed|sizeof|static|struct|switch|typedef|union|unsigned|void|volatile|while)\b`
)

var rules = [...][]lexer.SimpleRule{
	ir.Fortran: {
		{Name: "Directive", Pattern: fortranDirective},
		{Name: "Comment", Pattern: `\n[cC*].*|!.*`},
		{Name: "Margin", Pattern: `\n {5}\S`},
		{Name: "String", Pattern: `'[^'\n]*'?|"[^"\n]*"?`},
		{Name: "Keyword", Pattern: fortranKeywords},
		{Name: "Number", Pattern: number},
		{Name: "Other", Pattern: `\w+|[ \t]+|(?s:.)`},
	},
	ir.C: {
		{Name: "Directive", Pattern: `\n[ \t]*#(?:\\\r?\n|.)*`},
		{Name: "Comment", Pattern: `//.*|(?s:/\*.*?\*/)`},
		{Name: "String", Pattern: `"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`},
		{Name: "Keyword", Pattern: cKeywords},
		{Name: "Number", Pattern: number},
		{Name: "Other", Pattern: `\w+|[ \t]+|(?s:.)`},
	},
}

var lexers = sync.OnceValue(func() [len(rules)]*lexer.StatefulDefinition {
	return [...]*lexer.StatefulDefinition{ir.Fortran: lexer.MustSimple(rules[ir.Fortran]), ir.C: lexer.MustSimple(rules[ir.C])}
})

// Lines returns the pieces of each line of text, without the line ends.
func Lines(text string, language ir.Language) (lines [][]Piece) {
	definition := lexers()[language]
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
