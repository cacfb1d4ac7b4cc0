package c

import (
	"fmt"
	"strings"

	"github.com/restructure/restructure/emit/internal/splice"
	"github.com/restructure/restructure/parse/ir"
)

// This file spells the function and the macro that a file's guards share. Each is defined once, above its first user.

// helpers notes those that new code has called.
type helpers struct {
	apart, threads helper
}

type helper struct {
	name string
	// user is the first routine that calls it.
	user *unit
}

// nameFor returns the helper's name, which no routine of the file has for anything else.
func (h *helper) nameFor(u *unit, hint string) string {
	if h.user == nil {
		h.name = u.fileNamer().Fresh(hint)
	}
	if h.user == nil || u.routine.Span.Start < h.user.routine.Span.Start {
		h.user = u
	}
	return h.name
}

func (u *unit) fileNamer() *splice.Namer {
	words := map[string]bool{}
	for _, word := range splice.Words(u.page.text) {
		words[word] = true
	}
	return splice.NewNamer(func(name string) bool { return words[name] || u.file.Reserved[name] || u.clones[name] })
}

// countThreads spells the number of threads that a parallel region would get.
func (h *helpers) countThreads(u *unit) string { return h.threads.nameFor(u, "max_threads") + "()" }

// call spells an intrinsic that only guards have, if e is one.
func (h *helpers) call(u *unit, e *ir.Intrinsic) (term splice.Term, ok bool) {
	switch e.Name {
	case "has_team":
		return splice.Term{Text: h.countThreads(u) + " > 1", Level: ordering}, true
	case "apart":
		var ranges []string
		for i := 2; i < len(e.Args); i += 2 {
			ranges = append(ranges, "{"+u.values(e.Args[i:i+2])+"}")
		}
		table := "(const void *[][2]){" + strings.Join(ranges, ", ") + "}"
		if u.file.Standard < 1999 {
			table = "__extension__ " + table
		}
		name := h.apart.nameFor(u, "ranges_apart")
		return atom(fmt.Sprintf("%s(%s, %d, %s)", name, u.expr(e.Args[0]), len(ranges), table)), true
	}
	return term, false
}

// endsPart reports whether a line of a guard may end with some text.
func endsPart(text string) bool {
	return strings.HasSuffix(text, "&&") || strings.HasSuffix(text, "||") || strings.HasSuffix(text, "},")
}

// In these texts a tab is one level of indentation, and a word after a dollar sign is a name that must be free.
const (
	threadsText = `#ifdef _OPENMP
extern int omp_get_max_threads(void);
#define NAME() omp_get_max_threads()
#else
#define NAME() 1
#endif
`
	apartText = `/* MARKER whether the first ranges, which are written, overlap no others */
static int NAME(int $n_written, int $n_ranges, const void *$ranges[][2])
{
	int $ri, $rj;
	/* MARKER continued */
	for ($ri = 0; $ri < $n_written; $ri++)
		for ($rj = $ri + 1; $rj < $n_ranges; $rj++)
			if ((unsigned long)$ranges[$ri][0] < (unsigned long)$ranges[$rj][1] &&
					(unsigned long)$ranges[$rj][0] < (unsigned long)$ranges[$ri][1])
				return 0;
	return 1;
}
`
)

// patches returns the definitions of the helpers that have been called.
func (h *helpers) patches() (patches []splice.Patch) {
	if h.threads.user != nil {
		patches = append(patches, h.threads.define(threadsText))
	}
	if u := h.apart.user; u != nil {
		text := apartText
		if len(u.file.Conditionals) > 0 { // another build may leave out all of its calls
			text = strings.Replace(text, "static", "static __attribute__((unused))", 1)
		}
		patches = append(patches, h.apart.define(text))
	}
	return patches
}

func (h *helper) define(text string) splice.Patch {
	u := h.user
	namer := splice.NewNamer(func(name string) bool { return u.file.Reserved[name] })
	changes := []string{"NAME", h.name, "MARKER", ir.Marker, "\t", u.margin(u.step), "\n", u.eol}
	for _, local := range []string{"n_written", "n_ranges", "ranges", "ri", "rj"} {
		changes = append(changes, "$"+local, namer.Fresh(local))
	}
	at, lead := u.aboveRoutine(), ""
	if !u.page.startsLine(at) {
		lead = u.eol
	}
	return splice.Patch{Start: at, End: at, Text: lead + strings.NewReplacer(changes...).Replace(text+"\n")}
}

// aboveRoutine returns a place above the routine, its comments and its pragmas, that no #if leaves out.
func (u *unit) aboveRoutine() int {
	at := u.aboveHeading(u.routine)
	for _, group := range u.file.Conditionals {
		if group.Span.Overlaps(u.routine.Span) {
			at = min(at, group.Span.Start)
		}
	}
	for {
		at = u.aboveComments(at)
		_, between := u.page.preceding(at)
		if len(between) == 0 {
			return at
		}
		last := between[len(between)-1]
		words := splice.Words(u.page.text[last.start:last.end])
		if last.kind != directive || len(words) == 0 || words[0] != "pragma" {
			return at
		}
		at = last.start
	}
}
