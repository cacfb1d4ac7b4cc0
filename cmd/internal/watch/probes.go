package watch

import (
	"fmt"

	"github.com/restructure/restructure/parse/ir"
)

// This file names the probes, which are calls of routines that runtime.go defines. Each has a routine of its own, so
// that Fortran needs no declarations and no interfaces for them.

// The probes of a loop.
const (
	enter   = "enter"
	iterate = "iterate"
	leave   = "leave"
)

// naming returns the probe that gives the address of a loop's variable k.
func naming(k int) string { return fmt.Sprint("name", k) }

func (l *subject) probe(what string) string { return fmt.Sprintf("rswatch%d%s", l.number, what) }

func moveProbe(n int) string { return fmt.Sprint("rswatchmove", n) }

// whyNoProbes says why a loop cannot have probes, if that is so.
func whyNoProbes(file *ir.File, r *ir.Routine, loop ir.Stmt) string {
	switch {
	case !ir.IsLoop(loop):
		return "it is an array statement"
	case len(repeated(loop)) == 0:
		return "its body is empty"
	case loop.At().Span.Source != file.Source:
		return "it is in an included file"
	case loop.At().Pinned:
		return "it is in a macro, or under a pragma"
	case isJumpedInto(r, loop):
		return "a jump goes into it"
	case file.Language == ir.C:
		return whyNoProbesInC(loop)
	}
	return whyNoProbesInFortran(file, r, loop)
}

// isJumpedInto allows the jumps that start a loop made of jumps, and those that end an iteration of a loop around it
// at their common last statement.
func isJumpedInto(r *ir.Routine, loop ir.Stmt) bool {
	jumps, own := ir.CountJumps(r.Body), ir.CountJumps(repeated(loop))
	switch loop := loop.(type) {
	case *ir.Cycle:
		jumps[loop.Head] = own[loop.Head]
	case *ir.Loop:
		jumps[loop.Terminal] = own[loop.Terminal]
	}
	return !ir.IsSealed(repeated(loop), jumps)
}

// withProbes returns the text of a file with its probes, or nil if it needs none.
func (s *session) withProbes(file *ir.File) []byte {
	var loops []*subject
	for _, loop := range s.subjects {
		if loop.File == file {
			loops = append(loops, loop)
		}
	}
	switch {
	case file == nil:
		return nil
	case file.Language == ir.C:
		return withInlineDefinitions(file, withProbesInC(file, loops))
	}
	return s.withProbesInFortran(file, loops)
}
