package watch

import (
	"cmp"
	"slices"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// This file puts probes into Fortran, as edits for the writer.
//
//	                                         CALL ENTER
//	                                         CALL NAME0(I) ...
//	   DO 10 I = 1, N                        DO I = 1, N
//	                                            CALL ITERATE
//	      IF (K(I) .EQ. 0) GO TO 20    =>       IF (K(I) .EQ. 0) THEN; CALL LEAVE; GO TO 20; END IF
//	10    A(K(I)) = I                           A(K(I)) = I
//	                                         END DO
//	                                         CALL LEAVE

func whyNoProbesInFortran(file *ir.File, r *ir.Routine, loop ir.Stmt) string {
	switch {
	case r.Pure || r.Elemental:
		return "a pure routine cannot call the probes"
	case !canReplace(file, loop):
		return "it holds a macro, an included file, or a jump or a construct that cannot be copied"
	}
	return ""
}

// canReplace reports whether the writer can spell a changed copy of s in its place.
func canReplace(file *ir.File, s ir.Stmt) bool {
	_, ok := ir.Rewrite([]ir.Stmt{s}, nil)
	ir.WalkWritten([]ir.Stmt{s}, func(inner ir.Stmt) bool {
		if source := inner.At().Span.Source; source != nil && source != file.Source {
			ok = false
		}
		// The jumps of these keep their text, and so cannot be sent elsewhere.
		branch, isBranch := inner.(*ir.Branch)
		if ir.Is[*ir.Eval](inner) || isUnspelled(inner) || isBranch && branch.Kind == ir.ByAddress {
			ok = ok && len(ir.Escapes([]ir.Stmt{inner})) == 0
		}
		return !isUnspelled(inner)
	})
	return ok && !s.At().Pinned
}

// isUnspelled reports whether s has statements inside it that the writer only copies.
func isUnspelled(s ir.Stmt) bool {
	construct, isOpaque := s.(*ir.Opaque)
	return isOpaque && !construct.GivesNames() || ir.ArrayBlock(s) != nil
}

// move is one side of an assignment that fills or copies a whole array. If the size is a constant, gfortran makes
// moves of it that have no hooks.
type move struct {
	file   *ir.File
	stmt   ir.Stmt
	bytes  int64
	writes bool
}

// prober is the work on one file.
type prober struct {
	*session
	file  *ir.File
	loops []*subject
	// around lists the watched loops that hold the statement in hand, outer before inner.
	around []*subject
	// labels holds the new labels of the edit in hand.
	labels map[*ir.Label]*ir.Label
}

func (s *session) withProbesInFortran(file *ir.File, loops []*subject) []byte {
	p, result := &prober{session: s, file: file, loops: loops}, &transform.Result{File: file}
	isChanged := false
	for _, r := range file.Routines {
		routine := &transform.RoutineResult{Routine: r}
		if !r.Pure && !r.Elemental {
			routine.Edits = p.edits(r, r.Body)
		}
		isChanged = isChanged || len(routine.Edits) > 0
		result.Routines = append(result.Routines, routine)
	}
	if !isChanged {
		return nil
	}
	return emit.NumberedSource(result)
}

func (p *prober) subjectOf(s ir.Stmt) *subject {
	if i := slices.IndexFunc(p.loops, func(l *subject) bool { return l.stmt == s }); i >= 0 {
		return p.loops[i]
	}
	return nil
}

// edits replaces the least statements that need probes and have lines of their own.
func (p *prober) edits(r *ir.Routine, list []ir.Stmt) (edits []ir.Edit) {
	for _, s := range list {
		switch {
		case p.subjectOf(s) != nil || endsWithMove(s):
			if canReplace(p.file, s) && (!ir.IsLoop(s) || !isJumpedInto(r, s)) {
				p.renewLabels(s)
				edits = append(edits, ir.Edit{Old: s, New: p.stmt(s)})
			}
		case !isUnspelled(s):
			ir.Bodies(s, func(body []ir.Stmt) { edits = append(edits, p.edits(r, body)...) })
		}
	}
	return edits
}

// renewLabels takes the numbers from the labels in s, since the writer places no old label in new code.
func (p *prober) renewLabels(s ir.Stmt) {
	p.labels = map[*ir.Label]*ir.Label{}
	ir.WalkWritten([]ir.Stmt{s}, func(inner ir.Stmt) bool {
		if def, ok := inner.(*ir.LabelDef); ok && def.Label.Number != 0 {
			p.labels[def.Label] = &ir.Label{}
		}
		return !isUnspelled(inner)
	})
}

func (p *prober) label(old *ir.Label) *ir.Label { return cmp.Or(p.labels[old], old) }

// endsWithMove reports whether s is a [move], or shares its last line with one, as a logical IF or a labelled DO may.
func endsWithMove(s ir.Stmt) (ends bool) {
	s = ir.AsWritten(s)
	if movedArrays(s) != nil || isUnspelled(s) {
		return movedArrays(s) != nil
	}
	ir.Bodies(s, func(body []ir.Stmt) {
		if len(body) > 0 {
			last := body[len(body)-1]
			ends = ends || last.At().Span.End == s.At().Span.End && !ir.IsLoop(last) && endsWithMove(last)
		}
	})
	return ends
}

// movedArrays returns the target of a [move], and then its source if that is an array too.
func movedArrays(s ir.Stmt) []ir.Expr {
	assign, ok := s.(*ir.Assign)
	if !ok || wholeArray(assign.Target) == nil {
		return nil
	}
	if source := wholeArray(assign.Value); source != nil {
		return []ir.Expr{wholeArray(assign.Target), source}
	}
	if ir.IsConstant(assign.Value) {
		return []ir.Expr{wholeArray(assign.Target)}
	}
	return nil
}

// wholeArray returns the contiguous array of constant size that e is all of, or nil.
func wholeArray(e ir.Expr) ir.Expr {
	if section, ok := e.(*ir.Index); ok && e.Type().Kind == ir.Array {
		isAll := func(sub ir.Expr) bool {
			triplet, ok := sub.(*ir.Triplet)
			return ok && triplet.Lo == nil && triplet.Hi == nil && triplet.Step == nil
		}
		isPart := slices.ContainsFunc(section.Subs, func(sub ir.Expr) bool { return !isAll(sub) })
		if isPart && e.Type().Size != section.Base.Type().Size {
			return nil
		}
		e = section.Base
	}
	member, isMember := e.(*ir.Member)
	isNamed := ir.VarOf(e) != nil && ir.VarOf(e).Storage != nil || isMember && member.Base.Type().Kind != ir.Array
	if !isNamed || e.Type().Kind != ir.Array || e.Type().Size == 0 || ir.HasEffects(e) || !ir.IsWritable(e) {
		return nil
	}
	return e
}

func call(name string, args ...ir.Expr) ir.Stmt {
	void := ir.Typed{T: &ir.Type{Kind: ir.Void}}
	callee := &ir.RoutineRef{Typed: void, Name: name, Symbol: name}
	return &ir.Eval{X: &ir.Call{Typed: void, Callee: callee, Args: args, ByReference: true}}
}

func (p *prober) list(list []ir.Stmt) (probed []ir.Stmt) {
	for _, s := range list {
		probed = append(probed, p.stmt(s)...)
	}
	return probed
}

// stmt returns what stands for s.
func (p *prober) stmt(s ir.Stmt) (probed []ir.Stmt) {
	s = ir.AsWritten(s)
	for i, array := range slices.Backward(movedArrays(s)) {
		probed = append(probed, call(moveProbe(len(p.moves)), array))
		p.moves = append(p.moves, move{p.file, s, array.Type().Size, i == 0})
	}
	switch s := s.(type) {
	case *ir.Loop, *ir.While, *ir.Cycle:
		return p.loop(s)
	case *ir.Return:
		return append(p.leaving(nil), s)
	case *ir.Goto:
		c := ir.Rebuild(s)
		c.Target = p.label(s.Target)
		return append(p.leaving(s.Target), c)
	case *ir.LabelDef:
		c := ir.Rebuild(s)
		c.Label = p.label(s.Label)
		return []ir.Stmt{c}
	case *ir.Branch:
		c := ir.Rebuild(s)
		c.Targets = slices.Clone(s.Targets)
		var jumps []**ir.Label
		for i := range c.Targets {
			jumps = append(jumps, &c.Targets[i])
		}
		return p.diverted(c, jumps)
	case *ir.IO:
		c := ir.Rebuild(s)
		c.Specs = slices.Clone(s.Specs)
		var jumps []**ir.Label
		for i, spec := range c.Specs {
			if spec.Label != nil && spec.Name != "fmt" {
				jumps = append(jumps, &c.Specs[i].Label)
			}
		}
		if jumps != nil {
			return p.diverted(c, jumps)
		}
	}
	return append(probed, p.compound(s))
}

// compound returns s with probes in the statements that it holds.
func (p *prober) compound(s ir.Stmt) ir.Stmt {
	switch s := s.(type) {
	case *ir.If:
		c := ir.Rebuild(s)
		c.Then = p.list(s.Then)
		c.Else = p.list(s.Else)
		if !slices.Equal(c.Then, s.Then) || !slices.Equal(c.Else, s.Else) {
			return c
		}
	case *ir.Switch:
		c := ir.Rebuild(s)
		c.Body = p.list(s.Body)
		return c
	case *ir.Block:
		if s.Array == nil {
			c := ir.Rebuild(s)
			c.Body = p.list(s.Body)
			return c
		}
	case *ir.Opaque:
		if s.GivesNames() {
			c := ir.Rebuild(s)
			c.Bodies = nil
			for _, body := range s.Bodies {
				c.Bodies = append(c.Bodies, p.list(body))
			}
			return c
		}
	}
	return s
}

func (p *prober) loop(s ir.Stmt) []ir.Stmt {
	var before, first, after []ir.Stmt
	if l := p.subjectOf(s); l != nil {
		before = []ir.Stmt{call(l.probe(enter))}
		for k, v := range l.variables {
			before = append(before, call(l.probe(naming(k)), startOf(v.Var)))
		}
		first = []ir.Stmt{call(l.probe(iterate))}
		after = []ir.Stmt{call(l.probe(leave))}
		p.around = append(p.around, l)
		defer func() { p.around = p.around[:len(p.around)-1] }()
	}
	switch s := s.(type) {
	case *ir.Loop:
		c := ir.Rebuild(s)
		c.Body = append(first, p.list(s.Body)...)
		c.Terminal = nil
		return slices.Concat(before, []ir.Stmt{c}, after)
	case *ir.While:
		c := ir.Rebuild(s)
		c.Body = append(first, p.list(s.Body)...)
		c.Terminal = nil
		return slices.Concat(before, []ir.Stmt{c}, after)
	}
	c := ir.Rebuild(s.(*ir.Cycle))
	c.Head = p.label(c.Head)
	c.Body = slices.Concat(p.list(c.Body[:1]), first, p.list(c.Body[1:]))
	return slices.Concat(before, []ir.Stmt{c}, after)
}

// startOf returns what to pass for a variable's address. An array of assumed shape might be copied.
func startOf(v *ir.Var) ir.Expr {
	if v.Type.Kind != ir.Array || len(v.Type.Dims) == 0 || v.Type.Dims[0].Start == nil {
		return ir.NewRef(v)
	}
	var first []ir.Expr
	for _, dim := range v.Type.Dims {
		first = append(first, dim.Start)
	}
	return ir.NewIndex(v, first...)
}

// leaving returns the probes for a jump to a label, or with nil for a RETURN.
func (p *prober) leaving(to *ir.Label) (probes []ir.Stmt) {
	for _, l := range slices.Backward(p.around) {
		if to == nil || slices.Contains(ir.Escapes(l.list()), to) {
			probes = append(probes, call(l.probe(leave)))
		}
	}
	return probes
}

// diverted sends the jumps of a copy that leave a watched loop by way of their probes.
func (p *prober) diverted(copied ir.Stmt, jumps []**ir.Label) []ir.Stmt {
	var detours []ir.Stmt
	for _, jump := range jumps {
		if probes := p.leaving(*jump); probes != nil {
			detour := &ir.Label{}
			detours = slices.Concat(detours, []ir.Stmt{&ir.LabelDef{Label: detour}}, probes)
			detours = append(detours, &ir.Goto{Target: p.label(*jump)})
			*jump = detour
		}
		*jump = p.label(*jump)
	}
	if detours == nil {
		return []ir.Stmt{copied}
	}
	past := &ir.Label{}
	return slices.Concat([]ir.Stmt{copied, &ir.Goto{Target: past}}, detours, []ir.Stmt{&ir.LabelDef{Label: past}})
}
