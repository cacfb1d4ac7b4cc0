package calls

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/deps/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file finds the code that ends the program.

// maxExitDepth bounds the chain of routines, such as die and fatal, that leads to an exit.
const maxExitDepth = 4

// EndsProgram reports whether some statements, run from the first, surely end the program.
func (view *View) EndsProgram(list []ir.Stmt) bool { return view.endsProgram(list, 0) }

func (view *View) endsProgram(list []ir.Stmt, depth int) bool {
	list = ir.WithoutNoOps(list, nil)
	if len(list) == 0 || depth > maxExitDepth {
		return false
	}
	last := list[len(list)-1]
	if ir.Is[*ir.Return](last) { // old code puts one after a STOP
		return view.endsProgram(list[:len(list)-1], depth)
	}
	mayGoElsewhere := func(s ir.Stmt) bool { return ir.Is[*ir.Return](s) || ir.Is[*ir.Entry](s) }
	return view.neverCompletes(last, depth) && !ir.ContainsStmt(list, mayGoElsewhere) && len(ir.Escapes(list)) == 0
}

func (view *View) neverCompletes(s ir.Stmt, depth int) bool {
	switch s := s.(type) {
	case *ir.Stop:
		return true
	case *ir.Block:
		return view.endsProgram(s.Body, depth)
	case *ir.While: // a macro's do { ... } while (0)
		return s.TestLast && view.endsProgram(s.Body, depth)
	case *ir.Eval:
		call, ok := ir.Bare(s.X).(*ir.Call)
		return ok && view.neverReturns(call, depth)
	}
	return false
}

func (view *View) neverReturns(call *ir.Call, depth int) bool {
	callees := view.DefinitionsOf(syntax.CalleeName(call))
	if len(callees) == 0 {
		return IsStopper(syntax.CalleeName(call))
	}
	if slices.ContainsFunc(callees, func(r *ir.Routine) bool { return !view.endsProgram(r.Body, depth+1) }) {
		return false
	}
	view.RelyOnReach(callees)
	return true
}

// reporters only write their arguments to a stream, or close one.
var reporters = strings.Fields("fclose fflush fprintf fputc fputs perror printf putc putchar puts vfprintf vprintf")

// OnlyReports reports whether a call does no more than print its strings and numbers, and perhaps end the program.
// It covers what has no summary: a function such as die(format, ...).
func (view *View) OnlyReports(call *ir.Call) bool { return view.onlyReports(call, 0) }

func (view *View) onlyReports(call *ir.Call, depth int) bool {
	name := syntax.CalleeName(call)
	if name == nil || call.ByReference || depth > maxExitDepth {
		return false
	}
	callees := view.DefinitionsOf(name)
	if len(callees) == 0 {
		return slices.Contains(reporters, name.Symbol) || isForVarargs(name.Symbol) || IsStopper(name)
	}
	leadsOn := func(arg ir.Expr) bool {
		t := arg.Type()
		return !t.IsArithmetic() && (t.Kind != ir.Pointer || !t.Elem.IsArithmetic())
	}
	doesMore := func(r *ir.Routine) bool { return !view.routineOnlyReports(r, depth) }
	return !slices.ContainsFunc(call.Args, leadsOn) && !slices.ContainsFunc(callees, doesMore)
}

func isForVarargs(name string) bool { return strings.HasPrefix(name, "__builtin_va_") }

func (view *View) routineOnlyReports(r *ir.Routine, depth int) bool {
	isOfProgram := func(v *ir.Var) bool { return v.Name != "stderr" && v.Name != "stdout" && !v.Type.Element().Const }
	isMore := func(s ir.Stmt) bool {
		return !ir.Is[*ir.Eval](s) && !ir.Is[*ir.Declare](s) && !ir.Is[*ir.If](s) && !ir.Is[*ir.Block](s)
	}
	doesMore := func(e ir.Expr) bool {
		switch e := e.(type) {
		case *ir.Call:
			return !view.onlyReports(e, depth+1)
		case *ir.OpaqueExpr:
			return !isForVarargs(e.What)
		}
		return ir.Is[*ir.Update](e) || ir.Is[*ir.BlockExpr](e)
	}
	return !slices.ContainsFunc(view.outlines[r].LastingVars, isOfProgram) && !ir.ContainsStmt(r.Body, isMore) &&
		!ir.ContainsExpr(r.Body, doesMore)
}

var handlerSetters = strings.Fields("atexit on_exit signal sigaction __sysv_signal _gfortran_signal")

// HasExitHandlers reports whether code of the program may still run once it has been told to end.
func (view *View) HasExitHandlers() bool {
	for _, file := range view.files {
		for _, linkage := range file.Linkage {
			if linkage.Destructor {
				return true
			}
		}
	}
	return slices.ContainsFunc(handlerSetters, view.Uses)
}
