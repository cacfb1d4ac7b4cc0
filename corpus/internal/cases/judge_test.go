package cases

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

const sample = `/* Adds squares. */
double total(int n)
{
    double s = 0;
/* expect: EXPECTED */
    for (int i = 0; i < n; i++) s += i * i;
    return s;
}
/* --- driver --- */
#include <stdio.h>
double total(int);
int main(void) { printf("%.1f\n", total(100)); }
`

// directive is a sed program that puts a directive on the sample's loop, once.
func directive(clauses string) string {
	return `s/^    for/#pragma omp parallel for ` + clauses + `\n  for/`
}

func TestJudgeFindsEachFault(t *testing.T) {
	const report = `[{"line": 6, "verdict": "conditional", "actions": ["threads"]}]`
	right := directive("reduction(+:s)")
	for _, c := range []struct{ name, expect, sed, fault string }{
		{"right", "exactly conditional by threads", right, ""},
		{"better verdict", "partial", right, ""},
		{"too good a verdict", "exactly partial", right, "is conditional, not partial"},
		{"worse verdict", "parallel", right, "is conditional, not parallel"},
		{"missing action", "partial by threads, simd", right, "but not simd"},
		{"idle threads", "partial", directive("reduction(+:s) if(n < 0)"), "basic blocks ran on threads"},
		{"race", "serial", directive(""), "data race"},
		{"wrong answer", "serial", "s/i = 0/i = 2/", "printed 328349.0, not 328350.0"},
		{"lost comment", "serial", "1d", "lost the comment"},
		{"new warning", "serial", "s/s = 0;/s = 0, idle;/", "new warning"},
		{"no fixed point", "serial", "s/return/ return/", "changes it again"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := harness.Dir(t.TempDir())
			product, err := harness.StandIn(dir, c.sed, report)
			if err != nil {
				t.Fatal(err)
			}
			parsed, err := Parse(".c", strings.Replace(sample, "EXPECTED", c.expect, 1))
			if err != nil {
				t.Fatal(err)
			}
			err = parsed.Judge(product, dir)
			if (err == nil) != (c.fault == "") || err != nil && !strings.Contains(err.Error(), c.fault) {
				t.Errorf("got %v, want %q", err, c.fault)
			}
		})
	}
}

func TestParseRejectsMalformedCases(t *testing.T) {
	for _, text := range []string{sample, "      END\n"} {
		if _, err := Parse(".c", text); err == nil {
			t.Errorf("accepted %q", text)
		}
	}
}
