package transform_test

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/transform"
)

func TestReasonsNameWhatIsNotModelled(t *testing.T) {
	for _, c := range []struct{ use, statement, message, hint string }{
		{"USE AWAY, ONLY: FAR", "X = 2*FAR", "FAR, which comes from the unseen module away", "module away"},
		{"USE AWAY; INTEGER I; REAL X", "X = SQRT(X)", "SQRT, which may come from the unseen module away", "module away"},
		{"REAL, SAVE :: C[*]", "X = C[I]", "another image's coarray", "plain assignments"},
	} {
		file := fortran(t, "END; SUBROUTINE OTHER; "+c.use+"; DO I = 1, 9; "+c.statement+"; END DO")
		reason := transform.Restructure(file, eager()).Routines[1].Loops[0].Reasons[0]
		if !strings.Contains(reason.Message.Format, c.message) || !strings.Contains(reason.Hint.Format, c.hint) {
			t.Errorf("%s: got %q and %q", c.statement, reason.Message.Format, reason.Hint.Format)
		}
	}
}
