package fuse

import (
	"slices"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/parse/ir/build"
)

// This file computes a value again where it is read, as Halide inlines a stage (Ragan-Kelley et al., "Halide: a
// language and compiler for optimizing parallelism, locality, and recomputation in image processing pipelines", 2013).
// A stage that only fills work arrays is then gone.
//
//	DO I = 1, N
//	   W(I) = A(I)**2                  DO I = 2, N
//	DO I = 2, N                 =>        W1 = A(I)**2
//	   B(I) = W(I) - W(I-1)               W2 = A(I-1)**2
//	                                      B(I) = W1 - W2

// appetite says what is worth computing again.
type appetite uint8

const (
	// alsoInPlace is cheapOnly, and hopes that a copy can read an element just before its reader overwrites it.
	alsoInPlace appetite = iota
	// cheapOnly removes a stage whose copies cost about what its stores and loads would, even in the cache.
	cheapOnly
	// alsoShifted is the last try. It allows dearer copies, and copies of a stage that must still run, wherever a
	// row is read that another thread would store. That pays only for arrays which do not fit the cache.
	alsoShifted
)

// extraOperations is the most, by appetite, that the copies of one stage may add to an iteration.
var extraOperations = [...]float64{alsoInPlace: 14, cheapOnly: 14, alsoShifted: 48}

// source is the stage that stores what a read loads, and the iteration in which it does.
type source struct {
	stage   *stage
	indexes []ir.Expr
	// isShifted is set if that is in another row than the reader's.
	isShifted bool
}

// instance is a copy of a stage's body for one iteration, with a scalar for each storage that is wanted of it.
type instance struct {
	indexes []ir.Expr
	results map[int]*ir.Var
}

type recomputer struct {
	*fusion
	appetite appetite
	sources  map[*deps.Touch]source
	// portable stages may be copied into later ones, and removed ones need not run where they stand.
	portable, removed map[*stage]bool
	// barred stages have turned out too dear.
	barred map[*stage]bool
}

// recompute rewrites the stages. It reports false if that has gone wrong, or if the last try has nothing new to offer.
func (f *fusion) recompute(appetite appetite) bool {
	r := &recomputer{fusion: f, appetite: appetite, barred: map[*stage]bool{}}
	r.findSources()
	var bodies map[*stage][]ir.Stmt
	var extra map[*stage]float64
	for {
		r.choose()
		var ok bool
		if bodies, extra, ok = r.expandAll(); !ok {
			continue
		}
		// The last offender first, since its copies multiply those of the stages before it.
		offender := lastOf(f.stages, func(s *stage) bool { return extra[s] > extraOperations[appetite] })
		if offender == nil {
			break
		}
		r.barred[offender] = true
	}

	isDear := func(s *stage) bool { return extra[s] > extraOperations[cheapOnly] || extra[s] > 0 && !r.removed[s] }
	if appetite == alsoShifted && !slices.ContainsFunc(f.stages, isDear) {
		return false
	}
	if appetite == alsoShifted {
		f.requireLarge()
	}
	if len(extra) == 0 {
		return true
	}
	for _, s := range f.stages {
		if _, isCopied := extra[s]; isCopied {
			f.Recomputed = ir.AppendNew(f.Recomputed, writtenBy(s)...)
		}
		if r.removed[s] {
			f.absorbed = append(f.absorbed, s)
		} else {
			s.body = bodies[s]
		}
	}
	f.stages = slices.DeleteFunc(f.stages, func(s *stage) bool { return r.removed[s] })
	for _, s := range f.stages {
		s.locals = nil
		if block, ok := ir.Only[*ir.Block](s.body); ok {
			s.body, s.locals = block.Body, block.Locals
		}
	}
	// An input that is overwritten by another iteration, or by a later stage, now shows as a dependence.
	return f.survey() && all(f.stages, func(s *stage) bool { return s.independentLevels(f.facts) == len(s.levels) })
}

func lastOf(stages []*stage, test func(*stage) bool) *stage {
	for _, s := range slices.Backward(stages) {
		if test(s) {
			return s
		}
	}
	return nil
}

func writtenBy(s *stage) (arrays []*ir.Var) {
	for _, touch := range s.touches {
		if touch.Write && touch.Var != nil {
			arrays = ir.AppendNew(arrays, touch.Var)
		}
	}
	return arrays
}

// findSources notes each read whose value one iteration of an elementwise stage is sure to have stored last.
func (r *recomputer) findSources() {
	r.sources = map[*deps.Touch]source{}
	elementwise := map[*stage]bool{}
	for i, reader := range r.stages {
		elementwise[reader] = r.isElementwise(reader)
		for _, read := range reader.touches {
			if read.Write || read.Scalar || reader.writes(read.Storage) {
				continue
			}
			producer := lastOf(r.stages[:i], func(s *stage) bool { return r.mayStore(s, read) })
			if !elementwise[producer] {
				continue
			}
			write := producer.touches[slices.IndexFunc(producer.touches, func(t *deps.Touch) bool {
				return t.Write && t.Storage == read.Storage
			})]
			at := r.facts.Locate(read, write)
			if at == nil || !at.IsRun(len(reader.levels)) || !reader.canCompute(r.facts, at.Indexes) {
				continue
			}
			found := source{stage: producer}
			for _, level := range producer.levels {
				found.indexes = append(found.indexes, at.Indexes[slices.Index(write.Loops, level)])
			}
			found.isShifted = len(read.Loops) == 0 || !at.Offset(0, read.Loops[0]).Is(0)
			r.sources[read] = found
		}
	}
}

func (f *fusion) mayStore(s *stage, read *deps.Touch) bool {
	return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool { return t.Write && f.facts.MayMeet(t, read) })
}

// canCompute reports whether some values are known at the top of the stage's body.
func (s *stage) canCompute(facts *deps.Sequence, values []ir.Expr) bool {
	isUnknown := func(e ir.Expr) bool {
		v := ir.VarOf(e)
		return v != nil && v.Type.IsScalar() && !slices.Contains(s.indexes(), v) && !facts.Whole.IsInvariant(e)
	}
	return !slices.ContainsFunc(values, func(e ir.Expr) bool { return ir.Contains(e, isUnknown) })
}

// isElementwise reports whether each iteration of a stage defines one element of each array that the stage writes,
// whatever was there before, and uses no other.
func (r *recomputer) isElementwise(s *stage) bool {
	if !r.isMain(s) || s.keepsOrder() || len(ir.CountJumps(s.body)) > 0 {
		return false
	}
	first := map[int]*deps.Touch{}
	for _, touch := range s.touches {
		if !s.writes(touch.Storage) {
			continue
		}
		if first[touch.Storage] == nil {
			first[touch.Storage] = touch
		}
		write := first[touch.Storage]
		isLevel := func(loop *ir.Loop) bool { return slices.Contains(s.levels, loop) }
		if !write.Write || !touch.Expr.Type().IsScalar() || !ir.SameScalar(touch.Expr.Type(), write.Expr.Type()) ||
			len(write.Loops) != len(s.levels) || !all(write.Loops, isLevel) {
			return false
		}
		at := r.facts.Locate(touch, write)
		isOwn := func(index ir.Expr, loop *ir.Loop) bool { return ir.VarOf(unconverted(index)) == loop.Index }
		if at == nil || !slices.EqualFunc(at.Indexes, write.Loops, isOwn) {
			return false
		}
	}
	for storage := range first {
		if defined, early := s.defines(s.body, storage); !defined || early {
			return false
		}
	}
	return len(first) > 0
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// defines reports whether list is sure to store into some storage, and whether it may read that first.
func (s *stage) defines(list []ir.Stmt, storage int) (defined, early bool) {
	is := func(write bool) func(ir.Expr) bool {
		return func(e ir.Expr) bool {
			return slices.ContainsFunc(s.touches, func(t *deps.Touch) bool {
				return t.Expr == e && t.Storage == storage && t.Write == write
			})
		}
	}
	for _, stmt := range list {
		if choice, ok := stmt.(*ir.If); ok {
			inThen, earlyInThen := s.defines(choice.Then, storage)
			inElse, earlyInElse := s.defines(choice.Else, storage)
			defined, early = inThen && inElse, earlyInThen || earlyInElse || ir.Contains(choice.Cond, is(false))
		} else if block, ok := stmt.(*ir.Block); ok {
			defined, early = s.defines(block.Body, storage)
		} else {
			assignment, ok := stmt.(*ir.Assign)
			defined, early = ok && is(true)(assignment.Target), ir.ContainsExpr([]ir.Stmt{stmt}, is(false))
		}
		if defined || early {
			break
		}
	}
	return defined, early
}

// choose decides which stages are portable, and which of those are removed.
func (r *recomputer) choose() {
	r.portable, r.removed = map[*stage]bool{}, map[*stage]bool{}
	lastReader := 0
	for read := range r.sources {
		lastReader = max(lastReader, read.Part)
	}
	for i, s := range r.stages {
		later := r.stages[i+1:]
		isStable := func(read *deps.Touch) bool {
			if read.Write || s.writes(read.Storage) || r.isForwarded(read, true) {
				return true
			}
			overwriter := slices.IndexFunc(later, func(other *stage) bool { return r.mayStore(other, read) })
			isHopeful := r.appetite == alsoInPlace && overwriter >= 0 && i+1+overwriter >= lastReader
			r.hasHoped = r.hasHoped || isHopeful
			return overwriter < 0 || isHopeful
		}
		isSource, isAlwaysSource := false, true
		for _, reader := range later {
			for write, read := range conflicts(r.facts, s, reader) {
				from, known := r.sources[read]
				isSource = isSource || from.stage == s
				isAlwaysSource = isAlwaysSource && (known || read.Write || !write.Write)
			}
		}
		r.portable[s] = isSource && !r.barred[s] && all(s.touches, isStable)
		r.removed[s] = r.portable[s] && isAlwaysSource &&
			all(s.touches, func(t *deps.Touch) bool { return !t.Write || r.isWork(t) })
	}
}

// isForwarded reports whether a read takes its value from a copy of its source.
func (r *recomputer) isForwarded(read *deps.Touch, inCopy bool) bool {
	from := r.sources[read]
	return r.removed[from.stage] || r.appetite == alsoShifted && r.portable[from.stage] && (inCopy || from.isShifted)
}

// expandAll returns the new body of each stage that stays, and the operations that each stage's copies add.
// If some text cannot be rewritten, it bars a stage and fails.
func (r *recomputer) expandAll() (bodies map[*stage][]ir.Stmt, extra map[*stage]float64, ok bool) {
	bodies, extra = map[*stage][]ir.Stmt{}, map[*stage]float64{}
	for _, s := range r.stages {
		if r.removed[s] {
			extra[s] = -r.operations(s.body)
		}
	}
	for i, s := range r.stages {
		if r.removed[s] {
			continue
		}
		x := &expansion{recomputer: r, instances: map[*stage][]*instance{}}
		body := declaring(s.locals, x.rewrite(s, s.body, nil))
		for _, producer := range slices.Backward(r.stages[:i]) {
			for _, wanted := range slices.Backward(x.instances[producer]) {
				copied := x.instantiate(producer, wanted)
				body = slices.Concat(copied, body)
				if r.isMain(s) {
					extra[producer] += r.operations(copied)
				}
			}
			if extra[producer] > extraOperations[r.appetite] {
				return nil, map[*stage]float64{producer: extra[producer]}, true
			}
		}
		if x.culprit != nil {
			r.barred[x.culprit] = true
			return nil, nil, false
		}
		bodies[s] = declaring(x.scalars, body)
	}
	return bodies, extra, true
}

// expansion gathers the copies that one stage needs.
type expansion struct {
	*recomputer
	instances map[*stage][]*instance
	scalars   []*ir.Var
	// culprit is a stage without whose copies the text might have been written.
	culprit *stage
}

// rewrite replaces the forwarded reads in some statements of a stage. For a copy, it also puts in the iteration, and
// stores into scalars.
func (x *expansion) rewrite(s *stage, list []ir.Stmt, copied *instance) []ir.Stmt {
	substitute := func(ir.Expr) ir.Expr { return nil }
	blamed := s
	if copied != nil {
		substitute = substitution(s.indexes(), copied.indexes)
	}
	changed := copied != nil
	list, ok := ir.Rewrite(list, func(e ir.Expr) ir.Expr {
		i := slices.IndexFunc(s.touches, func(t *deps.Touch) bool { return t.Expr == e })
		switch {
		case i >= 0 && copied != nil && s.writes(s.touches[i].Storage):
			return ir.NewRef(x.result(copied, s.touches[i]))
		case i >= 0 && x.isForwarded(s.touches[i], copied != nil):
			from := x.sources[s.touches[i]]
			if copied == nil {
				blamed = from.stage
			}
			changed = true
			return ir.NewRef(x.result(x.instanceAt(from, substitute), s.touches[i]))
		}
		return substitute(e)
	})
	if !ok && changed {
		x.culprit = blamed
	}
	if changed && copied == nil {
		return s.withoutUnused(list)
	}
	return list
}

func (x *expansion) instanceAt(from source, substitute func(ir.Expr) ir.Expr) *instance {
	var indexes []ir.Expr
	for _, index := range from.indexes {
		index, _ = ir.RewriteExpr(index, substitute)
		indexes = append(indexes, index)
	}
	for _, known := range x.instances[from.stage] {
		if slices.EqualFunc(known.indexes, indexes, ir.Same) {
			return known
		}
	}
	wanted := &instance{indexes: indexes, results: map[int]*ir.Var{}}
	x.instances[from.stage] = append(x.instances[from.stage], wanted)
	return wanted
}

func (x *expansion) result(of *instance, touch *deps.Touch) *ir.Var {
	if of.results[touch.Storage] == nil {
		of.results[touch.Storage] = ir.NewTemporary(ir.FirstName(touch.Expr), touch.Expr.Type().Unqualified())
		x.scalars = append(x.scalars, of.results[touch.Storage])
	}
	return of.results[touch.Storage]
}

// instantiate returns the statements that compute what is wanted of one iteration.
func (x *expansion) instantiate(s *stage, wanted *instance) []ir.Stmt {
	isUnwanted := func(stmt ir.Stmt) bool {
		assignment, ok := stmt.(*ir.Assign)
		i := slices.IndexFunc(s.touches, func(t *deps.Touch) bool { return ok && t.Expr == assignment.Target })
		isRead := func(t *deps.Touch) bool { return !t.Write && t.Storage == s.touches[i].Storage }
		return i >= 0 && wanted.results[s.touches[i].Storage] == nil && !slices.ContainsFunc(s.touches, isRead)
	}
	needed := s.withoutUnused(without(s.body, isUnwanted))
	return declaring(s.locals, s.withoutUnused(x.rewrite(s, needed, wanted)))
}

// requireLarge adds the test that the first main stage sweeps more memory than the caches hold.
func (f *fusion) requireLarge() {
	if f.Eager {
		return
	}
	s := f.stages[slices.IndexFunc(f.stages, f.isMain)]
	var count ir.Expr
	for _, level := range s.levels {
		count = product(count, ir.NewConvert(build.TripCount(level), ir.Float64))
	}
	f.require(build.Compare(ir.Ge, count, largeArray*f.Machine.L2/8))
	f.MayFailWhenLarge = true
}

// largeArray is the size, in second-level caches, from which an array is taken to stream from memory.
const largeArray = 8

func product(x, y ir.Expr) ir.Expr {
	if x == nil {
		return y
	}
	return build.Times(x, y)
}
