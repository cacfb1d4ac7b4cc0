package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file decides whether a file can read an errno that the mathematical library has set. If not, those functions
// are pure. It is a forward data flow of one fact: errno may be the mathematical library's.
//
//	errno = 0;                           if (!(f = fopen(name, "r")))
//	y = sqrt(x);                             puts(strerror(errno));
//	return errno;     can read it                                            cannot

var (
	// errnoSetters report their failures in errno. What a program reads after one is taken to be that report.
	errnoSetters = strings.Fields(`access calloc chdir close fclose fdopen fflush fgets fopen fread freopen fscanf fseek
		fstat ftell fwrite getline lseek malloc mkdir mmap open opendir popen read realloc remove rename
		stat unlink write`)
	// errnoBystanders call no mathematical function.
	errnoBystanders = strings.Fields(`exit fprintf fputs free perror printf puts snprintf sprintf strerror strlen
		strtod strtof strtol strtoll strtoul strtoull`)
	errnoLocations = []string{"__errno_location", "__error", "__errno"}
)

// mayReadLibmErrno reports whether some use of errno may see what a mathematical function has left there.
func mayReadLibmErrno(file *ir.File) bool {
	f := &errnoFlow{routines: map[string]*ir.Routine{}, readsOnEntry: map[string]bool{}, isCalled: map[string]bool{}}
	for _, r := range file.Routines {
		f.routines[r.Symbol] = r
	}
	// A call of a routine that reads errno before it sets it is a read, too.
	for known := -1; known < len(f.readsOnEntry); {
		known = len(f.readsOnEntry)
		for _, r := range file.Routines {
			f.routine = r
			f.list(r.Body, fromCaller)
		}
	}
	return f.isObserved || slices.ContainsFunc(file.Routines, func(r *ir.Routine) bool {
		return f.readsOnEntry[r.Symbol] && r.Symbol != "main" && (r.Escapes || !f.isCalled[r.Symbol])
	})
}

// errnoSource is the set of places that the present value of errno may come from, besides the harmless ones.
type errnoSource uint8

const (
	fromCaller errnoSource = 1 << iota
	fromLibm
)

type errnoFlow struct {
	routines               map[string]*ir.Routine
	readsOnEntry, isCalled map[string]bool
	routine                *ir.Routine
	isObserved             bool
}

func (f *errnoFlow) list(list []ir.Stmt, now errnoSource) errnoSource {
	for _, s := range list {
		now = f.statement(s, now)
	}
	return now
}

func (f *errnoFlow) statement(s ir.Stmt, now errnoSource) errnoSource {
	switch s := s.(type) {
	case *ir.Assign:
		if isErrno(s.Target) {
			f.expression(s.Value, now)
			return 0
		}
	case *ir.If:
		now = f.expression(s.Cond, now)
		return f.list(s.Then, now) | f.list(s.Else, now)
	case *ir.Block:
		return f.list(s.Body, now)
	case *ir.LabelDef:
		return fromCaller | f.sourcesIn(f.routine.Body)
	}
	hasBodies := false
	ir.Bodies(s, func([]ir.Stmt) { hasBodies = true })
	if !hasBodies {
		ir.Exprs(s, func(e ir.Expr) { now = f.expression(e, now) })
		return now
	}
	// The parts of a loop or a switch may run in any order, or not at all.
	now |= f.sourcesIn([]ir.Stmt{s})
	ir.Exprs(s, func(e ir.Expr) { f.expression(e, now) })
	ir.Bodies(s, func(body []ir.Stmt) { now |= f.list(body, now) })
	return now
}

func (f *errnoFlow) expression(e ir.Expr, now errnoSource) errnoSource {
	before := now
	ir.Operands(e, func(x ir.Expr) { now = f.expression(x, now) })
	name := symbolCalled(e)
	f.isCalled[name] = true
	if slices.Contains(errnoLocations, name) || f.readsOnEntry[name] {
		f.isObserved = f.isObserved || now&fromLibm != 0
		if now&fromCaller != 0 {
			f.readsOnEntry[f.routine.Symbol] = true
		}
	}
	switch {
	case f.maySetFromLibm(e):
		return now | fromLibm
	case f.routines[name] == nil && slices.Contains(errnoSetters, name):
		return 0
	case mayBeCutShort(e):
		return now | before | f.sourcesIn([]ir.Stmt{&ir.Eval{X: e}})
	}
	return now
}

func mayBeCutShort(e ir.Expr) bool {
	binary, ok := e.(*ir.Binary)
	return ok && (binary.Op == ir.AndThen || binary.Op == ir.OrElse) || ir.Is[*ir.Choice](e) || ir.Is[*ir.BlockExpr](e)
}

func (f *errnoFlow) sourcesIn(list []ir.Stmt) errnoSource {
	if ir.ContainsExpr(list, f.maySetFromLibm) {
		return fromLibm
	}
	return 0
}

// maySetFromLibm reports whether an operation is a mathematical function, or a call that may lead to one.
func (f *errnoFlow) maySetFromLibm(e ir.Expr) bool {
	if function, ok := e.(*ir.Intrinsic); ok {
		return slices.ContainsFunc(function.Args, func(arg ir.Expr) bool { return arg.Type().IsFloat() })
	}
	name := symbolCalled(e)
	isOfLibrary := slices.Contains(errnoSetters, name) || slices.Contains(errnoBystanders, name) ||
		slices.Contains(errnoLocations, name)
	return ir.Is[*ir.Call](e) && (!isOfLibrary || f.routines[name] != nil)
}

func isErrno(e ir.Expr) bool {
	location, ok := ir.Bare(e).(*ir.Deref)
	return ok && slices.Contains(errnoLocations, symbolCalled(ir.Bare(location.X)))
}

// symbolCalled returns "" for anything but a call by name.
func symbolCalled(e ir.Expr) string {
	if call, ok := e.(*ir.Call); ok {
		if name, ok := ir.Bare(call.Callee).(*ir.RoutineRef); ok {
			return name.Symbol
		}
	}
	return ""
}

// hasPlainErrno reports whether the file's errno is the call that this analysis knows, and not a variable.
func hasPlainErrno(file *ir.File) bool {
	return !slices.ContainsFunc(file.Globals, func(v *ir.Var) bool { return v.Name == "errno" }) &&
		!slices.ContainsFunc(file.Routines, func(r *ir.Routine) bool {
			return slices.ContainsFunc(r.Vars, func(v *ir.Var) bool { return v.Name == "errno" })
		})
}
