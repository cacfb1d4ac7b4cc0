package clone

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// A function of C can be written into another file if all that it names comes from headers that both files include.

var (
	word = regexp.MustCompile(`[A-Za-z_]\w*`)
	// inert matches the text that declares nothing.
	inert = regexp.MustCompile(`(?s:/\*.*?\*/)|//.*|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#\s*include\s*<.*>`)
	// setting matches a directive that may change what later text means.
	setting = regexp.MustCompile(`(?m)^\s*#\s*(?:define|undef|pragma)\s+(\w+)`)
)

// meansTheSameIn reports whether a function of the file there can stand at the end of the file here.
func meansTheSameIn(here, there *ir.File, r *ir.Routine) bool {
	if here.Build != there.Build || here.HasOpenMP || there.HasOpenMP || !sharesHeaders(here, there) {
		return false
	}
	ownHere, ownThere := ownNames(here), ownNames(there)
	used := word.FindAllString(string(inert.ReplaceAll(r.Span.Text(), []byte(" "))), -1)
	for name := range r.Names {
		used = append(used, name)
	}
	return !slices.ContainsFunc(used, func(name string) bool {
		isOwn := ownHere[name] || ownThere[name]
		return name != r.Name && (isOwn || here.Reserved[name] != there.Reserved[name])
	})
}

// sharesHeaders reports whether here starts with each of the program's headers that there includes, read alike.
func sharesHeaders(here, there *ir.File) bool {
	if !includesFirst(here) || !includesFirst(there) {
		return false
	}
	return !slices.ContainsFunc(there.Includes, func(needed ir.Include) bool {
		isSame := func(i ir.Include) bool { return i.Source != nil && bytes.Equal(i.Source.Text, needed.Source.Text) }
		return !needed.System && (needed.Source == nil || !slices.ContainsFunc(here.Includes, isSame))
	}) && !configures(here, there) && !configures(there, here)
}

// includesFirst reports whether a file's inclusions come before its functions, and before any setting of its own.
func includesFirst(file *ir.File) bool {
	limit := len(file.Source.Text)
	if at := setting.FindIndex(file.Source.Text); at != nil {
		limit = at[0]
	}
	for _, r := range file.Routines {
		if r.Span.Source == file.Source {
			limit = min(limit, r.Span.Start)
		}
	}
	return !slices.ContainsFunc(file.Includes, func(i ir.Include) bool {
		return i.From == file.Source && i.Line.Start > limit
	})
}

// configures reports whether a header that only one file includes defines a macro which the other's headers mention.
func configures(one, other *ir.File) bool {
	mentioned := map[string]bool{}
	for _, i := range other.Includes {
		if !i.System && i.Source != nil {
			addWords(mentioned, i.Source.Text)
		}
	}
	return slices.ContainsFunc(one.Includes, func(i ir.Include) bool {
		isSame := func(j ir.Include) bool { return j.Source != nil && bytes.Equal(j.Source.Text, i.Source.Text) }
		if i.System || i.Source == nil || slices.ContainsFunc(other.Includes, isSame) {
			return false
		}
		isMentioned := func(match [][]byte) bool { return mentioned[string(match[1])] }
		return slices.ContainsFunc(setting.FindAllSubmatch(i.Source.Text, -1), isMentioned)
	})
}

// ownNames returns the words that a file's own text may give a meaning to outside its functions' bodies.
func ownNames(file *ir.File) map[string]bool {
	names, text, from := map[string]bool{}, file.Source.Text, 0
	for _, r := range file.Routines {
		if r.Span.Source == file.Source && r.Span.Start >= from {
			addWords(names, text[from:r.Span.Start])
			from = r.Span.End
			names[r.Name] = names[r.Name] || r.Private || !isInHeader(file, r.Name)
		}
	}
	addWords(names, text[from:])
	for _, match := range setting.FindAllSubmatch(text, -1) {
		names[string(match[1])] = true
	}
	for _, keyword := range typeKeywords {
		delete(names, keyword)
	}
	return names
}

var typeKeywords = []string{
	"char", "const", "double", "enum", "extern", "float", "if", "else", "int", "long", "restrict", "short", "signed",
	"sizeof", "static", "struct", "union", "unsigned", "void",
}

func isInHeader(file *ir.File, name string) bool {
	return slices.ContainsFunc(file.Includes, func(i ir.Include) bool {
		isOwn := !i.System && i.Source != nil
		return isOwn && ir.WordCount(ir.Span{Source: i.Source, End: len(i.Source.Text)}, name) > 0
	})
}

func addWords(words map[string]bool, text []byte) {
	for _, w := range word.FindAll(inert.ReplaceAll(text, []byte(" ")), -1) {
		words[string(w)] = true
	}
}
