package transform

import (
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform/internal/clone"
	"github.com/restructure/restructure/transform/internal/stack"
	"github.com/restructure/restructure/transform/internal/version"
	"github.com/restructure/restructure/transform/tuning"
)

// Options steer the decisions. Start from [DefaultOptions].
type Options struct {
	// Roundoff is 0 to keep every bit, 2 to allow reordered floating-point
	// reductions, and 3 to allow any algebraic identity.
	Roundoff int
	// MinWork is the least work, in operations, that is worth threads. At 0 the
	// cost model is off and every fast path is taken.
	MinWork int64
	// Machine names the processor to tune for; see [IsMachine]. The default is the host.
	Machine string
	// Reproducible makes reductions give the same bits at every thread count.
	Reproducible bool
	// NoParallel forbids threads.
	NoParallel bool
	// AssumeAliasing allows that dummy arguments overlap.
	AssumeAliasing bool
	// AssumeNoAliasing takes Fortran's word that they do not, and leaves out the tests.
	AssumeNoAliasing bool
	// Library says that the routines have other callers than any main program among the files.
	Library bool
	// Interposable says that a program may replace the exported routines, as it may those of a shared library.
	Interposable bool
	// Sealed lists routines out of sight that are known to name no routine or storage of the files.
	Sealed []string
	// Optimized says that the output is sure to be compiled with optimization, if it has threads and needs that.
	Optimized bool
	// SkipReports leaves Loops empty, and saves analysing the loops that only a report needs.
	SkipReports bool
	// Disable names passes to leave out; see [PassNames].
	Disable []string
	// Selection says which loops may be changed.
	Selection Selection
	// Plan, unless it is nil, chooses among the safe versions of the hot loops, and leaves the others as they are.
	Plan *tuning.Plan
	// Graphs adds each loop's dependence graph to its report.
	Graphs bool
	// Trace, if set, receives each rewrite that a pass proposes.
	Trace func(pass string, r *ir.Routine, proposal []ir.Stmt)
}

// DefaultOptions returns the options of a run with no flags.
func DefaultOptions() Options { return Options{Roundoff: 2, MinWork: 60000} }

// Result holds the decisions about one file.
type Result struct {
	File *ir.File
	// Routines follows the order of File.Routines.
	Routines []*RoutineResult
	// Borrowed holds clones of routines of other files, which go at the end of this one.
	Borrowed []*Result
	// Kernels are the new routines that edits call.
	Kernels []*Kernel
	// Relies lists the routines of other files that the decisions rest on; see [Stale].
	Relies []Definition
	// Diagnostics are about what may go wrong in the output. After an error it must not be used.
	Diagnostics []*ir.Diagnostic
	// Unmended lists those of the Diagnostics that warn of a repair which could not be made.
	Unmended []*ir.Diagnostic
	// Tuning is the plan that was followed, or nil. Mismatches lists the Diagnostics about what no longer fits it.
	Tuning     *tuning.Plan
	Mismatches []*ir.Diagnostic
}

// RoutineResult holds the decisions about one routine.
type RoutineResult struct {
	Routine *ir.Routine
	// Edits are in source order and do not overlap.
	Edits []ir.Edit
	// Repairs keep -fopenmp from moving big arrays to the stack.
	Repairs Repairs
	// choices describe what was done to each loop; see [Result.Plan].
	choices []string
	// Clones are copies of this routine that other routines' edits call.
	Clones []*Clone
	// Loops lists every loop of the input, outer before inner.
	Loops []*LoopReport
}

type (
	// Verdict is what is safe for a loop, after any enabling transformation.
	Verdict = version.Verdict
	// Phrase is prose about the program, with expressions that the writer spells in the source's language.
	Phrase = version.Phrase
	// Clone is a copy of a routine that takes some global storage as arguments.
	Clone = clone.Routine
	// Repairs are the changes that keep a Fortran routine working under -fopenmp.
	Repairs = stack.Repairs
	// Lock makes the calls of a routine take turns.
	Lock = stack.Lock
	// Unsizing is a statement whose array temporaries must not be of constant size.
	Unsizing = stack.Unsizing
)

// Zero starts the name of the variable that an [Unsizing] adds to bounds.
const Zero = stack.Zero

// The verdicts, from the worst.
const (
	Serial = version.Serial
	// Partial loops have a part that is parallel once distributed.
	Partial = version.Partial
	// Conditional loops are parallel when a run-time test passes.
	Conditional = version.Conditional
	Parallel    = version.Parallel
)

// LoopReport explains the decision about one loop of the input.
type LoopReport struct {
	Stmt ir.Stmt
	// Index is nil for a loop that counts nothing.
	Index *ir.Var
	// Depth is 1 for an outermost loop.
	Depth   int
	Verdict Verdict
	// Condition is the run-time test of a Conditional loop.
	Condition Phrase
	// Actions names what was done: "threads", "simd", and enabling passes.
	Actions []string
	// Guard is the whole test in front of the new code, size included, or nil.
	Guard ir.Expr
	// Private and Reduced list the variables that each thread has a copy of.
	Private, Reduced []*ir.Var
	// Reordered is set if floating-point operations run in another order.
	Reordered bool
	// Reasons is never empty: it says what holds the loop back, why nothing was
	// done, or why what was done is safe.
	Reasons []Reason
	// Measured is the plan's entry for the loop. It is nil without a plan, and for a cold loop.
	Measured *tuning.Loop
	// Header is set for a loop of the plan, unless nothing can be put before it.
	Header *Header
	Evidence
}

// Reason is one remark about a loop.
type Reason struct {
	Message Phrase
	// Variable is the name of the variable at fault, if there is one.
	Variable string
	Lines    []int
	// Hint says what would unblock the loop.
	Hint Phrase
	// Distance counts the iterations that a dependence spans; 0 if it varies.
	Distance int64
	// Direction is a dependence's direction vector from this loop inwards: "(<,>)".
	Direction string
	// References are the two ends of a dependence, the earlier first.
	References []Reference

	kind ReasonKind
}
