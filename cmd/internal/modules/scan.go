package modules

import (
	"bytes"
	"regexp"
)

// gap is the space between two words of a statement, which may be continued in free form.
const gap = `(?:[ \t]|&[ \t\r]*\n[ \t]*&?)*`

var heading = regexp.MustCompile(
	`\Amodule` + gap + `(?:\(\s*(\w+)[\w\s:]*\)` + gap + `)?([a-z][\w$]*)[ \t\r]*(?:[;!\n]|\z)`)

// definedIn lists the modules that a text seems to define, named as in [ir.File.Modules]. It is quick, and only
// proposes: the reader knows which lines are code.
func definedIn(text []byte) (names []string) {
	keyword := []byte("module")
	text = bytes.ToLower(bytes.TrimPrefix(text, []byte("\ufeff")))
	for at := 0; ; at += len(keyword) {
		skipped := bytes.Index(text[at:], keyword)
		if skipped < 0 {
			return names
		}
		at += skipped
		before := text[bytes.LastIndexAny(text[:at], ";\n")+1 : at]
		prefix := string(bytes.TrimLeft(before, " \t0123456789"))
		if prefix != "" && prefix != "sub" {
			continue
		}
		if match := heading.FindSubmatch(text[at:]); match != nil && prefix == "" {
			names = append(names, string(match[2]))
		} else if match != nil {
			names = append(names, string(match[1])+"@"+string(match[2]))
		}
	}
}
