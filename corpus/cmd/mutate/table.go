package main

import (
	_ "embed"
	"fmt"
	"os"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
	"github.com/restructure/restructure/corpus/internal/harness"
)

//go:embed mutations.txt
var table string

// A mutation breaks one legality check.
type mutation struct {
	name, file, old, new string
	language             generate.Language
}

// parseTable reads `key: value` lines. Each name starts a mutation.
func parseTable(text string) ([]mutation, error) {
	var all []mutation
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		key, value, _ := strings.Cut(line, ":")
		if key == "name" {
			all = append(all, mutation{language: generate.Fortran})
		}
		if all == nil {
			return nil, fmt.Errorf("line %d: want a name first", i+1)
		}
		m := &all[len(all)-1]
		field := map[string]*string{"name": &m.name, "file": &m.file, "old": &m.old, "new": &m.new, "lang": (*string)(&m.language)}[key]
		if field == nil {
			return nil, fmt.Errorf("line %d: unknown key %q", i+1, key)
		}
		*field = strings.TrimSpace(value)
		if m.language != generate.Fortran && m.language != generate.C {
			return nil, fmt.Errorf("line %d: want f77 or c", i+1)
		}
	}
	return all, nil
}

// apply returns the mutated text of the file.
func (m mutation) apply(root harness.Dir) (string, error) {
	text, err := os.ReadFile(root.Path(m.file))
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(text), m.old); n != 1 {
		return "", fmt.Errorf("%q occurs %d times in %s, not once", m.old, n, m.file)
	}
	return strings.Replace(string(text), m.old, m.new, 1), nil
}
