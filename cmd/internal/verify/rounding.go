package verify

import (
	"fmt"
	"slices"

	"github.com/restructure/restructure/transform"
)

// explainRounding says so if a check's outputs differ only because floating-point operations are reordered. It finds
// out by running the same build with them in order.
func (s *session) explainRounding(c check, found *failure) error {
	if c.profile != compared || found.unbuilt || found.crash != "" || c.deciding.Roundoff == 0 {
		return nil
	}
	c.deciding.Roundoff = 0
	inOrder, err := s.restructure(c.deciding, s.regions())
	if err != nil || inOrder.SameTexts(c.variant) {
		return err
	}
	if failed, err := s.try(c, inOrder, 1); failed != nil || err != nil {
		return err
	}
	// An assertion on a loop with a sum takes effect only once the sum may be reordered.
	doubt := ""
	if slices.ContainsFunc(c.variant.results, hasHints) {
		doubt = ", unless an assertion in the source is false"
	}
	fmt.Fprintf(s.report,
		"The difference is rounding alone%s: with --roundoff=0 this build agrees with the original.\n", doubt)
	return nil
}

// hasHints reports whether a file, whose result may be nil, has directives that the analysis takes on trust.
func hasHints(result *transform.Result) bool {
	return result != nil &&
		slices.ContainsFunc(result.Routines, func(r *transform.RoutineResult) bool { return len(r.Routine.Hints) > 0 })
}
