package c

import (
	"fmt"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// showType spells i32, u8, f64, c128, bool, *T, [upper bound]T and struct names.
func showType(t *ir.Type) string {
	var text string
	switch t.Kind {
	case ir.Integer:
		if text = fmt.Sprint("i", 8*t.Size); t.Unsigned {
			text = fmt.Sprint("u", 8*t.Size)
		}
	case ir.Real:
		text = fmt.Sprint("f", 8*t.Size)
	case ir.Complex:
		text = fmt.Sprint("c", 8*t.Size)
	case ir.Logical:
		text = "bool"
	case ir.Void:
		text = "void"
	case ir.Pointer:
		text = "*" + showType(t.Elem)
	case ir.Array:
		return "[" + showExpr(t.Dims[0].Upper) + "]" + showType(t.Elem)
	case ir.Struct:
		text = t.Spelling
	case ir.Function:
		text = "func " + showType(t.Elem)
	default:
		return "?"
	}
	return flag(t.Const, "const ") + flag(t.Volatile, "volatile ") + flag(t.Restrict, "restrict ") + text
}

func flag(set bool, text string) string {
	if set {
		return text
	}
	return ""
}

func join[T any](list []T, separator string, show func(T) string) string {
	parts := make([]string, len(list))
	for i, item := range list {
		parts[i] = show(item)
	}
	return strings.Join(parts, separator)
}

func showExprs(list []ir.Expr) string { return join(list, ", ", showExpr) }

func showOp(op ir.Op) string {
	return strings.Fields("+ - * / % ** - + == != < <= > >= ! and or && || eqv neqv & | ^ ~ << >> // ,")[op]
}

// showExpr writes an implicit conversion as T(x), a cast as (T)x and a configurable constant as $N.
func showExpr(e ir.Expr) string {
	switch e := e.(type) {
	case *ir.IntConst:
		return fmt.Sprint(e.Value)
	case *ir.RealConst:
		return e.Digits
	case *ir.StringConst:
		return fmt.Sprintf("%q", e.Value)
	case *ir.Ref:
		return flag(e.Var.Configurable, "$") + e.Var.Name
	case *ir.RoutineRef:
		return e.Symbol
	case *ir.LabelRef:
		return "&&" + e.Label.Name
	case *ir.Index:
		return showExpr(e.Base) + "[" + showExprs(e.Subs) + "]"
	case *ir.Member:
		return showExpr(e.Base) + "." + e.Field.Name
	case *ir.Deref:
		return "(*" + showExpr(e.X) + ")"
	case *ir.AddressOf:
		return "&" + showExpr(e.X)
	case *ir.Paren:
		return showExpr(e.X)
	case *ir.Unary:
		return showOp(e.Op) + showExpr(e.X)
	case *ir.Binary:
		return "(" + showExpr(e.X) + showOp(e.Op) + showExpr(e.Y) + ")"
	case *ir.Choice:
		return "(" + showExpr(e.Cond) + "?" + showExpr(e.Then) + ":" + showExpr(e.Else) + ")"
	case *ir.Convert:
		if e.Implicit {
			return showType(e.T) + "(" + showExpr(e.X) + ")"
		}
		return "(" + showType(e.T) + ")" + showExpr(e.X)
	case *ir.Intrinsic:
		return "@" + e.Name + "(" + showExprs(e.Args) + ")"
	case *ir.Call:
		return showExpr(e.Callee) + "(" + showExprs(e.Args) + ")"
	case *ir.Update:
		return flag(e.Postfix, "old") + "(" + showStore(e.Target, e.Value, e.Compound) + ")"
	case *ir.Aggregate:
		var items []string
		for i, item := range e.Items {
			items = append(items, fmt.Sprint(e.Offsets[i], flag(e.Fields[i] != nil, "b"), ":", showExpr(item)))
		}
		return "{" + strings.Join(items, " ") + "}"
	case *ir.BlockExpr:
		return "({" + showStmts(e.Body) + " => " + showExpr(e.Value) + "})"
	case *ir.OpaqueExpr:
		return "opaque(" + showExprs(e.Operands) + ")"
	}
	return ""
}

func showStore(target, value ir.Expr, compound bool) string {
	return showExpr(target) + " " + flag(compound, ":") + "= " + showExpr(value)
}

func showStmts(list []ir.Stmt) string {
	return join(list, "; ", func(s ir.Stmt) string {
		return flag(s.At().Generated, "generated ") + flag(s.At().Pinned, "pinned ") + showStmt(s)
	})
}

func braced(list []ir.Stmt) string { return "{" + showStmts(list) + "}" }

func showVars(list []*ir.Var) string {
	return join(list, ",", func(v *ir.Var) string { return v.Name })
}

func showStmt(s ir.Stmt) string {
	switch s := s.(type) {
	case *ir.Assign:
		return showStore(s.Target, s.Value, s.Compound)
	case *ir.Eval:
		return showExpr(s.X)
	case *ir.If:
		return flag(s.Chained, "chained ") + flag(s.Short, "short ") + "if " + showExpr(s.Cond) + " " + braced(s.Then) +
			flag(s.Else != nil, " else "+braced(s.Else))
	case *ir.While:
		return flag(s.TestLast, "do ") + "loop" + flag(s.Locals != nil, "<"+showVars(s.Locals)+">") +
			" [" + showStmts(s.Init) + "|" + showExpr(s.Cond) + "|" + showStmts(s.Post) + "] " + braced(s.Body) +
			flag(s.Next != nil, " next") + flag(s.Done != nil, " done")
	case *ir.Cycle:
		return "cycle " + braced(s.Body)
	case *ir.LabelDef:
		return s.Label.Name + ":"
	case *ir.Goto:
		return strings.TrimSpace("goto " + s.Target.Name)
	case *ir.Branch:
		return "goto " + showExpr(s.Value) + " in " + join(s.Targets, ",", func(l *ir.Label) string { return l.Name })
	case *ir.Switch:
		cases := join(s.Cases, " ", func(c ir.Case) string { return showExpr(c.Lo) + ".." + showExpr(c.Hi) })
		return "switch " + showExpr(s.Value) + " [" + cases + flag(s.Default != nil, " default") + "] " + braced(s.Body)
	case *ir.Return:
		return strings.TrimSpace("return " + showExpr(s.Value))
	case *ir.Continue:
		return "nothing"
	case *ir.Declaration:
		return "declaration"
	case *ir.Declare:
		return "var " + showVars(s.Vars) + flag(s.Inits[0] != nil, " = "+showExprs(s.Inits))
	case *ir.Block:
		return "block<" + showVars(s.Locals) + "> " + braced(s.Body)
	case *ir.OpenMP:
		return "omp " + s.Construct + join(s.Clauses, "", func(c ir.Clause) string {
			return " " + c.Name + "(" + c.Modifier + "|" + showVars(c.Vars) + "|" + showExpr(c.Arg) + ")"
		}) + " " + braced(s.Body)
	case *ir.Opaque:
		return "opaque(" + showExprs(s.Operands) + ")" + join(s.Bodies, "", braced)
	}
	return fmt.Sprintf("%T", s)
}
