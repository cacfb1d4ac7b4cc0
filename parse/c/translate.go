package c

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"modernc.org/cc/v4"
)

// streamName is the file name that cc knows the stream by.
const streamName = "<stream>"

// translate has cc parse and check the stream.
func (s *stream) translate(config cc.Config) *cc.AST {
	ast, err := s.check(&config, len(s.text))
	if err == nil {
		return ast
	}
	for text := range strings.Lines(err.Error()) {
		if at, message, positioned := s.firstPositioned(errors.New(text)); positioned {
			s.noteRepair(at, message)
		}
	}
	if at, message, positioned := s.firstPositioned(err); positioned {
		s.fail(at, "%s", s.reword(at, message))
	}
	s.fail(s.firstRejected(&config), "this declaration or function is not valid C")
	return nil
}

// check runs cc on the text up to an offset.
func (s *stream) check(config *cc.Config, end int) (ast *cc.AST, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("%v", failure)
		}
	}()
	return cc.Translate(config, []cc.Source{{Name: streamName, Value: append(s.text[:end:end], sentinel...)}})
}

// firstPositioned returns the first of cc's messages that says where it applies.
func (s *stream) firstPositioned(err error) (at int, message string, found bool) {
	for text := range strings.Lines(err.Error()) {
		var line, column int
		if _, err := fmt.Sscanf(text, streamName+":%d:%d:", &line, &column); err != nil {
			continue
		}
		rest := s.text
		for range line - 1 {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		_, message, _ = strings.Cut(strings.TrimSpace(text), ": ")
		if offset := len(s.text) - len(rest) + column - 1; offset < len(s.text) {
			return s.atOffset(offset), message, true
		}
		return len(s.tokens), message, true
	}
	return 0, "", false
}

// firstRejected finds the declaration behind a failure with no position, by
// bisecting the prefixes of the file.
func (s *stream) firstRejected(config *cc.Config) int {
	starts := []int{0}
	for i := 0; i < len(s.tokens)-1; i++ {
		endsFunction := s.word(i) == "{" && s.word(i-1) == ")"
		i = max(i, s.partner(i))
		if (endsFunction || s.word(i) == ";") && i+1 < len(s.tokens) {
			starts = append(starts, i+1)
		}
	}
	good, bad := 0, len(starts)
	for bad-good > 1 {
		middle := (good + bad) / 2
		_, err := s.check(config, int(s.offsets[starts[middle]]))
		if err != nil {
			if _, _, positioned := s.firstPositioned(err); !positioned {
				bad = middle
				continue
			}
		}
		good = middle
	}
	return s.atOffset(int(s.offsets[starts[good]]))
}

// reword puts one of cc's messages in the user's terms.
func (s *stream) reword(at int, message string) string {
	if origin := strings.LastIndex(message, " ("); origin >= 0 && strings.Contains(message[origin:], ".go:") {
		message = message[:origin]
	}
	found := "'" + s.word(at) + "'"
	if at >= len(s.tokens) {
		found = "the end of the file"
	} else if s.word(at) == "" {
		found = "this directive"
	}
	_, expected, _ := strings.Cut(message, ", expected ")
	switch name, undefined := strings.CutPrefix(message, "undefined: "); {
	case undefined:
		return "'" + name + "' is not declared"
	case strings.HasPrefix(expected, "'"):
		return "expected " + expected + " before " + found
	case strings.HasSuffix(expected, "expression"):
		return "expected an expression before " + found
	case strings.HasPrefix(message, "unexpected "):
		return "did not expect " + found + " here"
	case strings.HasPrefix(message, "multiple defaults"):
		return "this switch has two default labels"
	case strings.Contains(message, "redeclar") || strings.HasPrefix(message, "conflicting") || strings.HasPrefix(message, "multiple"):
		return "the declarations of " + found + " conflict"
	case strings.Contains(message, "TODO") || strings.Contains(message, "internal error") || strings.Contains(message, streamName):
		return "the code at " + found + " is not valid C"
	}
	return message
}
