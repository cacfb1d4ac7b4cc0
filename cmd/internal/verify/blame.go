package verify

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// suspect is a loop that was changed, or a parallel region of the input.
type suspect struct {
	routine *ir.Routine
	// One of loop and region is set.
	loop   *transform.LoopReport
	region *ir.OpenMP
	// inner lists the changed loops inside a loop.
	inner []*suspect
}

func (s *suspect) span() ir.Span {
	if s.region != nil {
		return s.region.Span
	}
	return s.loop.Stmt.At().Span
}

// suspects lists the outermost suspects of a variant that has all the input's regions.
func (v *variant) suspects() (all []*suspect) {
	for _, result := range v.results {
		if result == nil {
			continue
		}
		for _, r := range result.Routines {
			for _, region := range regionsOf(result.File, r.Routine) {
				all = append(all, &suspect{routine: r.Routine, region: region})
			}
			var loops []*suspect
			for _, loop := range r.Loops {
				isEdited := func(edit ir.Edit) bool { return edit.Old == loop.Stmt }
				if len(loop.Actions) > 0 || slices.ContainsFunc(r.Edits, isEdited) {
					loops = nested(loops, &suspect{routine: r.Routine, loop: loop})
				}
			}
			all = append(all, loops...)
		}
	}
	return all
}

// nested adds a loop to a list, or to the list of the last loop if it lies in that.
func nested(list []*suspect, loop *suspect) []*suspect {
	if len(list) == 0 || !list[len(list)-1].span().Overlaps(loop.span()) {
		return append(list, loop)
	}
	outer := list[len(list)-1]
	outer.inner = nested(outer.inner, loop)
	return list
}

const (
	// mostCulprits ends a search that would otherwise build the program twice for each loop.
	mostCulprits = 3
	// A race does not show in every run, so a program is trusted only after
	// this many runs, or as many as would take the original this long.
	mostRepeats  = 10
	enoughRepeat = 2 * time.Second
)

// search bisects a list of suspects.
type search struct {
	*session
	check check
	// Each of culprits is a list of suspects that fail together.
	culprits [][]*suspect
	err      error
}

// blame reports the loops that make a check fail.
func (s *session) blame(c check, found *failure) error {
	if !found.unbuilt {
		// A race that showed by chance may not show again, unless the threads are made to run last first.
		c.settings = slices.DeleteFunc(slices.Clone(c.settings), func(s setting) bool { return s != found.setting && !s.reversed })
	}
	b := &search{session: s, check: c}
	if b.fails(nil) {
		fmt.Fprintln(s.report, "No loop is at fault: it also fails with none changed.", b.otherCause())
	} else if suspects := c.variant.suspects(); b.err == nil && b.fails(suspects) {
		b.narrow(suspects)
	} else if b.err == nil {
		fmt.Fprintln(s.report, "No loop can be blamed: the failure did not come again. For a race, try --race.")
	}
	if b.err != nil {
		return b.err
	}
	for _, group := range b.culprits {
		if len(group) > mostCulprits {
			fmt.Fprintf(s.report, "No single loop is at fault: %d loops fail only together, or the failure comes and goes.\n"+
				"If their rounding errors add up, try --tolerance; for a race, try --race.\n", len(group))
			continue
		}
		for _, culprit := range group {
			io.WriteString(s.report, culprit.accusation(len(group) > 1, c.deciding.Roundoff))
		}
	}
	return nil
}

// narrow finds the culprits in a list that is known to fail.
func (b *search) narrow(list []*suspect) {
	if len(list) == 1 {
		if inner := list[0].inner; inner != nil && b.fails(inner) {
			b.narrow(inner)
		} else {
			b.culprits = append(b.culprits, list)
		}
		return
	}
	before := len(b.culprits)
	for half := range slices.Chunk(list, max((len(list)+1)/2, 1)) {
		if len(b.culprits) < mostCulprits && b.fails(half) {
			b.narrow(half)
		}
	}
	if len(b.culprits) == before {
		b.culprits = append(b.culprits, b.needed(list))
	}
}

// needed drops from a list that fails the parts that it fails without.
func (b *search) needed(list []*suspect) []*suspect {
	for size := len(list) / 4; size > 0; size /= 2 {
		before := len(list)
		for start := 0; start < len(list); {
			if rest := slices.Concat(list[:start], list[min(start+size, len(list)):]); b.fails(rest) {
				list = rest
			} else {
				start += size
			}
		}
		if len(list) == before {
			break
		}
	}
	return list
}

// fails reports whether the check fails when only some suspects are parallel.
func (b *search) fails(list []*suspect) bool {
	return b.shows(b.only(list))
}

// shows reports whether a variant, which is nil after an error, fails the check.
func (b *search) shows(v *variant) bool {
	if b.err != nil {
		return false
	}
	found, err := b.try(b.check, v, b.repeats())
	b.err = err
	return found != nil
}

func (s *session) repeats() int { return min(1+int(enoughRepeat/(s.reference.elapsed+1)), mostRepeats) }

// otherCause says why a check fails with no loop changed.
func (b *search) otherCause() string {
	if b.check.profile == sanitized && b.shows(b.original()) {
		return "So does the original, under ThreadSanitizer."
	}
	if repaired := b.only(nil); repaired != nil {
		repaired.serial = true
		if b.shows(repaired) {
			return "It fails without -fopenmp too, so the cause is\n" +
				"a change outside the loops, which --diff shows, or a variable that the program uses before it is set."
		}
	}
	return "It passes without -fopenmp, so the cause is that flag:\n" +
		"it puts local arrays on the stack, defines _OPENMP, and obeys directives in macros and included files.\n" +
		"If your own build has -fopenmp, give it to verify too."
}

// only returns the variant in which only some suspects are parallel.
func (b *search) only(list []*suspect) *variant {
	if b.err != nil {
		return nil
	}
	deciding := b.check.deciding
	deciding.Selection.Only = nil
	var regions []*ir.OpenMP
	for _, s := range list {
		if at := s.span(); s.region != nil {
			regions = append(regions, s.region)
		} else {
			deciding.Selection.Only = append(deciding.Selection.Only, transform.Selector{Path: at.Source.Path, Routine: s.routine.Name, First: at.Line(), Last: at.Line()})
		}
	}
	if deciding.Selection.Only == nil {
		deciding.Selection = noLoops
	}
	v, err := b.restructure(deciding, regions)
	b.err = err
	return v
}

// accusation names a culprit, and what it rests on.
func (s *suspect) accusation(withOthers bool, roundoff int) string {
	at, fault := s.span(), "is at fault"
	if withOthers {
		fault += ", together with another"
	}
	if s.region != nil {
		return emit.Diagnostic(&ir.Diagnostic{Span: at, Message: fmt.Sprintf("this directive in %s %s", s.routine.Name, fault)})
	}
	name := "the loop"
	if s.loop.Index != nil {
		name += " over " + s.loop.Index.Name
	}
	message := fmt.Sprintf("%s in %s %s (%s)", name, s.routine.Name, fault, strings.Join(s.loop.Actions, ", "))
	text := emit.Diagnostic(&ir.Diagnostic{Span: at, Message: message})
	note := func(at ir.Span, format string, args ...any) {
		text += fmt.Sprintf("%s:%d: note: %s\n", at.Source.Path, at.Line(), fmt.Sprintf(format, args...))
	}
	for _, hint := range s.routine.Hints {
		if hint.Span.Source != nil && slices.Contains(s.routine.HintsOn(s.loop.Stmt, hint.Kind), hint) {
			note(hint.Span, "it trusts %s", hint.Text)
		}
	}
	if s.loop.Reordered && roundoff > 0 {
		note(at, "its floating-point operations are reordered; --roundoff=0 forbids that, and --tolerance allows for more of it")
	}
	note(at, "--skip=%s:%d leaves it as it is", at.Source.Path, at.Line())
	return text
}
