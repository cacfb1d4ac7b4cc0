package modern

import (
	"regexp"
	"strings"
)

// layout is a way to write statements in free form.
type layout struct {
	width int
	upper bool
	// splitsTokens continues a line wherever it is full, and not at a blank.
	splitsTokens bool
}

var (
	opensBlock  = regexp.MustCompile(`^(\w+: )?(module|subroutine|function|do|block|associate|select)\b|then$|!$`)
	closesBlock = regexp.MustCompile(`^end `)
	startsArm   = regexp.MustCompile(`^(else|contains|type is|class default)`)
)

// text indents and continues the statements. One that ends in "!" opens a block, whatever its first word.
func (l layout) text(statements []string) string {
	var text strings.Builder
	depth := 0
	for _, statement := range statements {
		if closesBlock.MatchString(statement) {
			depth--
		}
		indent := depth
		if startsArm.MatchString(statement) {
			indent--
		}
		text.WriteString(l.continued(strings.Repeat("  ", indent), strings.TrimSuffix(statement, "!")))
		if opensBlock.MatchString(statement) {
			depth++
		}
	}
	if l.upper {
		return strings.ToUpper(text.String())
	}
	return text.String()
}

func (l layout) continued(indent, statement string) (text string) {
	lead := indent
	for len(lead)+len(statement) > l.width {
		room := l.width - len(lead) - len(" &")
		blank := strings.LastIndexByte(statement[:room], ' ')
		if l.splitsTokens || blank <= 0 {
			text += lead + statement[:room] + "&\n"
			lead, statement = indent+"  &", statement[room:]
		} else {
			text += lead + statement[:blank] + " &\n"
			lead, statement = indent+"    ", statement[blank+1:]
		}
	}
	return text + lead + statement + "\n"
}
