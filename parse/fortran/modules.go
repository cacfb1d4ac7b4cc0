package fortran

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds modules and reads their declarations. Of another file's module it takes only what a compiler's
// module file holds, and that no sooner than a name is needed from it.

// module returns the scope of a module, or nil if it is not in sight. nature is that of the USE, or "".
func (r *reader) module(key, nature string) *scope {
	if nature == "INTRINSIC" {
		return r.builtinModule(key)
	}
	module, isKnown := r.modules[key]
	if !isKnown {
		r.modules[key] = nil // a module that uses itself does not see itself
		module = r.readModule(key)
		r.modules[key] = module
	}
	if _, isBuiltin := builtins()[key]; module == nil && isBuiltin && nature == "" {
		return r.builtinModule(key)
	}
	if module == nil || module.reader != r.main {
		r.noteUse(key, module)
	}
	return module
}

func (r *reader) noteUse(key string, module *scope) {
	if r.isBuiltin {
		return
	}
	file, name := r.main.file, strings.ToLower(key)
	i := slices.IndexFunc(file.Uses, func(use ir.ModuleUse) bool { return use.Name == name })
	if i < 0 {
		i = len(file.Uses)
		file.Uses = append(file.Uses, ir.ModuleUse{Name: name})
	}
	if module != nil {
		file.Uses[i].Source = module.source
	}
	file.Uses[i].Direct = file.Uses[i].Direct || r == r.main
}

func (r *reader) readModule(key string) *scope {
	if r.options.FindModule == nil {
		return nil
	}
	source, options := r.options.FindModule(strings.ToLower(key))
	if source == nil || source.Path == r.main.source.Path {
		return nil
	}
	return r.readerOf(source, options).declareModule(key)
}

func (r *reader) builtinModule(key string) *scope {
	b, exists := builtins()[key]
	if !exists {
		return nil
	}
	key = "INTRINSIC " + key
	if r.modules[key] == nil {
		options := Options{FreeForm: true, FreeLineLength: -1, DefaultInteger8: r.main.options.DefaultInteger8}
		inner := r.readerOf(b.source, options)
		inner.file.Source, inner.isBuiltin = b.source, true // its constants are not configurable
		module := inner.declareModule(strings.ToUpper(b.source.Path))
		if b.prefix != "" {
			module.unseenPrefixes = []string{b.prefix}
		}
		r.modules[key] = module
	}
	return r.modules[key]
}

// readerOf returns a reader for a file that the main one uses. It takes the text for an included one, whose
// constants and kinds may be edited without the main file being restructured again.
func (r *reader) readerOf(source *ir.Source, options Options) *reader {
	return &reader{
		shared:  r.shared,
		source:  source,
		options: options,
		file:    &ir.File{Source: r.main.source, Naming: options.Naming, Reserved: map[string]bool{}},
		types:   newTypes(options),
	}
}

// declareModule returns nil if the reader's file lacks the module, or has a fault in its declarations.
func (r *reader) declareModule(key string) (module *scope) {
	u := r.outline(key)
	if u == nil {
		return nil
	}
	r.attempt(u.first, func() {
		s := r.declareUnit(&subprogram{unit: u})
		s.completeDeclarations()
		s.checkModule()
		s.layOut()
		module = s
	})
	return module
}

// outlines holds an [*outlinedFile] for each [*ir.Source] that some file has used. The files of a run share that
// work, since parsed statements never change.
var outlines sync.Map

type outlinedFile struct {
	once sync.Once
	// modules has the file's modules and submodules, with their procedures only skimmed.
	modules map[string]*unit
}

func (r *reader) outline(key string) *unit {
	entry, _ := outlines.LoadOrStore(r.source, &outlinedFile{})
	file := entry.(*outlinedFile)
	file.once.Do(func() {
		var statements []*card.Statement
		bail.CatchAll(func() { statements = newReader(r.source, r.options, r.load).readStatements() })
		file.modules = skimModules(statements)
	})
	return file.modules[key]
}

// tableStart matches a DATA statement up to its second value, if it has one object. That must be an array.
var tableStart = regexp.MustCompile(`^DATA(\w+|\w+\([^()/]*\)|\(+\w+\([^()/]*\)(,\w+=[^()/]*\))+)/[-+.\w]+,`)

// isTable reports whether a statement only fills an array with numbers, which a module's users need not know.
// Such tables may be megabytes long.
func isTable(s *card.Statement) bool {
	return strings.HasSuffix(s.Code, "/") && strings.Count(s.Code, "/") == 2 && tableStart.MatchString(s.Code)
}

// skimModules passes over other units, and over modules that do not parse.
func skimModules(statements []*card.Statement) map[string]*unit {
	modules := map[string]*unit{}
	statements = slices.DeleteFunc(slices.Clone(statements), isTable)
	for i := 0; i < len(statements); i++ {
		code := statements[i].Code
		if !strings.HasPrefix(code, "MODULE") && !strings.HasPrefix(code, "SUBMODULE(") {
			continue
		}
		bail.CatchAll(func() {
			lines := &splitter{statements: statements, next: i, lazy: true}
			if first := lines.parse(syntax.BetweenUnits, nil, ""); strings.HasSuffix(first.Keyword, "MODULE") {
				u := lines.unitFrom(first)
				if key := u.moduleKey(); modules[key] == nil {
					modules[key] = u
				}
				i = lines.next - 1
			}
		})
	}
	return modules
}

// moduleKey returns the name of a module, or ANCESTOR@NAME for a submodule.
func (u *unit) moduleKey() string {
	name := u.name()
	if name == nil {
		return ""
	}
	if ancestor, _ := u.ancestry(); ancestor != "" {
		return ancestor + "@" + name.Key
	}
	return name.Key
}

// ancestry returns the keys of a submodule's ancestor and of its parent.
func (u *unit) ancestry() (ancestor, parent string) {
	header, ok := u.heading.Shape.(*syntax.Header)
	if !ok || u.kind != "SUBMODULE" || len(itemsOf(header.List)) != 1 {
		return "", ""
	}
	if both, ok := header.List.Items[0].(*syntax.Range); ok {
		ancestor = syntax.Key(both.Lo)
		return ancestor, ancestor + "@" + syntax.Key(both.Hi)
	}
	ancestor = syntax.Key(header.List.Items[0])
	return ancestor, ancestor
}

// openModule names a module, and makes a submodule's parent its host.
func (s *scope) openModule() {
	key := strings.ToLower(s.unit.moduleKey())
	s.moduleName, _, _ = strings.Cut(key, "@")
	s.link = strings.Replace(key, "@", ".", 1)
	if _, parent := s.unit.ancestry(); parent != "" {
		s.parent = s.module(parent, "NON_INTRINSIC")
		s.unseen = s.parent == nil
	}
}

// isPrivateProcedure reports whether s is a procedure that only its own module can call.
func (s *scope) isPrivateProcedure() bool {
	module, u := s.parent, s.unit
	if module == nil || module.unit.kind != "MODULE" || u.isBindC() || u.isSeparate() {
		return false
	}
	// Submodules see everything, and may exist only if the module has the interface of a separate procedure.
	for _, bodies := range module.unit.interfaces {
		if slices.ContainsFunc(bodies, func(body *unit) bool { return body.isInterface && body.isSeparate() }) {
			return false
		}
	}
	key := u.name().Key
	hasEntry := slices.ContainsFunc(u.statements, func(stmt *syntax.Statement) bool { return stmt.Keyword == "ENTRY" })
	return !module.exports(key) && !slices.Contains(module.listedSpecifics, key) && !hasEntry
}

// moduleSymbol returns gfortran's name for something that a module defines.
func moduleSymbol(module, key string) string { return "__" + module + "_MOD_" + strings.ToLower(key) }

func (s *scope) checkModule() {
	if rest := s.unit.statements[s.executable:]; len(rest) > 1 {
		bail.Out(spanOf(rest[0]), "a module may not hold executable statements")
	}
}

func (s *scope) finishModule() {
	for _, sym := range s.order {
		if sym.isVariable() && !sym.is(foreign) {
			s.file.Globals = append(s.file.Globals, sym.variable())
		}
	}
	s.describeScope()
	for outer := s; outer != nil; outer = outer.parent {
		for key := range outer.symbols {
			s.file.Reserved[key] = true
		}
	}
}
