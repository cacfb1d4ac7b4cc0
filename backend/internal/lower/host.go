package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers contained procedures. One takes, in a register of its own, the address of a block in its host's
// frame, with a word for each value that it needs to reach the host's variables. The variables of a main program
// are static instead, so its procedures need no such block.

// chainRegister is the one that GCC uses too.
const chainRegister = 15

// family is a host with the procedures that it contains.
type family struct {
	host *function
	// owned holds the storage of the host's variables.
	owned map[*ir.Storage]bool
	// objects holds the procedures that are used, by symbol; waiting, those of them that are not yet lowered.
	objects map[string]*ssa.Object
	waiting []*ir.Routine
	// shared is the block, and sharing the code that fills it on entry to the host.
	shared  place
	sharing *ssa.Block
	offsets map[*ssa.Value]int64
}

// startFamily prepares a routine to be a host, if it is one.
func (f *function) startFamily() {
	if f.contained[f.code] == nil {
		return
	}
	f.family = &family{
		host: f, owned: map[*ir.Storage]bool{}, objects: map[string]*ssa.Object{}, offsets: map[*ssa.Value]int64{},
	}
	for _, v := range slices.Concat(f.code.Vars, f.code.Params, []*ir.Var{f.code.Result}) {
		if v != nil && v.Storage != nil {
			f.family.owned[v.Storage] = true
		}
	}
	for _, inner := range f.contained[f.code] {
		usedBy(inner, func(v *ir.Var) {
			if f.family.owned[v.Storage] {
				f.inherited[v.Storage] = f.code
			}
		})
	}
	if f.code.Kind != ir.MainProgram {
		f.family.shared = f.temporary(blockType(wordType.Size))
		f.define(f.code, address, f.address(f.family.shared))
	}
}

// usedBy visits the variables that a routine names.
func usedBy(r *ir.Routine, visit func(*ir.Var)) {
	ir.Vars(r.Body, visit)
	for _, v := range r.Vars {
		visit(v)
		deps.VisitBounds(v.Type, visit)
	}
}

// reserveSharing marks where the host's variables have all been made.
func (f *function) reserveSharing() {
	if f.family != nil && f.family.host == f {
		f.family.sharing = f.NewBlock()
		f.enter(f.family.sharing)
		f.enter(f.NewBlock())
	}
}

// finishFamily lowers the contained procedures that the host uses, and those that they use.
func (f *function) finishFamily() {
	for fam := f.family; fam != nil && fam.host == f && len(fam.waiting) > 0; {
		code := fam.waiting[0]
		fam.waiting = fam.waiting[1:]
		r := f.newRoutine(code)
		r.family, r.hiddenVars, r.borrowed = fam, f.hiddenVars, f.borrowed
		r.newFunction(fam.objects[code.Symbol], code.Span).lowerEntry(firstEntry(code), true)
	}
}

// containedObject returns nil if the symbol is not that of a procedure in the family.
func (f *function) containedObject(symbol string) *ssa.Object {
	fam := f.family
	if fam == nil {
		return nil
	}
	for _, code := range f.contained[fam.host.code] {
		if code.Symbol == symbol && fam.objects[symbol] == nil {
			fam.objects[symbol] = f.newObject(strings.ToLower(code.Name), ssa.Code)
			fam.waiting = append(fam.waiting, code)
		}
	}
	return fam.objects[symbol]
}

// needsHost reports whether a callee takes the address of its host's block.
func (f *function) needsHost(callee ir.Expr) bool {
	ref, ok := callee.(*ir.RoutineRef)
	return ok && f.containedObject(ref.Symbol) != nil && f.family.host.code.Kind != ir.MainProgram
}

func (f *function) hostBlock() *ssa.Value { return f.hidden(f.family.host.code, address) }

// trampoline returns an address at which a contained procedure can be called by someone who has no block to pass.
// As with gfortran, that is a few instructions in the host's frame, which load the block's address and jump.
func (f *function) trampoline(procedure *ssa.Object) *ssa.Value {
	const (
		instructions = "\xdf\x2f\x00\x18" + // ld $15,24($25)
			"\xdf\x39\x00\x10" + // ld $25,16($25)
			"\x03\x20\x00\x08\x00\x00\x00\x00" // jr $25; nop
		procedureAt, blockAt, size, bothCaches = 16, 24, 32, 3
	)
	if host := f.family.host; f.hiddenVars[hiddenKey{procedure, address}] == nil {
		f.family.onEntry(func() {
			code := host.temporary(blockType(size))
			host.copyBytes(code, host.constantString(instructions), host.Int(procedureAt))
			host.setWord(code, procedureAt, host.Addr(procedure))
			host.setWord(code, blockAt, host.address(f.family.shared))
			host.library("_flush_cache", host.address(code), host.Int(size), host.Int(bothCaches))
			host.define(procedure, address, host.address(code))
		})
		f.RunsStack = true
	}
	return f.hidden(procedure, address)
}

// onEntry adds to what the host does once its variables are made.
func (fam *family) onEntry(build func()) {
	resumed := fam.host.Block
	fam.host.Block = fam.sharing
	build()
	fam.host.Block = resumed
}

// isHosts reports whether v belongs to the host of the routine that is being lowered.
func (f *function) isHosts(v *ir.Var) bool {
	if f.code.Host == nil {
		return false
	}
	_, isBound := f.family.host.bound[v]
	return isBound || f.family.owned[f.ownerOf(v)]
}

// ownerOf returns the storage of v or, if v is a handle, that of its variable.
func (u *unit) ownerOf(v *ir.Var) *ir.Storage { return cmp.Or(u.owners[v.Storage], v.Storage) }

// inherit reaches a variable of the host.
func (f *function) inherit(v *ir.Var) place {
	fam, host := f.family, f.family.host
	pass := func(x *ssa.Value) (here *ssa.Value) {
		if _, isShared := fam.offsets[x]; !isShared {
			fam.offsets[x] = wordType.Size * int64(len(fam.offsets))
			fam.shared.object.Size = fam.offsets[x] + wordType.Size
			host.setWord(fam.shared, fam.offsets[x], x)
		}
		f.atEntry(func() { here = f.word(wordsAt(f.hostAddress), fam.offsets[x]) })
		return here
	}
	fam.onEntry(func() { f.bound[v] = f.carry(host.storageOf(v), pass) })
	return f.bound[v]
}

// carry returns a place of another function as this one reaches it, given a way to pass a value from there.
func (f *function) carry(p place, pass func(*ssa.Value) *ssa.Value) place {
	if p.object != nil {
		p.object.Escapes = true
	}
	p.dims = slices.Clone(p.dims)
	parts := []**ssa.Value{&p.base, &p.length, &p.span, &p.table}
	for i := range p.dims {
		parts = append(parts, &p.dims[i].lower, &p.dims[i].upper, &p.dims[i].stride)
	}
	for _, part := range parts {
		switch x := *part; {
		case x == nil:
		case x.Op == ssa.Const:
			*part = f.Int(x.Aux)
		case x.Op == ssa.Addr && x.Object.Home != ssa.Frame:
			*part = f.Addr(x.Object)
		default:
			*part = pass(x)
		}
	}
	return p
}

// isHostsOwn reports whether v is in the host's frame, or is reached from there.
func (f *function) isHostsOwn(v *ir.Var) bool {
	isStatic := v.Storage.Class == ir.Static || v.Storage.Class == ir.Global
	return f.isHosts(v) && f.code.Host.Kind != ir.MainProgram && !isStatic
}

// reachHost returns a variable of the host, which a parallel region gets from the function around it.
func (f *function) reachHost(v *ir.Var) place {
	if f.region != nil {
		return f.capture(v)
	}
	return f.inherit(v)
}
