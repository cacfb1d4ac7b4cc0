package corpus

import (
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// sums has a short sum, one with a call, a product, a histogram and a running total.
const sums = `#include <math.h>
#include <stdio.h>
static double x[300007], totals[300007], bins[16];
void reduce(int n)
{
    double plain = 1, sines = 0, product = 1, running = 0;
    for (int i = 0; i < n; i++)
        plain += x[i];
    for (int i = n - 1; i > 0; i -= 3)
        sines += sin(x[i]);
    for (int i = 0; i < n; i++)
        product *= 1 + x[i] / n;
    for (int i = 0; i < n; i++)
        bins[i % 16] += sqrt(x[i]);
    for (int i = 0; i < n; i++) {
        running += exp(x[i]);
        totals[i] = running;
    }
    printf("%.17e %.17e %.17e %.17e %.17e\n", plain, sines, product, bins[3], totals[n / 2]);
}
int main(void)
{
    for (int i = 0; i < 300007; i++)
        x[i] = 1.0 / (1 + i % 1009);
    for (int n = 300007; n > 0; n /= 3)
        reduce(n);
}
`

func TestReproducibleSumsDoNotDependOnThreads(t *testing.T) {
	t.Parallel()
	dir := harness.Dir(t.TempDir())
	// outputs returns what a text prints at several thread counts.
	outputs := func(text string) (printed []string) {
		if err := dir.Write(map[string]string{"out.c": text}); err != nil {
			t.Fatal(err)
		}
		program, err := harness.Build{Name: "sums", Flags: []string{"-O2", "-fopenmp"}}.Make(dir, harness.GCC, "out.c")
		if err != nil {
			t.Fatal(err)
		}
		for _, threads := range []int{1, 2, 3, 7} {
			out, err := program.Run(threads, "")
			if err != nil {
				t.Fatal(err)
			}
			printed = append(printed, out.Stdout)
		}
		return printed
	}
	want := outputs(sums)[0]
	if err := dir.Write(map[string]string{"in.c": sums}); err != nil {
		t.Fatal(err)
	}
	for _, flags := range []string{"--reproducible", "--reproducible --min-work=0", "--min-work=0"} {
		text, err := product.With(strings.Fields(flags)...).Rewrite(dir, "in.c")
		if err != nil || strings.Count(text, "omp parallel") < 3 {
			t.Fatalf("%s: the sums did not get threads: %v\n%s", flags, err, text)
		}
		printed, varies := outputs(text), false
		for _, got := range printed {
			if err := harness.Compare(want, got, 1e-10); err != nil {
				t.Errorf("%s: %v", flags, err)
			}
			varies = varies || got != printed[0]
		}
		if varies == strings.Contains(flags, "--reproducible") {
			t.Errorf("%s: that the bits vary with the threads is %v", flags, varies)
		}
	}
}
