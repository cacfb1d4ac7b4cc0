package cpp

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// inclusion is a file being read.
type inclusion struct {
	*lexer
	region *Region
	groups []group
	// nextDir is where in the search path #include_next starts.
	nextDir int
	// lineShift is what #line adds to line numbers.
	lineShift int
	// presumedName is the string that #line gave __FILE__, if any.
	presumedName string
}

func (p *preprocessor) current() *inclusion { return p.includes[len(p.includes)-1] }

func (p *preprocessor) addFile(source *ir.Source) *file {
	f := newFile(source, p.hasTrigraphs())
	p.files[identity(source.Path)] = f
	p.budget += budgetPerByte * len(source.Text)
	return f
}

// identity is the same for every path to one file, as #pragma once needs.
func identity(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path, _ = filepath.Abs(resolved)
	}
	return path
}

func (p *preprocessor) enter(f *file, system bool, nextDir int) *inclusion {
	in := &inclusion{lexer: newLexer(f), region: &Region{Source: f.source, System: system}, nextDir: nextDir}
	p.includes = append(p.includes, in)
	return in
}

func (p *preprocessor) leave() {
	p.requireClosedGroups()
	p.includes = p.includes[:len(p.includes)-1]
}

// includeCost charges for the search of the disk.
const includeCost = 100

func (p *preprocessor) include(operand []Token, next bool) {
	name, quoted := p.headerName(operand)
	h, found := p.find(name, quoted, next)
	if !found {
		p.fail("cannot find the included file '%s'", name)
	}
	f := p.load(h)
	p.Includes = append(p.Includes, ir.Include{Name: name, Quoted: quoted, From: p.site.Source, Source: f.source,
		Line: p.site, System: h.system})
	if f.once {
		return
	}
	if len(p.includes) > ir.MaxIncludeDepth {
		if slices.ContainsFunc(p.includes, func(in *inclusion) bool { return in.file == f }) {
			p.fail("'%s' includes itself, past the nesting limit of %d includes", name, ir.MaxIncludeDepth)
		}
		p.fail("includes exceed the nesting limit of %d levels", ir.MaxIncludeDepth)
	}
	p.spend(includeCost)
	p.enter(f, h.system, h.nextDir)
}

func (p *preprocessor) load(h header) *file {
	if f := p.files[identity(h.path)]; f != nil {
		return f
	}
	if h.size > ir.MaxFileBytes {
		p.fail("'%s' exceeds the size limit of %d MiB", h.path, ir.MaxFileBytes>>20)
	}
	text, err := os.ReadFile(h.path)
	if err != nil {
		p.fail("cannot read the included file: %v", err)
	}
	return p.addFile(&ir.Source{Path: h.path, Text: text})
}

func (p *preprocessor) headerName(operand []Token) (name string, quoted bool) {
	if len(operand) > 0 && operand[0].Kind == Identifier {
		operand = p.expandAll(operand)
	}
	closing := slices.IndexFunc(operand, func(t Token) bool { return t.Text == ">" })
	switch {
	case len(operand) > 0 && operand[0].Kind == String:
		return strings.Trim(operand[0].Text, `"`), true
	case closing < 0 || operand[0].Text != "<":
		p.fail(`expected "file" or <file>`)
	}
	return Spell(operand[1:closing]), false
}

// within spells a path as gcc does in __FILE__.
func within(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// header is where a search found a file.
type header struct {
	path    string
	size    int64
	system  bool
	nextDir int
}

func (p *preprocessor) find(name string, quoted, next bool) (h header, found bool) {
	try := func(path string, system bool, nextDir int) bool {
		info, err := os.Stat(path)
		if found = err == nil && info.Mode().IsRegular(); found {
			h = header{path, info.Size(), system, nextDir}
		}
		return found
	}
	in := p.current()
	if filepath.IsAbs(name) {
		try(name, in.region.System, 0)
		return h, found
	}
	if beside, _ := filepath.Split(in.source.Path); quoted && !next && try(beside+name, in.region.System, in.nextDir) {
		return h, true
	}
	holds := func(dir string) bool { return try(within(dir, name), false, 0) }
	if quoted && !next && slices.ContainsFunc(p.QuoteDirs, holds) {
		return h, true
	}
	for i, dir := range slices.Concat(p.IncludeDirs, p.SystemDirs) {
		if (!next || i >= in.nextDir) && try(within(dir, name), i >= len(p.IncludeDirs), i+1) {
			break
		}
	}
	return h, found
}
