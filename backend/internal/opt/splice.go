package opt

import (
	"slices"

	"github.com/restructure/restructure/backend/internal/ssa"
)

// This file puts a copy of a function in place of a call. The call's block is split, and a phi joins the results.
//
//	r = f(x); rest        f's blocks, with x for the parameter and a jump for each return
//	                      r = phi(what each returns); rest

// placed returns what a call or a return passes in a register, or nil if that is no value of the type.
func placed(v *ssa.Value, register ssa.Register, t ssa.Type) *ssa.Value {
	i := slices.Index(v.Passing.Places, ssa.Place{Register: register})
	if i < 0 || v.Args[i].Type != t {
		return nil
	}
	return v.Args[i]
}

// resultsOf returns the values that a call defines, and the register of each.
func resultsOf(call *ssa.Value) (results []*ssa.Value, registers []ssa.Register) {
	if call.Type != ssa.Void {
		results, registers = append(results, call), append(registers, call.Passing.Result)
	}
	rest := call.Block.Values[slices.Index(call.Block.Values, call)+1:]
	if len(rest) > 0 && rest[0].Op == ssa.Result {
		results, registers = append(results, rest[0]), append(registers, rest[0].Aux)
	}
	return results, registers
}

func stackBytesOf(call *ssa.Value) (bytes int64) {
	for _, place := range call.Passing.Places {
		if place.Size > 0 {
			bytes = max(bytes, place.Offset+8)
		}
	}
	return bytes
}

// fits reports whether a call passes all that its callee takes, and takes no more than that returns. Old code may not.
func fits(call *ssa.Value) bool {
	callee := call.Object.Func
	results, registers := resultsOf(call)
	for _, b := range callee.Blocks {
		for _, v := range b.Values {
			if v.Op == ssa.Param && placed(call, v.Aux, v.Type) == nil {
				return false
			}
			for i, result := range results {
				if v.Op == ssa.Return && placed(v, registers[i], result.Type) == nil {
					return false
				}
			}
		}
	}
	return stackBytesOf(call) == callee.StackArguments
}

// stray is a copied load or store whose object the caller does not yet know.
type stray struct {
	*ssa.Value
	// isConfined is set if it stays within the object that its address starts from.
	isConfined bool
}

// splicer copies a callee into its caller.
type splicer struct {
	*optimizer
	call   *ssa.Value
	blocks map[*ssa.Block]*ssa.Block
	values map[*ssa.Value]*ssa.Value
	// loops holds this copy's own loops, since what is known of one says nothing of another call.
	loops map[*ssa.SourceLoop]*ssa.SourceLoop
	// frame holds the caller's copies of the objects in the callee's frame, and arguments those of the stack.
	frame     map[*ssa.Object]*ssa.Object
	arguments *ssa.Object
	strays    []stray
}

func (o *optimizer) inline(call *ssa.Value) []stray {
	callee, before := call.Object.Func, call.Block
	results, registers := resultsOf(call)
	after := o.splitAt(call, max(len(results), 1))
	s := &splicer{
		optimizer: o, call: call, blocks: map[*ssa.Block]*ssa.Block{}, values: map[*ssa.Value]*ssa.Value{},
		frame: map[*ssa.Object]*ssa.Object{}, loops: map[*ssa.SourceLoop]*ssa.SourceLoop{},
	}
	s.storeArguments(before)
	returns := s.copyBlocks(callee)
	before.Link(s.blocks[callee.Blocks[0]])
	for _, r := range returns {
		s.blocks[r.Block].Link(after)
	}
	for i, result := range results {
		phi := o.NewPhi(after, result.Type)
		for k, r := range returns {
			phi.Args[k] = s.value(placed(r, registers[i], result.Type))
		}
		result.ReplaceBy(phi)
	}
	for _, b := range callee.Blocks {
		for _, v := range s.blocks[b].Values {
			if v.Access != nil {
				s.describe(v)
			}
		}
	}
	return s.strays
}

// splitAt ends the block of v before it, drops count values, and returns a new block with the rest.
func (o *optimizer) splitAt(v *ssa.Value, count int) *ssa.Block {
	before, after := v.Block, o.NewBlock()
	at := slices.Index(before.Values, v)
	for _, moved := range before.Values[at+count:] {
		after.Append(moved)
	}
	after.Control, after.Table, after.Succs = before.Control, before.Table, before.Succs
	for _, succ := range after.Succs {
		succ.Preds[slices.Index(succ.Preds, before)] = after
	}
	before.Values, before.Control, before.Table, before.Succs = before.Values[:at], nil, nil, nil
	return after
}

// storeArguments puts those that would go on the stack in the frame, from where promote takes them.
func (s *splicer) storeArguments(b *ssa.Block) {
	s.arguments = &ssa.Object{Name: "arguments", Size: stackBytesOf(s.call), Align: 16, Escapes: true}
	for i, place := range s.call.Passing.Places {
		if place.Size > 0 {
			access := &ssa.Access{Size: place.Size, Object: s.arguments}
			s.at(b).Store(s.Addr(s.arguments), place.Offset, s.call.Args[i].Current(), access)
		}
	}
}

// copyBlocks returns the callee's returns, which are not copied.
func (s *splicer) copyBlocks(callee *ssa.Func) (returns []*ssa.Value) {
	for _, b := range callee.Blocks {
		s.blocks[b] = s.NewBlock()
		for _, v := range b.Values {
			switch v.Op {
			case ssa.Param:
				s.values[v] = placed(s.call, v.Aux, v.Type)
			case ssa.Return:
				returns = append(returns, v)
			default:
				s.values[v] = s.NewValue(*v)
				s.values[v].Pointee = nil
				s.blocks[b].Append(s.values[v])
			}
		}
	}
	for _, b := range callee.Blocks {
		s.connect(b, s.blocks[b])
	}
	return returns
}

func (s *splicer) connect(original, b *ssa.Block) {
	for _, v := range b.Values {
		for i, arg := range v.Args {
			v.Args[i] = s.value(arg)
		}
	}
	for _, pred := range original.Preds {
		b.Preds = append(b.Preds, s.blocks[pred])
	}
	for _, succ := range original.Succs {
		b.Succs = append(b.Succs, s.blocks[succ])
	}
	b.Table, b.Source, b.IsRare = original.Table, s.loop(original.Source), original.IsRare
	if original.Control != nil {
		b.Control = s.value(original.Control)
	}
}

func (s *splicer) loop(original *ssa.SourceLoop) *ssa.SourceLoop {
	if original != nil && s.loops[original] == nil {
		s.loops[original] = new(*original)
	}
	return s.loops[original]
}

func (s *splicer) value(v *ssa.Value) *ssa.Value {
	switch {
	case v.Op == ssa.Const:
		return s.Bits(v.Type, v.Aux)
	case v.Op != ssa.Addr:
		return s.values[v]
	case v.Object.Home == ssa.Arguments:
		return s.Addr(s.arguments)
	case v.Object.Home != ssa.Frame:
		return s.Addr(v.Object)
	}
	if s.frame[v.Object] == nil {
		s.frame[v.Object] = new(*v.Object)
	}
	return s.Addr(s.frame[v.Object])
}

// describe restates in the caller's terms what a copied load or store touches. That the callee's dummy arguments
// are apart says nothing of two calls, nor of the caller's objects.
func (s *splicer) describe(v *ssa.Value) {
	v.Access = new(*v.Access)
	v.Access.Loop, v.Access.Scope = s.loop(v.Access.Loop), s.loop(v.Access.Scope)
	object := v.Access.Object
	switch {
	case object == nil:
	case object.Home == ssa.Arguments:
		v.Access.Object = s.arguments
	case object.Home == ssa.Frame:
		v.Access.Object = s.frame[object]
	case object.Home == ssa.Borrowed, s.mayBeDummy(object):
		v.Access.Object = nil
	}
	if v.Access.Object == nil {
		s.strays = append(s.strays, stray{v, object != nil})
	}
}

func (o *optimizer) mayBeDummy(object *ssa.Object) bool {
	return !object.ReadOnly && o.MayBeDummy != nil && o.MayBeDummy(object)
}

// adopt gives each stray the object that its address is seen to start from.
func (o *optimizer) adopt(strays []stray) {
	for _, s := range strays {
		if object := s.origin(s.Args[0].Current(), maxExpansion); object != nil && !o.mayBeDummy(object) {
			s.Access.Object = object
		}
	}
}

func (s stray) origin(address *ssa.Value, depth int) *ssa.Object {
	switch {
	case address.Op == ssa.Addr && address.Object.Home != ssa.External: // which may have another name
		return address.Object
	case address.Op != ssa.Add || address.Word || depth == 0:
		return address.Pointee
	}
	for i, arg := range address.Args {
		// C can reach one object from another by adding an integer, but not by a subscript.
		other := address.Args[1-i].Current()
		isSubscript := other.Op == ssa.Const || other.Op == ssa.Mul && other.Args[1].Op == ssa.Const
		if !s.isConfined && !isSubscript {
			continue
		}
		object := s.origin(arg.Current(), depth-1)
		// Other passes take every access to a scalar dummy for one at its start.
		if object != nil && (object.Home != ssa.Borrowed || object.Size == 0) {
			return object
		}
	}
	return nil
}
