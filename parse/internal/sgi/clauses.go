package sgi

import (
	"fmt"
	"regexp"
	"strings"
)

// Clause is one clause of a parallel directive. Name is OpenMP's, or "chunk", or
// empty for one that changes no result and has no equivalent.
type Clause struct{ Name, Text string }

var clauseNames = map[string]string{
	"LOCAL": "private", "PRIVATE": "private", "LASTLOCAL": "lastprivate", "LASTPRIVATE": "lastprivate", "BYVALUE": "firstprivate",
	"REDUCTION": "reduction", "IF": "if", "NUMTHREADS": "num_threads", "NOWAIT": "nowait",
	"MP_SCHEDTYPE": "schedule", "SCHEDTYPE": "schedule", "CHUNK": "chunk", "CHUNKSIZE": "chunk", "BLOCKED": "chunk",
	"SHARE": "", "SHARED": "", "NEST": "", "ONTO": "", "AFFINITY": "", "DATA": "", "THREAD": "", "ITERATE": "",
}

// IsClause reports whether a word names a clause.
func IsClause(word string) bool {
	_, known := clauseNames[strings.ToUpper(word)]
	return known
}

// clauseStart does without word boundaries, since Fortran ignores blanks.
var clauseStart = regexp.MustCompile(`(?i)^(?:(LOCAL|PRIVATE|LASTLOCAL|LASTPRIVATE|BYVALUE|REDUCTION|IF|NUMTHREADS|SCHEDTYPE|` +
	`CHUNKSIZE|BLOCKED|SHARED?|NEST|ONTO|AFFINITY|DATA|THREAD|ITERATE) *\(|(MP_SCHEDTYPE|CHUNK) *=|(NOWAIT)$)`)

// Clauses takes a directive's clauses apart.
func Clauses(text string) (clauses []Clause, err error) {
	// The equals sign is that of AFFINITY(I) = DATA(A(I)).
	for text = strings.TrimLeft(text, " ,="); text != ""; text = strings.TrimLeft(text, " ,=") {
		match := clauseStart.FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("%q is not a clause that is known", text)
		}
		text = text[len(match[0]):]
		end := outside(text, func(rest string) bool {
			return rest[0] == ')' || match[2] != "" && (rest[0] == ',' || len(rest) < len(text) && clauseStart.MatchString(rest))
		})
		clauses = append(clauses, Clause{clauseNames[strings.ToUpper(match[1]+match[2]+match[3])], strings.TrimSpace(text[:end])})
		if text = text[end:]; match[1] != "" && text == "" {
			return nil, fmt.Errorf("the parenthesis of %s is not closed", match[1])
		} else if match[1] != "" {
			text = text[1:]
		}
	}
	return clauses, nil
}

// outside returns the first offset outside new parentheses at which stop holds, or the length of text.
func outside(text string, stop func(rest string) bool) int {
	depth := 0
	for i := range len(text) {
		if depth == 0 && stop(text[i:]) {
			return i
		}
		depth += strings.Count(text[i:i+1], "(") - strings.Count(text[i:i+1], ")")
	}
	return len(text)
}

// Items splits a list at its outermost commas.
func Items(list string) (items []string) {
	for list != "" {
		end := outside(list, func(rest string) bool { return rest[0] == ',' })
		items, list = append(items, strings.TrimSpace(list[:end])), list[min(end+1, len(list)):]
	}
	return items
}
