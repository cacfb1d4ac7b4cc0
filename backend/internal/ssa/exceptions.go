package ssa

import "slices"

// Exceptions says how much floating-point exceptions count in a function.
type Exceptions uint8

const (
	// Unheeded lets an operation run, and raise a flag, on a path that did not have it.
	Unheeded Exceptions = iota
	// Quiet code raises no flag that the source would not.
	Quiet
	// Watched exceptions may trap or be tested, so each must also be raised where the source raises it.
	Watched
)

// MayRaise reports whether a pure value may raise a floating-point exception.
func (v *Value) MayRaise() bool {
	if !v.IsPure() || v.Op == Select || v.Op == Reinterpret {
		return false
	}
	return v.Type.IsFloat() || slices.ContainsFunc(v.Args, func(arg *Value) bool { return arg.Type.IsFloat() })
}

// MustWait reports whether a pure value must not be computed ahead of the tests that guard it.
func (f *Func) MustWait(v *Value) bool {
	return v.MayTrap() || f.Exceptions >= Quiet && v.MayRaise()
}

// isWatched reports whether v has to run as it stands, even if its result is known.
func (f *Func) isWatched(v *Value) bool { return f.Exceptions == Watched && v.MayRaise() }
