package fortran

import (
	"slices"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

const (
	blankCommon   = "//"
	unknownOffset = -1
	// widestAlignment is that of REAL*16.
	widestAlignment = 16
)

// commonList is one scope's view of a COMMON block.
type commonList struct {
	storage *ir.Storage
	members []*symbol
}

func (r *reader) commonBlock(name string) *ir.Storage {
	if r.commons[name] == nil {
		r.commons[name] = &ir.Storage{Name: name, Symbol: r.file.Naming.Symbol(name), Class: ir.Global}
	}
	return r.commons[name]
}

func (s *scope) common(members []*syntax.Member) {
	name := blankCommon
	for _, member := range members {
		if member.Block {
			if name = blankCommon; member.BlockName != nil {
				name = member.BlockName.Key
				s.file.Reserved[name], s.owner.names[name] = true, true
			}
			continue
		}
		sym := s.local(member.Name)
		if sym.is(inCommon|dummy|constant|result) || sym.home != s {
			s.fail(member.Name, "%s cannot be put in this COMMON block", sym.name)
		}
		sym.attrs |= inCommon
		s.setDims(sym, member.Dims)
		list := s.commonList(s.commonBlock(name))
		list.members = append(list.members, sym)
	}
}

func (s *scope) commonList(storage *ir.Storage) *commonList {
	if s.commonIndex[storage] == nil {
		if s.commonIndex == nil {
			s.commonIndex = map[*ir.Storage]*commonList{}
		}
		s.commonIndex[storage] = &commonList{storage: storage}
		s.commonLists = append(s.commonLists, s.commonIndex[storage])
	}
	return s.commonIndex[storage]
}

// overlay is a set of variables at fixed distances from each other.
type overlay struct {
	members []*symbol
	offsets map[*symbol]int64
	// inexact is set if a distance could not be found.
	inexact bool
	placed  bool
}

type overlays map[*symbol]*overlay

func (all overlays) of(sym *symbol) *overlay {
	if all[sym] == nil {
		all[sym] = &overlay{members: []*symbol{sym}, offsets: map[*symbol]int64{sym: 0}}
	}
	return all[sym]
}

// join puts b at a distance after a, and reports whether that is consistent.
func (all overlays) join(a, b *symbol, distance int64, exact bool) bool {
	if len(all.of(a).members) < len(all.of(b).members) {
		a, b, distance = b, a, -distance
	}
	big, small := all[a], all[b]
	shift := big.offsets[a] + distance - small.offsets[b]
	big.inexact = big.inexact || small.inexact || !exact
	if big == small {
		return shift == 0 || big.inexact
	}
	for _, sym := range small.members {
		big.members, big.offsets[sym], all[sym] = append(big.members, sym), small.offsets[sym]+shift, big
	}
	return true
}

// place moves the members into storage, each at origin plus its own offset.
func (o *overlay) place(storage *ir.Storage, origin int64, exact bool) {
	o.placed = true
	for _, sym := range o.members {
		v := sym.variable()
		v.Storage, v.Offset, v.Unlistable = storage, origin+o.offsets[sym], v.Unlistable || len(o.members) > 1
		if !exact || o.inexact {
			v.Offset = unknownOffset
		}
		storage.Vars = append(storage.Vars, v)
	}
}

// aligned returns the first origin from least on that aligns every member.
func (o *overlay) aligned(least int64) int64 {
	for origin := least; origin < least+widestAlignment; origin++ {
		if !slices.ContainsFunc(o.members, func(sym *symbol) bool {
			return (origin+o.offsets[sym])%max(sym.variable().Type.Align, 1) != 0
		}) {
			return origin
		}
	}
	return least
}

// layOut gives each variable of the scope its place. It comes last, since DATA
// may make a variable static anywhere.
func (s *scope) layOut() {
	all := s.overlays()
	for _, list := range s.commonLists {
		layOutCommon(list, all)
	}
	for _, sym := range s.order {
		if sym.v == nil || sym.v.Storage == nil || sym.is(inCommon) {
			continue
		}
		o := all[sym]
		if o == nil {
			s.settle(sym)
		} else if !o.placed {
			storage, lowest := &ir.Storage{}, int64(0)
			for _, member := range o.members {
				storage.Class, lowest = max(storage.Class, s.classOf(member)), min(lowest, o.offsets[member])
			}
			o.place(storage, -lowest, true)
		}
		if storage := sym.v.Storage; storage.Name == "" && storage.Symbol == "" {
			storage.Symbol = sym.v.Symbol
		}
	}
}

// settle says where a variable with storage of its own lives.
func (s *scope) settle(sym *symbol) {
	v := sym.variable()
	v.Storage.Class, v.Storage.ThreadPrivate = s.classOf(sym), sym.is(threadPrivate)
	if sym.is(pointer) {
		v.PointerClass = s.homeOf(sym)
	}
}

func (s *scope) overlays() overlays {
	all := overlays{}
	for _, sym := range s.order {
		if sym.is(result) && sym != s.result {
			all.join(s.result, sym, 0, true)
		}
	}
	for _, group := range s.equivalences {
		s.stmt = group.stmt
		first, at, known := s.equivalent(group.items[0])
		for _, item := range group.items[1:] {
			sym, offset, exact := s.equivalent(item)
			isGuessed := first.variable().Type.Element().KindUnseen || sym.variable().Type.Element().KindUnseen
			if !all.join(first, sym, at-offset, known && exact && !isGuessed) {
				s.fail(item, "this EQUIVALENCE contradicts an earlier one")
			}
		}
	}
	return all
}

func (s *scope) equivalent(item syntax.Expr) (sym *symbol, offset int64, exact bool) {
	sym = s.symbols[s.rootName(item).Key]
	if !sym.isVariable() || sym.is(dummy|constant|pointee|pointer) || sym.home != s {
		s.fail(item, "%s cannot stand in an EQUIVALENCE", sym.name)
	}
	// Old code may give one subscript for all, or a substring of an array's first element.
	if apply, ok := item.(*syntax.Apply); ok && len(apply.Args) == 1 && syntax.Key(apply.Base) != "" && sym.dims != nil {
		base := s.expr(apply.Base)
		if bounds, ok := apply.Args[0].(*syntax.Range); ok && elementOf(base).Kind == ir.Character {
			offset, exact = offsetOf(&ir.Substring{Base: base, Lo: s.optionalInteger(bounds.Lo)})
		} else {
			offset, exact = offsetOf(&ir.Index{Base: base, Subs: []ir.Expr{s.integer(apply.Args[0])}})
		}
		return sym, offset, exact
	}
	offset, exact = offsetOf(s.expr(item))
	return sym, offset, exact
}

// offsetOf returns how many bytes into its variable a constant designator starts.
func offsetOf(e ir.Expr) (offset int64, exact bool) {
	switch e := e.(type) {
	case *ir.Ref:
		return 0, true
	case *ir.Substring:
		if offset, exact = offsetOf(e.Base); e.Lo == nil {
			return offset, exact
		}
		lo, ok := ir.IntValue(e.Lo)
		return offset + lo - 1, exact && ok
	case *ir.Member:
		offset, exact = offsetOf(e.Base)
		isGuessed := elementOf(e.Base).KindUnseen
		return offset + e.Field.Offset, exact && rankOf(e.Base) == 0 && !isGuessed && !e.Field.Pointer
	case *ir.Index:
		if offset, exact = offsetOf(e.Base); !exact {
			return 0, false
		}
		array := e.Base.Type()
		stride := array.Elem.Size
		for i, sub := range e.Subs {
			index, okIndex := ir.IntValue(sub)
			lower, okLower := ir.IntValue(array.Dims[i].Lower)
			if !okIndex || !okLower || stride == 0 {
				return 0, false
			}
			extent, _ := extentOf(array.Dims[i])
			offset, stride = offset+(index-lower)*stride, stride*extent
		}
		return offset, true
	}
	return 0, false
}

// layOutCommon pads as gfortran does, so that a member and all that is
// equivalenced to it are aligned.
func layOutCommon(list *commonList, all overlays) {
	next, exact := int64(0), true
	for _, sym := range list.members {
		v, o := sym.variable(), all.of(sym)
		switch {
		case sym.is(pointer):
			v.PointerClass, v.Offset, exact = ir.Indirect, unknownOffset, false
			continue
		case !o.placed:
			exact = exact && (next == 0 || v.Type.Align > 0) && !v.Type.Element().KindUnseen
			o.place(list.storage, o.aligned(next-o.offsets[sym]), exact)
		case v.Storage != list.storage:
			bail.Out(sym.decl, "EQUIVALENCE joins %s to another COMMON block", sym.name)
		}
		next, exact = v.Offset+v.Type.Size, exact && v.Offset >= 0 && v.Type.Size > 0
	}
}

func (s *scope) classOf(sym *symbol) ir.Class {
	if sym.is(pointer | pointee | foreign) {
		return ir.Indirect
	}
	return s.homeOf(sym)
}

// homeOf returns the class of a variable itself, and not of what it may point to.
func (s *scope) homeOf(sym *symbol) ir.Class {
	switch {
	case sym.is(dummy) && !sym.is(byValue):
		return ir.Reference
	case s.unit.isModule():
		return ir.Global
	case sym.is(saved | threadPrivate):
		return ir.Static
	case s.saveAll && !sym.is(dummy|result) && !isSizedAtRunTime(sym.variable().Type):
		return ir.Static
	}
	return ir.Automatic
}

// saveLocals makes the variables of a routine static, as -fno-automatic does.
func (s *scope) saveLocals() {
	r := s.owner.routine
	if r.Recursive || r.Pure {
		return
	}
	for _, sym := range s.order {
		v := sym.v
		// A main program runs once, and only its BLOCKs could lose a value.
		needsSave := r.Kind == ir.Procedure || s != s.owner
		if needsSave && v != nil && v.Local != nil && v.Storage.Class == ir.Automatic && !isSizedAtRunTime(v.Type) {
			v.Storage.Class, r.SavedByFlag = ir.Static, append(r.SavedByFlag, v)
		}
	}
}

func isSizedAtRunTime(t *ir.Type) bool {
	varies := func(e ir.Expr) bool { return e != nil && !isConstant(e, true) }
	return varies(t.Element().Len) || slices.ContainsFunc(t.Dims, func(d ir.Dim) bool { return varies(d.Lower) || varies(d.Upper) })
}
