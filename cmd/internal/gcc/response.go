package gcc

import (
	"errors"
	"os"
	"strings"
)

// maxResponseFiles is where gcc gives up on files that name each other.
const maxResponseFiles = 2000

// Expand replaces each @FILE by the words in FILE. As in gcc, a word that names
// no readable file stands for itself.
func Expand(words []string) ([]string, error) { return expandIn("", words) }

func expandIn(dir string, words []string) ([]string, error) {
	var expanded []string
	for files := 0; len(words) > 0; {
		word := words[0]
		words = words[1:]
		if path, ok := strings.CutPrefix(word, "@"); ok {
			if text, err := os.ReadFile(pathFrom(dir, path)); err == nil {
				if files++; files > maxResponseFiles {
					return nil, errors.New(word + ": the response files name each other without end")
				}
				words = append(Split(text), words...)
				continue
			}
		}
		expanded = append(expanded, word)
	}
	return expanded, nil
}

const blanks = " \t\n\v\f\r"

// Split returns the words of a text. As in gcc, quotes group, and a backslash escapes even inside them.
func Split(text []byte) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(blanks, c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}

// ResponseFile returns a text that expands to words.
func ResponseFile(words []string) []byte {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text []byte
	for _, word := range words {
		text = append(text, `"`+escape.Replace(word)+"\"\n"...)
	}
	return text
}
