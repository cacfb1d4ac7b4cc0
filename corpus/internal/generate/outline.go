package generate

import "slices"

// A substitution copies statements, with some variables and routines replaced.
type substitution struct {
	variables map[*variable]*variable
	routines  map[*routine]*routine
}

func (s substitution) variable(v *variable) *variable {
	if other := s.variables[v]; other != nil {
		return other
	}
	return v
}

func (s substitution) expression(e *expr) *expr {
	clone := *e
	clone.v = s.variable(e.v)
	clone.args = mapped(e.args, s.expression)
	if other := s.routines[e.callee]; other != nil {
		clone.callee = other
	}
	return &clone
}

func (s substitution) statements(list []*stmt) []*stmt {
	return mapped(list, func(old *stmt) *stmt {
		clone := *old
		clone.index = s.variable(old.index)
		clone.locals = mapped(old.locals, s.variable)
		clone.args = mapped(old.args, s.expression)
		clone.body = s.statements(old.body)
		clone.orElse = s.statements(old.orElse)
		return &clone
	})
}

func mapped[T, U any](list []T, change func(T) U) (changed []U) {
	for _, item := range list {
		changed = append(changed, change(item))
	}
	return changed
}

// visit calls a function on each statement, at any depth.
func visit(list []*stmt, do func(*stmt)) {
	for _, s := range list {
		do(s)
		visit(s.body, do)
		visit(s.orElse, do)
	}
}

// An outline is a helper that was made from statements of its caller.
type outline struct {
	*routine
	// captured holds the caller's variable for each parameter.
	captured []*variable
}

// actuals names what to pass in place of some captured variables.
type actuals map[*variable]*expr

func (o outline) callWith(given actuals) *expr {
	return o.call(mapped(o.captured, func(v *variable) operand {
		if given[v] != nil {
			return given[v]
		}
		return v
	})...)
}

// confusingNames has a helper use its caller's names for other things.
var confusingNames = map[string]string{"i": "j", "j": "k", "k": "i", "n": "m", "m": "l", "l": "n"}

// outlined moves the statements that build makes into a helper. Their loops' indices, and the locals that build
// declares, become the helper's own. If result is not nil, the helper is a function that returns it.
//
//	DO I = 1, N                 CALL SUB(N, A)
//	  A(I) = 0         =>       ...
//	END DO                      SUBROUTINE SUB(L, A)
func (b *builder) outlined(result *variable, build func() []*stmt) outline {
	firstNew := b.ids
	body := build()
	own, written := map[*variable]bool{result: true}, map[*variable]bool{}
	visit(body, func(s *stmt) {
		own[s.index] = true
		if s.action == assigning {
			written[s.args[0].v] = true
		}
	})
	o := outline{routine: b.helper()}
	s := substitution{variables: map[*variable]*variable{}}
	isConfusing := b.chance(40)
	for _, v := range (&routine{body: body}).usage().variables {
		if v.class == global || v.class == field {
			continue
		}
		inside := b.copyOf(v, s)
		s.variables[v] = inside
		if other := confusingNames[v.name]; isConfusing && other != "" {
			inside.name = other
		}
		isNewLocal := v.id >= firstNew && v.class == local && b.named[v.name] != v && !b.isSetOutside(v)
		if !own[v] && !isNewLocal {
			b.makeDummy(inside, written[v])
			o.params = append(o.params, inside)
			o.captured = append(o.captured, v)
		}
	}
	o.body, o.result = s.statements(body), s.variables[result]
	return o
}

func (b *builder) isSetOutside(v *variable) bool {
	return slices.ContainsFunc(b.prologue, func(s *stmt) bool { return len(s.args) > 0 && s.args[0].v == v })
}

// copyOf makes a variable like v, whose bounds have gone through a substitution.
func (b *builder) copyOf(v *variable, s substitution) *variable {
	clone := *v
	clone.id = b.ids
	b.ids++
	clone.dims = mapped(v.dims, func(d dimension) dimension { return dimension{d.low, s.expression(d.high)} })
	return &clone
}

func (b *builder) makeDummy(v *variable, isWritten bool) {
	v.class, v.restrict = argument, false
	if v.layout != rowPointers {
		v.layout = 0
	}
	switch {
	case v.dims == nil && !isWritten:
		v.class = input
	case v.dims != nil && (b.language == C || v.open || b.chance(50)):
		v.open, v.assumed = true, "*"
	}
}

// perhapsOutlined leaves statements where they are, or with the given chance calls a helper that holds them.
func (b *builder) perhapsOutlined(percent int, build func() []*stmt) []*stmt {
	if !b.chance(percent) {
		return build()
	}
	b.note("loops in a helper")
	return sequence(simple(calling, b.outlined(nil, build).callWith(nil)))
}
