// Spelled times routines that are spelled as real programs spell them, beside their textbook twins. The share is the
// restructured twin's time over the restructured routine's: 1 means that the spelling costs nothing.
//
//	go run ./corpus/cmd/spelled corpus/spelled/*
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/spelled"
)

var (
	binary  = flag.String("restructure", "", "the `binary` to use (default: build the checkout's)")
	threads = flag.Int("threads", 2, "the number of threads")
	runs    = flag.Int("runs", 3, "timed runs of each build, of which the best counts")
)

// The builds of a case.
const (
	original = iota
	restructured
	twin
	builds
)

func main() {
	flag.Parse()
	if flag.NArg() == 0 || *threads < 1 || *runs < 1 {
		fmt.Fprintln(os.Stderr, "usage: spelled [flags] CASE...")
		flag.PrintDefaults()
		os.Exit(2)
	}
	if err := timeAll(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "spelled:", err)
		os.Exit(1)
	}
}

func timeAll(paths []string) error {
	scratch, err := os.MkdirTemp("", "spelled")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	product, err := harness.FindProduct(*binary, harness.Dir(scratch))
	if err := errors.Join(err, harness.LimitStack()); err != nil {
		return err
	}
	fmt.Printf("%-34s%8s%10s%8s%8s\n", "case", "seconds", "speed-up", "twin", "share")
	means := [3]float64{1, 1, 1}
	for _, path := range paths {
		t, err := bestTimes(path, product, harness.Dir(scratch))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		row := [3]float64{t[original] / t[restructured], t[original] / t[twin], min(1, t[twin]/t[restructured])}
		fmt.Printf("%-34s%8.2f%10.2f%8.2f%8.2f\n", filepath.Base(path), t[original], row[0], row[1], row[2])
		for i, ratio := range row {
			means[i] *= math.Pow(ratio, 1/float64(len(paths)))
		}
	}
	fmt.Printf("%-42s%10.2f%8.2f%8.2f\n", "geometric mean", means[0], means[1], means[2])
	return nil
}

// bestTimes runs the builds in turn, so that a drift in the machine's speed touches them alike.
func bestTimes(path string, product harness.Product, scratch harness.Dir) (seconds [builds]float64, err error) {
	c, err := spelled.Read(path)
	if err != nil {
		return seconds, err
	}
	spellings := [builds]string{original: c.Spelled, restructured: c.Spelled, twin: c.Plain}
	products := [builds]harness.Product{restructured: product, twin: product}
	var programs [builds]spelled.Program
	for i := range builds {
		dir := harness.Dir(scratch.Path(fmt.Sprint(i)))
		programs[i], err = c.Build(dir, spellings[i], products[i], "-O3", "-march=native")
		if err != nil {
			return seconds, err
		}
		seconds[i] = math.Inf(1)
	}
	for range *runs {
		var results [builds]spelled.Result
		for i, program := range programs {
			results[i], err = program.Run(c.Side, fmt.Sprint("OMP_NUM_THREADS=", *threads))
			if err != nil {
				return seconds, err
			}
			if !results[original].Agrees(results[i]) {
				got, want := results[i].Checksum, results[original].Checksum
				return seconds, fmt.Errorf("the checksum is %v, not %v", got, want)
			}
			seconds[i] = min(seconds[i], results[i].Seconds)
		}
	}
	return seconds, nil
}
