package normalize

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file turns forward jumps into IF blocks (Erosa and Hendren, "Taming control flow", 1994). Each arm of an IF that
// jumps takes over the statements that it would run up to the point where both arms meet again.
//
//	   IF (X .LT. 0) GO TO 10              IF (X .LT. 0) THEN
//	   Y = X                                  Y = 0
//	   GO TO 20                    =>      ELSE
//	10 Y = 0                                  Y = X
//	20 CONTINUE                            END IF

// Structure removes the jumps of a nest, even if some statements must then stand in both arms of an IF.
func Structure(f *Form) bool {
	const growth = 3
	body, changed := Structured(f.Loop, growth)
	return changed && f.setBody(body)
}

// Structured returns a loop's body with fewer jumps, if that takes at most growth times as many statements.
func Structured(loop *ir.Loop, growth int) (body []ir.Stmt, changed bool) {
	jumps := ir.CountJumps(loop.Body)
	if len(jumps) == 0 {
		return nil, false
	}
	s := &structurer{room: growth * Size(loop.Body)}
	body = s.sealedList(loop.Body, loop.Next)
	return body, s.room >= 0 && total(ir.CountJumps(body)) < total(jumps)
}

// Size counts the statements that do something.
func Size(list []ir.Stmt) (statements int) {
	ir.Walk(list, func(s ir.Stmt) bool {
		if !isNoOp(s) {
			statements++
		}
		return true
	})
	return statements
}

func isNoOp(s ir.Stmt) bool { return ir.Is[*ir.LabelDef](s) || ir.Is[*ir.Continue](s) }

func total(jumps map[*ir.Label]int) (sum int) {
	for _, count := range jumps {
		sum += count
	}
	return sum
}

type structurer struct {
	// room is the number of statements that may still be written.
	room int
}

// sealedList structures a list that no jump enters, and whose end has the given label, which may be nil.
func (s *structurer) sealedList(list []ir.Stmt, end *ir.Label) []ir.Stmt {
	opened := opened(list)
	if isStructurable(opened, end) {
		return s.list(opened, []*ir.Label{end})
	}
	var result []ir.Stmt
	for _, stmt := range list {
		result = append(result, s.inside(stmt))
	}
	return result
}

// inside structures the loops in a statement.
func (s *structurer) inside(stmt ir.Stmt) ir.Stmt {
	s.room--
	return build.WithBodies(stmt, func(body []ir.Stmt) (result []ir.Stmt) {
		if loop, ok := stmt.(*ir.Loop); ok {
			return s.sealedList(body, loop.Next)
		}
		for _, inner := range body {
			result = append(result, s.inside(inner))
		}
		return result
	})
}

// opened turns arithmetic IFs into plain jumps, and drops the blocks that declare nothing of the source's.
// Temporaries are declared by one block around it all.
func opened(list []ir.Stmt) []ir.Stmt {
	var temporaries []*ir.Var
	var open func(ir.Stmt) ([]ir.Stmt, bool)
	open = func(s ir.Stmt) ([]ir.Stmt, bool) {
		switch s := s.(type) {
		case *ir.Block:
			isOurs := !slices.ContainsFunc(s.Locals, func(v *ir.Var) bool { return !v.Temporary || v.OnHeap })
			declares := slices.ContainsFunc(s.Body, func(t ir.Stmt) bool { return ir.Is[*ir.Declaration](t) })
			if isOurs && !declares && len(ir.Escapes([]ir.Stmt{s})) > 0 {
				temporaries = append(temporaries, s.Locals...)
				return build.ReplaceStmts(s.Body, open), true
			}
		case *ir.Branch:
			if s.Kind == ir.BySign && !ir.HasEffects(s.Value) && ir.IsWritable(s.Value) {
				return bySign(s), true
			}
		}
		return []ir.Stmt{s}, ir.IsLoop(s) || ir.Is[*ir.Switch](s)
	}
	list = build.ReplaceStmts(list, open)
	if temporaries == nil {
		return list
	}
	return []ir.Stmt{&ir.Block{Locals: temporaries, Body: list}}
}

// bySign tests as gfortran does, so that a NaN takes the last target.
func bySign(s *ir.Branch) []ir.Stmt {
	zero := ir.NewConvert(ir.NewInt(0, ir.Int32), s.Value.Type())
	jumpIf := func(op ir.Op, target *ir.Label) ir.Stmt {
		return &ir.If{Cond: ir.NewBinary(op, s.Value, zero), Then: []ir.Stmt{&ir.Goto{Target: target}}}
	}
	negative, none, positive := s.Targets[0], s.Targets[1], s.Targets[2]
	var list []ir.Stmt
	if negative != none {
		list = append(list, jumpIf(ir.Lt, negative))
	}
	if none != positive {
		list = append(list, jumpIf(ir.Le, none))
	}
	return append(list, &ir.Goto{Target: positive})
}

// isStructurable reports whether each jump to a label of the list goes forwards, from under nothing but IFs.
// A block may be left only if it ends the list.
func isStructurable(list []ir.Stmt, end *ir.Label) bool {
	placed := map[*ir.Label]bool{end: true}
	var note func(list []ir.Stmt)
	note = func(list []ir.Stmt) {
		for _, s := range list {
			if place, ok := s.(*ir.LabelDef); ok {
				placed[place.Label] = true
			} else if ir.Is[*ir.If](s) || ir.Is[*ir.Block](s) {
				ir.Bodies(s, note)
			}
		}
	}
	note(list)
	var check func(list []ir.Stmt, ahead []*ir.Label, isLast bool) bool
	check = func(list []ir.Stmt, ahead []*ir.Label, isLast bool) (ok bool) {
		ok = true
		for _, s := range slices.Backward(list) {
			escapes := slices.DeleteFunc(ir.Escapes([]ir.Stmt{s}), func(l *ir.Label) bool { return !placed[l] })
			switch s := s.(type) {
			case *ir.LabelDef:
				ahead = append(slices.Clip(ahead), s.Label)
			case *ir.Goto:
				ok = ok && (len(escapes) == 0 || slices.Contains(ahead, s.Target))
			case *ir.If:
				ok = ok && check(s.Then, ahead, isLast) && check(s.Else, ahead, isLast)
			case *ir.Block:
				ok = ok && (isLast || len(escapes) == 0) && check(s.Body, ahead, true)
			default:
				ok = ok && len(escapes) == 0 && !ir.Is[*ir.Cycle](s) && !ir.Is[*ir.Declaration](s)
			}
			isLast = isLast && isNoOp(s)
		}
		return ok
	}
	return check(list, []*ir.Label{end}, true)
}

// list structures statements after which control goes where the labels in ends are.
func (s *structurer) list(list []ir.Stmt, ends []*ir.Label) (result []ir.Stmt) {
	for i := 0; i < len(list) && s.room >= 0; i++ {
		join := joinOf(list, i, ends)
		joined := labelsAt(list, join, ends)
		switch stmt := list[i].(type) {
		case *ir.LabelDef, *ir.Continue:
		case *ir.Goto:
			target := position(list, i, stmt.Target, ends)
			if target < 0 {
				return append(result, stmt) // it leaves the nest
			}
			i = target
		case *ir.If:
			between := list[i+1 : join]
			then, otherwise := slices.Concat(stmt.Then, between), stmt.Else
			if len(between) > 0 {
				otherwise = ir.Copy(slices.Concat(stmt.Else, between))
			}
			result = append(result, s.choice(stmt, s.list(then, joined), s.list(otherwise, joined))...)
			i = join - 1
		case *ir.Block:
			structured := func(body []ir.Stmt) []ir.Stmt { return s.list(body, joined) }
			result = append(result, build.WithBodies(stmt, structured))
		default:
			result = append(result, s.inside(stmt))
		}
	}
	return result
}

// position returns where a label stands in list after position from, or -1.
func position(list []ir.Stmt, from int, label *ir.Label, ends []*ir.Label) int {
	for i := from + 1; i < len(list); i++ {
		if place, ok := list[i].(*ir.LabelDef); ok && place.Label == label {
			return i
		}
	}
	if slices.Contains(ends, label) {
		return len(list)
	}
	return -1
}

// joinOf returns the first position after a statement that no jump from it, or from those in between, passes.
func joinOf(list []ir.Stmt, from int, ends []*ir.Label) int {
	join := from + 1
	for i := from; i < join && i < len(list); i++ {
		for _, label := range ir.Escapes(list[i : i+1]) {
			join = max(join, position(list, i, label, ends))
		}
	}
	return join
}

// labelsAt returns the labels that mean the same as reaching a position.
func labelsAt(list []ir.Stmt, at int, ends []*ir.Label) (labels []*ir.Label) {
	for ; at < len(list) && isNoOp(list[at]); at++ {
		ir.Labels(list[at], func(l *ir.Label) { labels = append(labels, l) })
	}
	if at == len(list) {
		labels = append(labels, ends...)
	}
	return labels
}

// choice rebuilds an IF with other arms.
func (s *structurer) choice(original *ir.If, then, otherwise []ir.Stmt) []ir.Stmt {
	s.room--
	if slices.Equal(then, original.Then) && slices.Equal(otherwise, original.Else) {
		return []ir.Stmt{original}
	}
	return withArms(original, then, otherwise)
}

func withArms(original *ir.If, then, otherwise []ir.Stmt) []ir.Stmt {
	if len(then)+len(otherwise) == 0 && !ir.HasEffects(original.Cond) {
		return nil
	}
	test := ir.Rebuild(original)
	test.Then, test.Else = then, build.Unchained(otherwise)
	test.Short, test.Chained = false, false
	if len(then) == 0 {
		test.Cond = ir.NewNot(test.Cond)
		test.Then, test.Else = test.Else, nil
	}
	return []ir.Stmt{test}
}
