package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// measure runs the variants in turn, so that a drift in the machine's speed
// touches them alike. Every run's answers are checked.
func (o *options) measure(variants []*variant) error {
	var want harness.Output
	for round := range o.runs {
		for i, v := range variants {
			start := time.Now()
			got, err := here.Run(harness.Command{
				Args:  append([]string{v.program}, o.args...),
				Env:   []string{fmt.Sprint("OMP_NUM_THREADS=", o.threads)},
				Stdin: o.stdin,
			})
			v.times = append(v.times, time.Since(start))
			if round == 0 && i == 0 {
				want = got
			}
			if err != nil {
				return fmt.Errorf("%s: %w", v.name, err)
			}
			if err := harness.Compare(o.answers(want), o.answers(got), o.tolerance); err != nil {
				return fmt.Errorf("wrong answer from %q: %w", v.name, err)
			}
		}
	}
	return nil
}

// answers returns the lines that must agree. Some programs print theirs on stderr.
func (o *options) answers(out harness.Output) string {
	lines := strings.Split(out.Stdout+"\n"+out.Stderr, "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool {
		return slices.ContainsFunc(o.ignore, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
	}), "\n")
}

func median(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() / 2
}

func (o *options) report(out io.Writer, variants []*variant) error {
	fmt.Fprintf(out, "The answers agree. Seconds over %d runs, at %d threads:\n", o.runs, o.threads)
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "build\tmedian\tleast\tmost\tspeedup")
	for _, v := range variants {
		fmt.Fprintf(table, "%s\t%.3f\t%.3f\t%.3f\t%.2f\n", v.name, median(v.times),
			slices.Min(v.times).Seconds(), slices.Max(v.times).Seconds(), median(variants[0].times)/median(v.times))
	}
	return table.Flush()
}
