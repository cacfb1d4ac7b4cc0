// Mutate shows that the random loop nests catch faults. It breaks each legality
// check in mutations.txt in turn, and tests nests until one fails.
//
//	go run ./corpus/cmd/mutate [-nests N] [NAME...]
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/campaign"
	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/stress"
)

func main() {
	c := stress.Config{Config: campaign.Config{StopAfter: 1}}
	flag.Uint64Var(&c.Seed, "seed", 1, "the generator's seed")
	flag.IntVar(&c.Count, "nests", 20000, "how many nests to try on each mutant")
	flag.IntVar(&c.Jobs, "jobs", runtime.NumCPU(), "how many files to test at once")
	flag.Parse()
	if err := run(c, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "mutate:", err)
		os.Exit(1)
	}
}

func run(c stress.Config, names []string) error {
	mutations, errTable := parseTable(table)
	root, errRoot := harness.Root()
	if err := errors.Join(errTable, errRoot, harness.LimitStack()); err != nil {
		return err
	}
	mutations = slices.DeleteFunc(mutations, func(m mutation) bool { return len(names) > 0 && !slices.Contains(names, m.name) })
	if len(mutations) == 0 {
		return errors.New("no mutation to try")
	}
	var failed error
	for _, m := range mutations {
		if result, err := m.hunt(root, c); err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", m.name, err))
		} else {
			fmt.Printf("%s: %s\n", m.name, result)
		}
	}
	return failed
}

// hunt returns how the mutant was caught, and an error if it was not.
func (m mutation) hunt(root harness.Dir, c stress.Config) (string, error) {
	folder, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(folder)
	scratch := harness.Dir(folder)
	if c.Product, err = m.build(root, scratch); err != nil {
		return "", err
	}
	var log strings.Builder
	c.Language, c.Reproducers, c.Log = m.language, scratch, &log
	summary, err := stress.Run(c)
	if err != nil {
		return "", err
	}
	if len(summary.Failed) == 0 {
		return "", fmt.Errorf("survived %d nests", summary.Nests)
	}
	if err := passesUnmutated(c, scratch, summary.Failed[0]); err != nil {
		return "", err
	}
	first, _, _ := strings.Cut(strings.TrimPrefix(log.String(), folder+"/"), "\n")
	return fmt.Sprintf("caught within %d nests by %s", summary.Nests, first), nil
}

// build leaves the checkout as it is: the compiler reads the mutant from an overlay.
func (m mutation) build(root, scratch harness.Dir) (harness.Product, error) {
	mutant, err := m.apply(root)
	if err != nil {
		return nil, err
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {root.Path(m.file): scratch.Path("mutant.go")}})
	if err != nil {
		return nil, err
	}
	if err := scratch.Write(map[string]string{"mutant.go": mutant, "overlay.json": string(overlay)}); err != nil {
		return nil, err
	}
	return harness.BuildProduct(scratch, "-overlay", scratch.Path("overlay.json"))
}

// passesUnmutated makes sure that a nest's failure is the mutation's doing.
func passesUnmutated(c stress.Config, scratch harness.Dir, nest int) (err error) {
	if c.Product, err = harness.BuildProduct(scratch); err != nil {
		return err
	}
	c.First, c.Count = nest, 1
	summary, err := stress.Run(c)
	if err == nil && len(summary.Failed) > 0 {
		return fmt.Errorf("nest %d fails without the mutation too", nest)
	}
	return err
}
