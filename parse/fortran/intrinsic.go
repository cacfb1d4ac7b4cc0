package fortran

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// intrinsicCall is a use of an intrinsic function, being lowered.
type intrinsicCall struct {
	*scope
	*intrinsicEntry
	syntax *syntax.Apply
	// args are in the order of the dummies. written holds their syntax, and keywords is as for an [ir.Intrinsic].
	args     []ir.Expr
	written  []syntax.Expr
	keywords []string
	// kind is the KIND argument, or nil.
	kind syntax.Expr
	// outOfOrder is set if some keyword is not understood.
	outOfOrder bool
}

func (s *scope) intrinsic(e *syntax.Apply, sym *symbol, entry *intrinsicEntry) ir.Expr {
	if n := len(e.Args); n < entry.least || n > entry.most && entry.most > 0 {
		s.fail(e, "intrinsic %s cannot take %d arguments", sym.name, n)
	}
	c := &intrinsicCall{scope: s, intrinsicEntry: entry, syntax: e}
	if entry.name == "loc" && len(e.Args) == 1 {
		return s.location(e, e.Args[0])
	}
	if entry.class == "call" {
		call := s.call(e, e.Base.(*syntax.Name), e.Args, sym, true)
		if call, ok := call.(*ir.Call); ok {
			call.T = c.resultElement()
			call.Callee.Type().Elem = call.T
		}
		return call
	}
	if c.lowerArguments(); len(c.args) < entry.least {
		s.fail(e, "intrinsic %s lacks an argument", sym.name)
	}
	if value, ok := c.fold(); ok && s.folding {
		return &ir.IntConst{Typed: s.typed(e, c.resultElement()), Value: value}
	}
	t := c.resultElement()
	if c.outOfOrder || t.Kind == ir.Unknown || c.hasUnknownArgument() && entry.class != "ask" {
		what := "intrinsic " + sym.name + " with these keywords or this kind"
		if i := slices.IndexFunc(c.args, func(e ir.Expr) bool { return elementOf(e).Kind == ir.Unknown }); i >= 0 {
			what = s.whyUnknown(c.args[i])
		}
		return &ir.OpaqueExpr{Typed: s.typed(e, ir.UnknownType), What: what, Function: entry.name, Operands: c.args}
	}
	if entry.name == "reshape" && lengthOf(c.args[1]) == 0 {
		// A guess at the rank could select the wrong specific of a generic name.
		const what = "RESHAPE to a rank that is not plain to see"
		return &ir.OpaqueExpr{Typed: s.typed(e, ir.UnknownType), What: what, Function: entry.name, Operands: c.args}
	}
	return c.build(t)
}

// lengthOf returns the size of the shape of a RESHAPE, or 0 if that is not known.
func lengthOf(shape ir.Expr) int {
	switch e := ir.Bare(shape).(type) {
	case *ir.Intrinsic:
		if e.Name == "shape" || e.Name == "ubound" && rankOf(e) > 0 {
			return rankOf(e.Args[0])
		}
	case *ir.Binary:
		return max(lengthOf(e.X), lengthOf(e.Y))
	case *ir.Convert:
		return lengthOf(e.X)
	case *ir.Aggregate:
		total := 0
		for _, item := range e.Items {
			if rankOf(item) > 0 && lengthOf(item) == 0 {
				return 0
			}
			total += max(lengthOf(item), 1)
		}
		return total
	}
	if t := shape.Type(); t.Kind == ir.Array {
		return int(t.Size / max(t.Elem.Size, 1))
	}
	return 0
}

// lowerArguments puts the arguments in the order of the function's dummies.
func (c *intrinsicCall) lowerArguments() {
	type argument struct {
		place  int
		syntax syntax.Expr
		value  ir.Expr
	}
	dummies := ir.DummiesOf(c.name)
	var list []argument
	skipped := 0
	for i, arg := range c.syntax.Args {
		place, named := i+skipped, isNamed(arg)
		if named {
			keyword := strings.ToLower(arg.(*syntax.Named).Name.Key)
			arg, place = arg.(*syntax.Named).Value, slices.Index(dummies, keyword)
			if place < 0 && keyword == "kind" {
				place = c.kindPosition - 1
			} else if place < 0 && len(c.syntax.Args) == 1 {
				place = 0
			}
			c.outOfOrder = c.outOfOrder || place < 0
		}
		if place+1 == c.kindPosition && place > 0 {
			if c.kind = arg; c.class == "convert" {
				continue
			}
		}
		value := c.expr(arg)
		if !named && place+1 < len(dummies) && dummies[place] == "dim" && elementOf(value).Kind == ir.Logical {
			place, skipped = place+1, 1 // SUM(A, A > 0)
		}
		list = append(list, argument{place, arg, value})
	}
	slices.SortStableFunc(list, func(a, b argument) int { return a.place - b.place })
	for i, arg := range list {
		c.args, c.written = append(c.args, arg.value), append(c.written, arg.syntax)
		if arg.place != i && 0 <= arg.place && arg.place < len(dummies) {
			c.keywords = append(append(c.keywords, make([]string, i-len(c.keywords))...), dummies[arg.place])
		}
	}
	c.outOfOrder = c.outOfOrder || len(list) > 0 && list[0].place != 0 && c.name != "selected_real_kind"
}

// has reports whether there is an argument for a dummy.
func (c *intrinsicCall) has(dummy string) bool {
	return (&ir.Intrinsic{Name: c.name, Args: c.args, Keywords: c.keywords}).Arg(dummy) != nil
}

func (c *intrinsicCall) hasUnknownArgument() bool {
	return slices.ContainsFunc(c.args, func(e ir.Expr) bool { return elementOf(e).Kind == ir.Unknown })
}

func (c *intrinsicCall) resultElement() *ir.Type {
	t := c.defaultResult()
	if c.kind != nil && t.Kind != ir.Unknown {
		if t.Kind != ir.Character || c.kindType(t.Kind, c.kind).Kind == ir.Unknown {
			return c.kindType(t.Kind, c.kind)
		}
	}
	return t
}

func (c *intrinsicCall) defaultResult() *ir.Type {
	switch c.intrinsicEntry.result {
	case "same":
		return c.sameResult()
	case "last":
		return plain(elementOf(c.args[len(c.args)-1]))
	case "part":
		if t := elementOf(c.args[0]); t.Kind == ir.Complex {
			return partOf(t)
		} else if c.class != "convert" {
			return plain(t)
		}
		return c.types.real
	case "pair":
		if t := c.commonArgumentType(); t.Kind == ir.Real {
			return complexOf(t)
		}
		return complexOf(c.types.real)
	case "letter":
		return c.characterOf(1)
	case "string":
		return someCharacter
	case "double":
		return c.types.double
	case "dcomplex":
		return complexOf(c.types.double)
	case "real4":
		return scalar(ir.Real, 4)
	case "integer2", "integer4", "integer8":
		return scalar(ir.Integer, int64(c.intrinsicEntry.result[len("integer")]-'0'))
	}
	return c.namedType(strings.ToUpper(c.intrinsicEntry.result))
}

func (c *intrinsicCall) sameResult() *ir.Type {
	switch {
	case c.name == "transfer":
		return plain(elementOf(c.args[1]))
	case c.class == "alike" || c.name == "matmul" || c.name == "dot_product":
		return c.commonArgumentType()
	}
	return plain(elementOf(c.args[0]))
}

// commonArgumentType lets a BOZ constant take the type of the other argument.
func (c *intrinsicCall) commonArgumentType() *ir.Type {
	var t *ir.Type
	for i, arg := range c.args {
		if !isBOZ(c.written[i]) {
			t = commonType(cmp.Or(t, elementOf(arg)), elementOf(arg))
		}
	}
	return cmp.Or(t, c.types.integer)
}

func (c *intrinsicCall) build(t *ir.Type) ir.Expr {
	typed := c.typed(c.syntax, shaped(t, c.rank()))
	call := &ir.Intrinsic{Typed: typed, Name: c.name, Spelling: c.text(c.syntax.Base), Args: c.args}
	call.Keywords = c.keywords
	switch {
	case c.class == "convert" && t.IsFloat() && slices.ContainsFunc(c.written, isBOZ):
		return fromBits(c.args[0], t, typed.Node)
	case c.class == "convert" && len(c.args) == 1:
		return &ir.Convert{Typed: typed, X: c.args[0]}
	case c.name == "cmplx":
		c.convertArguments(partOf(t))
	case c.name == "atan" && len(c.args) == 2:
		call.Name = "atan2"
	case c.class == "alike":
		common := c.commonArgumentType()
		if c.convertArguments(common); c.intrinsicEntry.result != "same" {
			// AMAX0 and MAX1 convert the greatest of their arguments.
			call.Typed, call.Spelling = ir.Typed{Node: implied(typed.Span), T: shaped(common, c.rank())}, ""
			return &ir.Convert{Typed: typed, X: call}
		}
	}
	return call
}

func (c *intrinsicCall) convertArguments(t *ir.Type) {
	for i, arg := range c.args {
		c.args[i] = convert(arg, t)
	}
}

// rank returns the rank of the result.
func (c *intrinsicCall) rank() int {
	first := rankOf(c.args[0])
	switch c.class {
	case "ask":
		return 0
	case "reduce":
		if c.has("dim") {
			return max(first-1, 0)
		}
		return 0
	case "array":
		return c.arrayRank(first)
	}
	if strings.HasPrefix(c.name, "bessel") && len(c.args) == 3 {
		return 1
	}
	return rankOf(c.args...)
}

func (c *intrinsicCall) arrayRank(first int) int {
	switch c.name {
	case "dot_product":
		return 0
	case "matmul":
		return max(first+rankOf(c.args[1])-2, 1)
	case "transpose", "cshift", "eoshift":
		return first
	case "spread":
		return first + 1
	case "unpack":
		return rankOf(c.args[1])
	case "transfer":
		return min(rankOf(c.args[1])+len(c.args)-2, 1)
	case "reshape":
		const mostDimensions = 15
		return min(lengthOf(c.args[1]), mostDimensions)
	case "lbound", "ubound":
		if c.has("dim") {
			return 0
		}
	case "maxloc", "minloc", "findloc":
		if c.has("dim") {
			return max(first-1, 0)
		}
	}
	return 1
}

// fold evaluates the inquiries that kinds and named constants are defined with.
func (c *intrinsicCall) fold() (int64, bool) {
	if c.class != "ask" || c.outOfOrder || !c.folding {
		return 0, false
	}
	t := c.args[0].Type()
	if t.Element().KindUnseen && !strings.HasPrefix(c.name, "selected_") {
		return 0, false
	}
	switch elem := t.Element(); c.name {
	case "kind":
		return elem.Align, elem.Kind != ir.Unknown
	case "bit_size":
		return 8 * elem.Size, elem.Kind == ir.Integer
	case "len":
		return elem.Size, elem.Kind == ir.Character && elem.Size > 0 && !ir.IsConfigurable(cmp.Or[ir.Expr](elem.Len, c.args[0]))
	case "selected_int_kind":
		return selectKind(c.args[:1], [][3]int64{{1, 2}, {2, 4}, {4, 9}, {8, 18}, {16, 38}})
	case "selected_real_kind":
		kinds := [][3]int64{{4, 6, 37}, {8, 15, 307}, {10, 18, 4931}, {16, 33, 4931}}
		if macros := c.options.Predefined; macros != "" && !strings.Contains(macros, "__GFC_REAL_10__") {
			kinds = slices.Delete(kinds, 2, 3) // only x86 has it
		}
		given, none := &ir.Intrinsic{Name: c.name, Args: c.args, Keywords: c.keywords}, ir.NewInt(0, ir.Int32)
		return selectKind([]ir.Expr{cmp.Or(given.Arg("p"), none), cmp.Or(given.Arg("r"), none)}, kinds)
	case "selected_char_kind":
		text := c.args[0]
		if v := ir.VarOf(text); v != nil {
			text = v.Value
		}
		name, ok := text.(*ir.StringConst)
		if !ok {
			return 0, false
		}
		kinds := map[string]int64{"DEFAULT": 1, "ASCII": 1, "ISO_10646": 4}
		kind, known := kinds[strings.ToUpper(strings.TrimSpace(name.Value))]
		return kind, known
	case "precision":
		digits := map[int64]int64{4: 6, 8: 15, 16: 33}[elem.Align]
		return digits, elem.IsFloat()
	}
	return 0, false
}

// selectKind returns the first kind that offers what is wanted. A row is a kind
// and what it offers for each argument.
func selectKind(wanted []ir.Expr, kinds [][3]int64) (int64, bool) {
	for _, row := range kinds {
		fits := true
		for i, arg := range wanted {
			value, ok := ir.IntValue(arg)
			if !ok {
				return 0, false
			}
			fits = fits && value <= row[i+1]
		}
		if fits {
			return row[0], true
		}
	}
	return 0, false
}
