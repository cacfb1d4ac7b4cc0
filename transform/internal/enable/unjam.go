package enable

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
	"github.com/restructure/restructure/transform/internal/pass"
	"github.com/restructure/restructure/transform/internal/version"
)

// widestTile is the most lanes that a register tile is taken to have on one side.
const widestTile = 64

// Unjam undoes register tiling by hand. A loop over strips, and the short loops over the lanes of a strip, become one
// loop, and the small arrays that hold a value for each lane become scalars. That is right if the new loop carries no
// dependence, since each lane's statements keep their order.
//
//	DO I = 1, N, 4
//	   DO L = 0, 3                                 DO I = 1, 4*((N+3)/4)
//	      T(L) = 0                                    T = 0
//	   DO K = 1, M                                    DO K = 1, M
//	      DO L = 0, 3                        =>          T = T + A(I,K)*X(K)
//	         T(L) = T(L) + A(I+L,K)*X(K)              Y(I) = T
//	   DO L = 0, 3
//	      Y(I+L) = T(L)
func Unjam(n *pass.Nest) *pass.Rewrite {
	u := &unjamming{Nest: n, v: version.New(version.Reroll), stripOf: map[*ir.Loop]*ir.Loop{}}
	if n.Loop.Step == nil && !ir.ContainsStmt(n.Loop.Body, isStrip) || !u.findTiles() {
		return nil
	}
	if u.trace = n.Facts.Trace(); u.trace == nil || !n.HasFixedBounds() || !u.findLanes() {
		return nil
	}
	loop := u.list([]ir.Stmt{n.Loop}, nil)[0].(*ir.Loop)
	if u.failed || !u.isParallel(loop) {
		return nil
	}
	dropUnused := func([]bool) bool {
		for _, t := range u.tiles {
			if !ir.IsNamedIn(u.v.Body, t.scalar) {
				u.v.Locals = slices.DeleteFunc(u.v.Locals, func(v *ir.Var) bool { return v == t.scalar })
			}
		}
		return true
	}
	return &pass.Rewrite{Version: u.v, Loop: loop, Finish: dropUnused}
}

type unjamming struct {
	*pass.Nest
	v     *version.Version
	trace *deps.Trace
	tiles []*tile
	// stripOf gives each loop over lanes the loop over their strips.
	stripOf map[*ir.Loop]*ir.Loop
	// joined lists the indexes of the new loops.
	joined []*ir.Var
	failed bool
}

// tile is a small array with an element for each lane.
type tile struct {
	array, scalar *ir.Var
	// strips and places say, for each subscript, whose lanes it counts, and from where.
	strips []*ir.Loop
	places []ir.Expr
}

func isStrip(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	if !ok || loop.Step == nil {
		return false
	}
	step, isLiteral := ir.LiteralStep(loop)
	return !isLiteral || 1 < step && step <= widestTile
}

// findTiles reports whether the nest sums into small arrays of its own, and has nothing else that outlives it.
func (u *unjamming) findTiles() bool {
	f := u.Facts
	isScratch := func(p deps.Private) bool { return p.Last == deps.Unused && !p.CopyIn && !p.Tested && !p.Hidden }
	if f.IsBlocked() || f.NeedsRewriting() || f.NeedsNewCode() || !f.AllPrivate(isScratch) {
		return false
	}
	own := ir.LocalsOf(u.Loop.Body)
	for _, p := range f.Private {
		own = ir.AppendNew(own, p.Var)
	}
	for _, v := range own {
		if v.Type.Kind == ir.Array && v.Type.Element().IsArithmetic() {
			u.tiles = append(u.tiles, &tile{array: v, scalar: u.v.Temporary(v.Name+"_val", v.Type.Element())})
		}
	}
	sumsIntoTile := func(s ir.Stmt) bool {
		update, ok := s.(*ir.Assign)
		return ok && isUpdate(update) && u.tileOf(update.Target) != nil
	}
	isPlain := len(ir.CountJumps(u.Loop.Body)) == 0 && len(ir.CallsIn(u.Loop.Body)) == 0
	return isPlain && !u.Site.LiveAfter(u.Loop.Index) && ir.ContainsStmt(u.Loop.Body, sumsIntoTile)
}

// tileOf returns the tile of which e is an element, or nil.
func (u *unjamming) tileOf(e ir.Expr) *tile {
	i := slices.IndexFunc(u.tiles, func(t *tile) bool { return t.array == ir.LeadingVar(e) })
	if i < 0 || !ir.Is[*ir.Index](e) || !e.Type().IsScalar() {
		return nil
	}
	return u.tiles[i]
}

func subscriptsOf(e ir.Expr) []ir.Expr {
	if element, ok := ir.Bare(e).(*ir.Index); ok {
		return append(subscriptsOf(element.Base), element.Subs...)
	}
	return nil
}

// findLanes reports whether each loop that counts through a tile belongs to a loop over strips.
func (u *unjamming) findLanes() bool {
	// A loop that only clears a tile does not name its strip, so the others have to be seen first.
	for range 2 {
		u.failed = false
		visitInLoops([]ir.Stmt{u.Loop}, nil, func(e ir.Expr, around []*ir.Loop) {
			if t := u.tileOf(e); t != nil {
				u.matchLanes(t, subscriptsOf(e), around)
			}
		})
	}
	return !u.failed
}

// visitInLoops calls visit on each expression of a list, with the loops around it.
func visitInLoops(list []ir.Stmt, around []*ir.Loop, visit func(ir.Expr, []*ir.Loop)) {
	for _, s := range list {
		ir.Exprs(s, func(whole ir.Expr) {
			ir.Inspect(whole, func(e ir.Expr) bool {
				visit(e, around)
				return true
			})
		})
		inside := around
		if loop, ok := s.(*ir.Loop); ok {
			inside = append(slices.Clip(around), loop)
		}
		ir.Bodies(s, func(body []ir.Stmt) { visitInLoops(body, inside, visit) })
	}
}

// matchLanes ties each subscript of an element of a tile to the innermost loop that it names, and that to its strip.
func (u *unjamming) matchLanes(t *tile, subs []ir.Expr, around []*ir.Loop) {
	if t.strips == nil {
		t.strips, t.places = make([]*ir.Loop, len(subs)), make([]ir.Expr, len(subs))
	}
	for d, sub := range subs {
		depth := len(around) - 1
		for depth >= 0 && !ir.Mentions(sub, around[depth].Index) {
			depth--
		}
		if depth < 0 {
			u.failed = true
			continue
		}
		lanes := around[depth]
		place := withValue(sub, lanes.Index, lanes.Lo)
		if t.strips[d] == nil {
			t.strips[d], t.places[d] = u.stripAround(lanes, around[:depth]), place
		}
		strip := t.strips[d]
		next := withValue(sub, lanes.Index, ir.Offset(lanes.Lo, 1))
		isSameLane := u.areIdentical(place, t.places[d]) && u.areIdentical(next, ir.Offset(place, 1))
		isSameLane = isSameLane && u.isFixedPlace(place, lanes, strip)
		isOtherStrip := u.stripOf[lanes] != nil && u.stripOf[lanes] != strip
		if !isSameLane || isOtherStrip || !slices.Contains(around[:depth], strip) || !u.fills(lanes, strip) {
			u.failed = true
			continue
		}
		u.stripOf[lanes] = strip
	}
}

// isFixedPlace reports whether the subscript of a loop's first lane is the same in every strip, which may be nil.
func (u *unjamming) isFixedPlace(place ir.Expr, lanes, strip *ir.Loop) bool {
	isOther := func(e ir.Expr) bool { return ir.VarOf(e) != nil && ir.VarOf(e) != strip.Index }
	if strip == nil || ir.Contains(place, isOther) || ir.Contains(lanes.Lo, isOther) {
		return false
	}
	return u.areIdentical(place, withValue(place, strip.Index, ir.Offset(ir.NewRef(strip.Index), 1)))
}

// stripAround returns the loop whose index is added to that of a loop over lanes, or starts it; or nil.
func (u *unjamming) stripAround(lanes *ir.Loop, around []*ir.Loop) *ir.Loop {
	for _, strip := range around {
		joins := func(e ir.Expr) bool {
			return ir.Mentions(e, strip.Index) && ir.Mentions(e, lanes.Index) && u.followsSum(e, strip, lanes)
		}
		if isStrip(strip) && (ir.Mentions(lanes.Lo, strip.Index) || ir.ContainsExpr(lanes.Body, joins)) {
			return strip
		}
	}
	return nil
}

// fills reports whether a short loop has a lane for each value that a strip steps over, and leaves no scalar behind.
func (u *unjamming) fills(lanes, strip *ir.Loop) bool {
	step, _ := ir.LiteralStep(lanes)
	if step != 1 || !ir.SameScalar(lanes.Index.Type, strip.Index.Type) {
		return false
	}
	width, isKnown := u.trace.Root.Constant(strip.Step)
	if !isKnown {
		width, _ = ir.IntValue(strip.Step)
	}
	if width < 2 || width > widestTile || !u.Facts.IsInvariant(strip.Step) ||
		!u.areIdentical(ir.Offset(build.Minus(lanes.Hi, lanes.Lo), 1), strip.Step) {
		return false
	}
	site := u.Scope.Site(lanes)
	outlives := func(v *ir.Var) bool {
		isPrivate := func(p deps.Private) bool { return p.Var == v && !p.CopyIn && p.Last == deps.Unused }
		return !slices.Contains(ir.LocalsOf(lanes.Body), v) && !slices.ContainsFunc(site.Analyze().Private, isPrivate)
	}
	return !site.LiveAfter(lanes.Index) && !slices.ContainsFunc(ir.AssignedVars(lanes.Body), outlives)
}

// withValue returns e with a value in place of a variable, or nil.
func withValue(e ir.Expr, v *ir.Var, value ir.Expr) ir.Expr {
	if e == nil {
		return nil
	}
	rewritten, ok := ir.RewriteExpr(e, func(x ir.Expr) ir.Expr {
		if ir.VarOf(x) == v {
			return value
		}
		return nil
	})
	if !ok {
		return nil
	}
	return rewritten
}

func (u *unjamming) areIdentical(x, y ir.Expr) bool {
	return x != nil && y != nil && u.trace.AreIdentical(x, y)
}

// followsSum reports whether an integer is the same in the next lane as in a strip that starts one later.
// lanes is nil outside the loops over them.
func (u *unjamming) followsSum(e ir.Expr, strip, lanes *ir.Loop) bool {
	if t := e.Type(); t.Kind != ir.Integer || t.Size > strip.Index.Type.Size || lanes == nil {
		return false
	}
	lane := ir.NewRef(lanes.Index)
	inLane := withValue(e, lanes.Index, build.Plus(lanes.Lo, lane))
	nextStrip := withValue(inLane, strip.Index, ir.Offset(ir.NewRef(strip.Index), 1))
	return u.areIdentical(nextStrip, withValue(inLane, lanes.Index, ir.Offset(lane, 1)))
}
