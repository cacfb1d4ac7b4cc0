package fortran

import (
	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file spells the test that the compiler optimizes: its last -O is not -O0.

// These two are keys, under which a unit's namer keeps the constant and the function that it has declared.
var (
	optimizedConstant = ir.NewTemporary("optimized", ir.Bool)
	optionsFunction   = ir.NewTemporary("compiler_options", ir.UnknownType)
)

func isOptimizationTest(e ir.Expr) bool {
	test, ok := e.(*ir.Intrinsic)
	return ok && test.Name == "optimized"
}

// optimizationTest returns a named constant, or the test itself if a module out of sight or an unread arm of an #if may
// have taken the name INDEX.
func (u *unit) optimizationTest() splice.Term {
	if u.routine.Scope.IsOpen() || u.isContested("INDEX") {
		return atom("(" + u.comparesLevels() + ")")
	}
	name, isDeclared := u.namer.Lookup(optimizedConstant)
	if !isDeclared {
		name = u.namer.Reserve(optimizedConstant, u.hint(optimizedConstant))
		value := u.comparesLevels()
		u.specifications = append(u.specifications, func(p *printer) {
			if !p.explainedOptimized {
				p.line(p.comment(p.indent, "Without -O, gfortran would put COMMON blocks on threads' stacks."))
			}
			p.explainedOptimized = true
			p.statement(u.word("LOGICAL, PARAMETER :: ") + name + " = " + value)
		})
	}
	return atom(name)
}

func (u *unit) comparesLevels() string {
	// The blanks tell a flag from a part of a path, as in -I lib-OLD.
	last := func(flag string) string {
		return u.call("index", "' '//"+u.compilerOptions()+"()", "' "+flag+"'", u.word(".TRUE.")).Text
	}
	return last("-O") + u.word(" .GT. ") + last("-O0")
}

// compilerOptions returns the name of that function, and imports it on its first use.
func (u *unit) compilerOptions() string {
	// To rename it would take the old name from a routine that uses the whole module.
	if name := u.routine.Scope.NameOf(ir.CompilerOptionsSymbol); name != "" {
		return u.word(name)
	}
	name, isImported := u.namer.Lookup(optionsFunction)
	if isImported {
		return name
	}
	name = u.namer.Reserve(optionsFunction, u.hint(optionsFunction))
	item := u.word(optionsFunction.Name)
	if name != item {
		item = name + " => " + item
	}
	u.imports = append(u.imports, func(p *printer) { p.statement(u.word("USE ISO_FORTRAN_ENV, ONLY: ") + item) })
	return name
}
