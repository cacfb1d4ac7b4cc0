package c

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
	"github.com/restructure/restructure/parse/ir"
)

// The output may be compiled with other macros or headers. This file finds the constants,
// besides whole macros, that may then change, and makes each a configurable constant
// whose name is its own text, such as "sizeof(struct cell)". A proof that needs the value
// then tests it in the loop's guard.

// isSwitchable reports whether some tokens lie in a header of the user's, or have to do with an #if.
func (l *lowerer) isSwitchable(e extent) bool {
	inHeader := func(t cpp.Token) bool { return !t.Region.System && t.Region.Source != l.source }
	if slices.ContainsFunc(l.tokens[e.first:e.last+1], inHeader) {
		return true
	}
	span := l.node(e).Span
	return span.Source == l.source && slices.ContainsFunc(l.file.Conditionals, func(c ir.Conditional) bool {
		return c.Span.Overlaps(span)
	})
}

func isFromUserMacro(t cpp.Token) bool {
	for from := t.From; from != nil; from = from.Parent {
		if !from.Macro.System {
			return true
		}
	}
	return false
}

// hasConfigurableType reports whether some tokens name a type that may change, or an object of one.
// Every struct counts, since a pragma in any header can move its members.
func (l *lowerer) hasConfigurableType(e extent) bool {
	for i := e.first; i <= e.last; i++ {
		t := l.tokens[i]
		switch named := l.lookup(t.Text); {
		case t.Text == "[":
			i = l.partner(i) // the tree has the length as an expression
		case t.Kind != cpp.Identifier || t.Text == "sizeof":
		case named != nil && named.variable != nil && !named.configurable:
		case named != nil && named.configurable, isFromUserMacro(t):
			return true
		case t.Text == "struct", t.Text == "union", t.Text == "enum", t.Text == "__builtin_va_list":
			return true
		}
	}
	return false
}

// noteConfigurable marks a name that was just declared, if its type may change.
func (l *lowerer) noteConfigurable(d declared, specifiers extent) {
	if d.name == "" {
		return
	}
	whole := extent{specifiers.first, l.seek(d.at, ",;)")}
	isOpen := d.t.Kind == ir.Array && d.t.Dims[0].Upper == nil
	l.scope.names[d.name].configurable = l.hasConfigurableType(specifiers) || l.isSwitchable(whole) ||
		isOpen && slices.ContainsFunc(l.tokens[d.at:whole.last], isFromUserMacro)
	if v := l.scope.names[d.name].variable; v != nil && v.Type.Kind == ir.Integer && l.hasLastingName(v.Type) {
		size := l.configurable(ir.NewInt(v.Type.Size, l.sizeType), "sizeof("+v.Type.Spelling+")", inFile)
		least := ir.NewInt(min(v.Type.Size, l.intType.Size), l.sizeType)
		v.Premise = ir.NewBinary(ir.Ge, ir.NewRef(ir.VarOf(size)), least)
	}
}

// switchableValue makes a configurable constant of the initial value of a variable in a header or an #if.
func (l *lowerer) switchableValue(v *ir.Var) {
	if len(v.Init) != 1 || !isIntegral(v.Type) || !isConstant(v.Init[0].Value) {
		return
	}
	value := v.Init[0].Value
	constant := &ir.Var{Name: v.Name, Type: value.Type(), Decl: v.Decl, Value: value, Configurable: true}
	v.Init[0].Value = &ir.Ref{Typed: typed(implied(*value.At()), value.Type()), Var: constant}
}

// measured returns a size, an alignment or an offset as a configurable constant, if it may change.
// T is the type whose size it is, or nil.
func (l *lowerer) measured(x ir.Expr, e extent, t *ir.Type) ir.Expr {
	if !isConstant(x) || t != nil && t.Kind == ir.Pointer || !l.hasConfigurableType(e) {
		return x
	}
	if t != nil && l.reachOf(e) == inBlock && l.hasLastingName(t) {
		return l.configurable(x, "sizeof("+t.Spelling+")", inFile)
	}
	// With the parentheses that offsetof puts around it, it is the whole call of that macro.
	for l.tokens[e.first].Joined && l.word(e.first-1) == "(" && l.partner(e.first-1) == e.last+1 {
		e = extent{e.first - 1, e.last + 1}
	}
	return l.configurable(x, l.textOf(e), l.reachOf(e))
}

// hasLastingName reports whether t is spelled by a name of the file's that follows any change to it.
func (l *lowerer) hasLastingName(t *ir.Type) bool {
	if r := l.records[l.plain(t)]; r != nil {
		return !r.local && t.Spelling != ""
	}
	e := l.lookup(t.Spelling)
	return t.IsScalar() && (l.plainMacros[t.Spelling] || e != nil && e.configurable && e.variable == nil)
}

// reach says where some text means what it does now.
type reach int

const (
	inFile reach = iota
	inFunction
	inBlock
)

func (l *lowerer) reachOf(e extent) reach {
	found := inFile
	for _, t := range l.tokens[e.first : e.last+1] {
		if t.Text == "{" {
			return inBlock // it defines a type
		}
		for s := l.scope; s.outer != nil; s = s.outer {
			if s.names[t.Text] == nil && s.tags[t.Text] == nil {
				continue
			}
			if s.outer.outer != nil || l.function == nil {
				return inBlock
			}
			found = inFunction
		}
	}
	return found
}

// configurable returns a reference to a constant that has the value x, and some text for its name.
func (l *lowerer) configurable(x ir.Expr, text string, where reach) ir.Expr {
	node := *x.At()
	*x.At() = implied(node)
	key := constantKey{value: text + "\n" + fingerprint(x)}
	place := ir.Span{Source: l.source}
	switch {
	case where == inFunction:
		place = l.routine.NameSpan
	case where == inBlock && l.function != nil:
		// What is declared inside a loop is never named before it, and this overlaps every loop.
		place = l.routine.Span
	}
	key.value += fmt.Sprint(place.Start, place.End)
	if l.constants[key] == nil {
		l.constants[key] = &ir.Var{Name: text, Type: x.Type(), Decl: place, Value: x, Configurable: true}
	}
	if where != inBlock {
		l.use(l.constants[key])
	}
	return &ir.Ref{Typed: typed(node, x.Type()), Var: l.constants[key]}
}

// textOf spells some tokens on one line, with their macros.
func (s *stream) textOf(e extent) string {
	if node := s.node(e); node.HasText() {
		if text := string(node.Span.Text()); !strings.ContainsAny(text, "\n/") {
			return text
		}
	}
	var words []string
	for i := e.first; i <= e.last; i++ {
		word := s.word(i)
		for last := e.last; last >= i; last-- {
			if macros := s.macrosSpanning(extent{i, last}); len(macros) > 0 {
				word, i = macros[len(macros)-1].Name, last
				break
			}
		}
		words = append(words, word)
	}
	return tightened.Replace(strings.Join(words, " "))
}

var tightened = strings.NewReplacer("sizeof ( ", "sizeof(", "( ", "(", " )", ")", " [ ", "[", " ]", "]")

// withTornMacro deals with an operation whose operator comes from a macro of constants that is not
// a whole operand, as in SUM * 3 after "#define SUM 1 + 2". No node stands for the macro alone.
func (l *lowerer) withTornMacro(x ir.Expr, e extent, operator int) ir.Expr {
	switch {
	case !l.tearsMacro(e, operator):
		return x
	case isConstant(x):
		return l.configurable(x, "("+l.textOf(e)+")", l.reachOf(e))
	case x.Type().Kind == ir.Unknown:
		return x
	}
	const what = "a macro that needs parentheses around its definition"
	l.holds = append(l.holds, hold{operator, what})
	node := *x.At()
	*x.At() = implied(node)
	return meaning(opaque(node, x.Type(), what, x), x)
}

func (l *lowerer) tearsMacro(e extent, operator int) bool {
	for from := l.tokens[operator].From; from != nil; from = from.Parent {
		made := func(i int) bool { return i < len(l.tokens) && from.Made(&l.tokens[i]) }
		isInside := !made(e.first-1) && !made(e.last+1)
		isWhole := made(e.first) && made(e.last)
		if from.Macro.FunctionLike || from.Macro.System || !isInside || isWhole {
			continue
		}
		namesVariable := func(t cpp.Token) bool {
			named := l.lookup(t.Text)
			return from.Made(&t) && named != nil && named.variable != nil && named.variable.Storage != nil
		}
		if !slices.ContainsFunc(l.tokens[e.first:e.last+1], namesVariable) {
			return true
		}
	}
	return false
}
