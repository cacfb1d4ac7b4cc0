package transform

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file tells whether a routine has been edited since an earlier run copied it into a loop.

// checksumOf sums up what a routine's statements say. Layout, comments, the case of Fortran, the values of macros and
// the fast paths of an earlier run do not count. Marker comments hold these sums, so the method never changes.
func checksumOf(r *ir.Routine) string {
	var words []string
	say := func(e ir.Expr) bool {
		words = append(words, wordFor(e))
		return true
	}
	for _, v := range r.Params {
		words = append(words, v.Name)
		for _, dim := range v.Type.Dims {
			for _, bound := range []ir.Expr{dim.Lower, dim.Upper} {
				if bound != nil {
					ir.Inspect(bound, say)
				}
			}
		}
	}
	ir.Walk(serialCode(r.Body, false), func(s ir.Stmt) bool {
		if ir.Is[*ir.Goto](s) || ir.Is[*ir.Return](s) {
			words = append(words, "jump")
		}
		ir.Exprs(s, func(e ir.Expr) { ir.Inspect(e, say) })
		return true
	})
	text := strings.ToLower(strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	return fmt.Sprintf("sum %06x", crc32.ChecksumIEEE([]byte(text))>>8)
}

// wordFor spells an expression without its operands.
func wordFor(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.Ref:
		if e.Var.Storage == nil && !e.Var.Configurable && e.Var.Value != nil {
			return e.Var.Name + wordFor(ir.Bare(e.Var.Value))
		}
		return e.Var.Name
	case *ir.IntConst:
		return fmt.Sprint(e.Value)
	case *ir.RealConst:
		return e.Digits
	case *ir.RoutineRef:
		return e.Name
	case *ir.Intrinsic:
		return e.Name
	case *ir.Member:
		return e.Field.Name
	case *ir.Unary:
		return fmt.Sprint("op", int(e.Op))
	case *ir.Binary:
		return fmt.Sprint("op", int(e.Op))
	}
	return ""
}

// recheckCopy compares the checksum in one of r's marker comments with the routine that it names, if that is in sight.
func (u *filePlanner) recheckCopy(a ir.Assumption, r *ir.Routine) []*ir.Diagnostic {
	callee := u.calleeNamed(r, a.Names[0], map[*ir.Routine]bool{})
	if callee == nil || checksumOf(callee) == a.Names[len(a.Names)-1] {
		return nil
	}
	if ir.ContainsStmt(callee.Body, hasNoOriginal) {
		message := "this code " + a.String() + ", which cannot be checked, since that routine was rewritten too"
		return []*ir.Diagnostic{{Span: a.Span, Warning: true, Message: message}}
	}
	return []*ir.Diagnostic{noLongerSo(a)}
}

// hasNoOriginal reports whether a statement is new code, other than a choice that ends with a loop as it was written.
func hasNoOriginal(s ir.Stmt) bool {
	if !s.At().Generated {
		return false
	}
	serial := serialCode([]ir.Stmt{s}, false)
	return !ir.Is[*ir.If](s) || len(serial) != 1 || !ir.IsLoop(serial[0])
}

// calleeNamed searches the routines that r leads to.
func (u *filePlanner) calleeNamed(r *ir.Routine, name string, seen map[*ir.Routine]bool) *ir.Routine {
	for _, call := range ir.CallsIn(r.Body) {
		callee := u.program.Callee(call)
		if callee == nil || seen[callee] {
			continue
		}
		seen[callee] = true
		if callee.Name == name {
			return callee
		}
		if found := u.calleeNamed(callee, name, seen); found != nil {
			return found
		}
	}
	return nil
}
