package fortran

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/restructure/restructure/parse/ir"
)

// cards lays out a program written compactly: "|" ends a line, a leading number
// is a label, and a line that starts with "^" is taken as it stands.
func cards(compact string) string {
	var text strings.Builder
	for line := range strings.SplitSeq(compact, "|") {
		if verbatim, ok := strings.CutPrefix(line, "^"); ok {
			text.WriteString(verbatim + "\n")
			continue
		}
		statement := strings.TrimLeft(line, "0123456789")
		fmt.Fprintf(&text, "%-6s%s\n", line[:len(line)-len(statement)], strings.TrimSpace(statement))
	}
	return text.String()
}

var headers = map[string]string{
	"size.h":     cards("PARAMETER (NMAX = 10)"),
	"step.h":     cards("X = 1"),
	"lib/deep.h": cards("INTEGER DEEP"),
	"self.h":     cards("INCLUDE 'self.h'"),
	"self.inc":   "#include \"self.inc\"\n",
	"guard.inc":  "#ifndef G\n#define G 7\n#include \"guard.inc\"\n#endif\n",
	"binary.h":   "\x7fELF\x00",
}

func loadHeader(path string) ([]byte, error) {
	if text, ok := headers[path]; ok {
		return []byte(text), nil
	}
	return nil, fs.ErrNotExist
}

func readText(text string, options Options) (*ir.File, error) {
	return read(&ir.Source{Path: "t.f", Text: []byte(text)}, options, loadHeader)
}

func mustRead(t *testing.T, compact string, options Options) *ir.File {
	t.Helper()
	file, err := readText(cards(compact), options)
	if err != nil {
		t.Fatalf("%s\n%v", compact, err)
	}
	return file
}

func lastRoutine(file *ir.File) *ir.Routine { return file.Routines[len(file.Routines)-1] }

func dumpType(t *ir.Type) string {
	if t.Kind == ir.Array {
		return fmt.Sprintf("%s[%d]", dumpType(t.Elem), len(t.Dims))
	}
	return fmt.Sprintf("%c%d", "?vilrzcpasf"[t.Kind], t.Size)
}

func form(head string, parts ...string) string {
	return "(" + strings.Join(append([]string{head}, parts...), " ") + ")"
}

var operatorNames = strings.Fields("+ - * / % ** neg plus == /= < <= > >= not and or && || eqv neqv & | ^ ~ << >> // ,")

func dumpExpr(e ir.Expr) string {
	var parts []string
	if e != nil {
		ir.Operands(e, func(x ir.Expr) { parts = append(parts, dumpExpr(x)) })
	}
	switch e := e.(type) {
	case nil:
		return "_"
	case *ir.IntConst:
		return fmt.Sprint(e.Value)
	case *ir.RealConst:
		return e.Digits
	case *ir.StringConst:
		return "'" + e.Value + "'"
	case *ir.Ref:
		return e.Var.Name
	case *ir.RoutineRef:
		return e.Symbol
	case *ir.LabelRef:
		return dumpLabel(e.Label)
	case *ir.Unary:
		return form(operatorNames[e.Op], parts...)
	case *ir.Binary:
		return form(operatorNames[e.Op], parts...)
	case *ir.Intrinsic:
		return form(e.Name+":"+dumpType(e.T), parts...)
	case *ir.Convert:
		if e.Implicit {
			return form("~"+dumpType(e.T), parts...)
		}
		return form(dumpType(e.T), parts...)
	case *ir.Triplet:
		return form(":", dumpExpr(e.Lo), dumpExpr(e.Hi), dumpExpr(e.Step))
	case *ir.ImpliedDo:
		return form("do "+e.Index.Name, parts...)
	}
	return form(nodeName(e), parts...)
}

func nodeName(node any) string {
	return strings.ToLower(strings.TrimPrefix(fmt.Sprintf("%T", node), "*ir."))
}

func dumpLabel(l *ir.Label) string { return fmt.Sprintf("@%d", l.Number) }

func dumpList(list []ir.Stmt) string {
	var parts []string
	for _, s := range list {
		parts = append(parts, dumpStmt(ir.AsWritten(s)))
	}
	return strings.Join(parts, " ")
}

func dumpStmt(s ir.Stmt) string {
	head := nodeName(s)
	switch s := s.(type) {
	case *ir.LabelDef:
		return dumpLabel(s.Label) + ":"
	case *ir.Assign:
		head = "="
	case *ir.Loop:
		head += " " + s.Index.Name
	case *ir.Entry:
		head += " " + s.Symbol
	case *ir.Declaration:
		head = strings.TrimSpace(head + " " + s.Format)
	case *ir.IO:
		head = s.Verb
		for _, spec := range s.Specs {
			if head += " " + spec.Name; spec.Defined {
				head += "!"
			}
		}
	case *ir.OpenMP:
		head = s.Construct
		for _, c := range s.Clauses {
			head += " " + strings.TrimSuffix(c.Name+":"+c.Modifier, ":")
			for _, v := range c.Vars {
				head += "," + v.Name
			}
		}
	}
	var parts []string
	ir.Exprs(s, func(e ir.Expr) { parts = append(parts, dumpExpr(e)) })
	ir.Targets(s, func(l *ir.Label) { parts = append(parts, dumpLabel(l)) })
	ir.Bodies(s, func(body []ir.Stmt) {
		if len(body) > 0 {
			parts = append(parts, "{"+dumpList(body)+"}")
		}
	})
	return form(head, parts...)
}

// dumpVar gives the name, type, place and flags of a variable.
func dumpVar(v *ir.Var) string {
	text := v.Name + " " + dumpType(v.Type)
	if v.Storage == nil {
		text += " =" + dumpExpr(v.Value)
	} else {
		text += " " + []string{"auto", "static", "global", "ref", "indirect"}[v.Storage.Class] + v.Storage.Name
	}
	if v.Offset != 0 {
		text += fmt.Sprintf("+%d", v.Offset)
	}
	flags := []bool{v.Configurable, v.Reachable, v.Unlistable, v.Optional, v.Type.Const, v.Type.Volatile}
	for i, name := range strings.Fields("configurable reachable unlistable optional const volatile") {
		if flags[i] {
			text += " " + name
		}
	}
	for _, init := range v.Init {
		text += fmt.Sprintf(" %d:%d*%s", init.Offset, init.Count, dumpExpr(init.Value))
	}
	return text
}

func dumpVars(vars []*ir.Var) string {
	var parts []string
	for _, v := range vars {
		parts = append(parts, dumpVar(v))
	}
	return strings.Join(parts, "; ")
}
