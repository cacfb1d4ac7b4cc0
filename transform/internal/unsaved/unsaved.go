// Package unsaved finds the local variables that a routine expects to keep their values between calls, without a SAVE.
// Old compilers kept all locals in static storage. A serial build often gets by on what is left on the stack, until
// OpenMP's library overwrites that.
//
//	IF (FIRST) CALL BUILD(TABLE)
//	V = TABLE(K)                      =>      warning: TABLE ...
//
// Most paths on which a variable is unset cannot be taken, so only the plain cases count: from the routine's start, an
// ENTRY, or a test that skips the first stores, a read is reached with no possible store on the way.
package unsaved

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// Warnings returns one for each routine of a file that has such variables.
func Warnings(file *ir.File, program *deps.Program) (warnings []*ir.Diagnostic) {
	if file.Language != ir.Fortran {
		return nil
	}
	for _, r := range file.Routines {
		if r.Kind != ir.MainProgram && !r.Recursive && !r.Pure {
			f := &finder{program: program, routine: r}
			f.search()
			if f.found != nil {
				warnings = append(warnings, f.warning())
			}
		}
	}
	return warnings
}

type varSet = map[*ir.Var]bool

// finder is the work on one routine.
type finder struct {
	program *deps.Program
	routine *ir.Routine
	// found lists the variables. The first is read at firstRead, on a path from firstTest, which may be nil.
	found     []*ir.Var
	firstRead ir.Stmt
	firstTest *ir.If
}

// maxTests bounds the tests that are followed. Those that guard a first call come early.
const maxTests = 16

func (f *finder) search() {
	body := f.routine.Body
	stored := f.storedIn(body)
	(&path{finder: f, unset: maps.Clone(stored), isSure: true}).follow(body)

	unnamed, tests := maps.Clone(stored), 0
	for i, s := range body {
		if ir.Is[*ir.Entry](s) {
			(&path{finder: f, unset: maps.Clone(stored), isSure: true}).follow(body[i+1:])
		}
		if test, ok := s.(*ir.If); ok && tests < maxTests {
			tests++
			f.skip(test, body[i+1:], unnamed)
		}
		ir.Vars([]ir.Stmt{s}, func(v *ir.Var) { delete(unnamed, v) })
	}
}

// storedIn returns the plain automatic variables that some statements may store into.
func (f *finder) storedIn(list []ir.Stmt) varSet {
	stored := varSet{}
	deps.VisitTargets(list, func(target ir.Expr) {
		if v := ir.LeadingVar(target); v != nil && f.isPlain(v) {
			stored[v] = true
		}
	})
	return stored
}

func (f *finder) isPlain(v *ir.Var) bool {
	if v.Local == nil || v.Storage == nil || v.Storage.Class != ir.Automatic || len(v.Storage.Vars) > 1 {
		return false
	}
	if v.Reachable || v.Unlistable || v.Allocatable || v.Pointer || v.Selector != nil || v == f.routine.Result {
		return false
	}
	canBeSaved := v.Local.Bytes > 0 && !v.Local.IsActive && !v.Local.IsInBlock
	return canBeSaved && !f.routine.Inherits(v) && !f.program.StaticBySize(f.routine, v)
}

// skip follows each way past a test that misses some statements, for the variables that those are the first to name.
func (f *finder) skip(test *ir.If, rest []ir.Stmt, unnamed varSet) {
	miss := func(missed, taken []ir.Stmt) {
		unset := f.storedIn(missed)
		maps.DeleteFunc(unset, func(v *ir.Var, _ bool) bool { return !unnamed[v] })
		p := &path{finder: f, unset: unset, test: test, flags: flagsOf(test, missed)}
		p.isSure = len(p.flags) > 0
		p.follow(taken)
	}
	miss(test.Then, slices.Concat(test.Else, rest))
	target := ir.JumpAtEnd(test)
	at := slices.IndexFunc(rest, func(s ir.Stmt) bool {
		place, ok := s.(*ir.LabelDef)
		return ok && place.Label == target
	})
	if at >= 0 && len(test.Then) == 1 {
		miss(slices.Concat(test.Else, rest[:at]), rest[at:])
	} else {
		miss(test.Else, slices.Concat(test.Then, rest))
	}
}

// flagsOf returns the lasting variables by which a test tells the first call from the others.
func flagsOf(test *ir.If, missed []ir.Stmt) []*ir.Var {
	return slices.DeleteFunc(ir.AssignedVars(missed), func(v *ir.Var) bool {
		isLasting := v.Storage != nil && (v.Storage.Class == ir.Static || v.Storage.Class == ir.Global)
		return !isLasting || !ir.Mentions(test.Cond, v)
	})
}

// path is a way through the routine on which some variables have no value.
type path struct {
	*finder
	unset varSet
	// test is the one that the path starts at, if any, and flags are those of [flagsOf].
	test  *ir.If
	flags []*ir.Var
	// isSure is set if the path is taken whatever later tests say, so that a read under one of them counts too.
	isSure bool
}

// follow goes through some statements, and reports whether the path goes on after them.
func (p *path) follow(list []ir.Stmt) (goesOn bool) {
	for _, s := range list {
		if len(p.unset) == 0 || !p.step(ir.AsWritten(s)) {
			return false
		}
	}
	return true
}

func (p *path) step(s ir.Stmt) (goesOn bool) {
	switch s := s.(type) {
	case *ir.Assign:
		p.read(s.Value, s)
		delete(p.unset, ir.LeadingVar(s.Target))
	case *ir.Eval:
		p.read(s.X, s)
		call, ok := s.X.(*ir.Call)
		return !p.program.EndsProgram([]ir.Stmt{s}) && !(ok && slices.ContainsFunc(call.Args, ir.IsExpr[*ir.LabelRef]))
	case *ir.If:
		return p.branch(s)
	case *ir.Loop:
		// What the loop stores may be read in its next iteration.
		p.forgetStores(s)
		if p.isSure || !p.sharesWithTest(s.Hi) && !p.sharesWithTest(s.Lo) {
			p.follow(s.Body)
		}
		return p.isSure || len(ir.Escapes([]ir.Stmt{s})) == 0
	case *ir.Goto, *ir.Branch, *ir.Return, *ir.Stop:
		return false
	default:
		p.forgetStores(s)
		return p.isSure || !mayLeave(s)
	}
	return true
}

func (p *path) branch(s *ir.If) (goesOn bool) {
	p.read(s.Cond, s)
	if p.sharesWithTest(s.Cond) {
		p.forgetStores(s)
		return !mayLeave(s)
	}
	if p.isSure {
		for _, arm := range [][]ir.Stmt{s.Then, s.Else} {
			inside := *p
			inside.unset = maps.Clone(p.unset)
			inside.follow(arm)
		}
	}
	p.forgetStores(s)
	bothLeave := slices.ContainsFunc(s.Then, mayLeave) && slices.ContainsFunc(s.Else, mayLeave)
	return !bothLeave && (p.isSure || !mayLeave(s))
}

func mayLeave(s ir.Stmt) bool {
	ends := func(s ir.Stmt) bool { return ir.Is[*ir.Return](s) || ir.Is[*ir.Stop](s) }
	return ir.ContainsStmt([]ir.Stmt{s}, ends) || len(ir.Escapes([]ir.Stmt{s})) > 0
}

// sharesWithTest reports whether e names a variable of the test, and so may depend on how that came out.
func (p *path) sharesWithTest(e ir.Expr) bool {
	return p.test != nil && ir.Contains(e, func(x ir.Expr) bool {
		return ir.VarOf(x) != nil && ir.Mentions(p.test.Cond, ir.VarOf(x))
	})
}

func (p *path) forgetStores(s ir.Stmt) {
	for v := range p.storedIn([]ir.Stmt{s}) {
		delete(p.unset, v)
	}
}

// read notes the unset variables whose values e uses.
func (p *path) read(e ir.Expr, s ir.Stmt) {
	ir.Inspect(e, func(x ir.Expr) bool {
		if call, ok := x.(*ir.Call); ok {
			p.pass(call, s)
			return false
		}
		if v := ir.VarOf(x); p.unset[v] {
			p.note(v, s)
		}
		return !ir.IsInquiry(x) && !ir.Is[*ir.AddressOf](x) && !ir.Is[*ir.OpaqueExpr](x)
	})
}

// pass takes an argument for read only after the test of a flag, since old code passes many that are never used.
func (p *path) pass(call *ir.Call, s ir.Stmt) {
	for i, arg := range call.Args {
		if v := ir.LeadingVar(arg); p.unset[v] && len(p.flags) > 0 && !p.program.MayDefineArg(call, i) {
			p.note(v, s)
		}
	}
	p.forgetStores(&ir.Eval{X: call})
}

func (p *path) note(v *ir.Var, read ir.Stmt) {
	if p.found == nil {
		p.firstRead = read
		p.firstTest = p.test
	}
	p.found = ir.AppendNew(p.found, v)
}

func (f *finder) warning() *ir.Diagnostic {
	names := ir.NamesOf(f.found)
	message := fmt.Sprintf("%s is read here before this call of %s has set it", names[0], f.routine.Name)
	if f.firstTest != nil {
		message = fmt.Sprintf("%s is read here even if the test on line %d has kept this call of %s from setting it",
			names[0], f.firstTest.Span.Line(), f.routine.Name)
	}
	if len(names) > 1 {
		message += ", and other locals may be unset too"
	}
	message += "; OpenMP may overwrite what an earlier call left on the stack, so if that is needed, add SAVE " +
		strings.Join(names, ", ")
	return &ir.Diagnostic{Span: f.firstRead.At().Span, Warning: true, Message: message}
}
