package differential

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
	"github.com/restructure/restructure/corpus/internal/hazards"
)

// failsAlone reports whether a program also fails in files of its own.
func (c checker) failsAlone(f failure) (bool, error) {
	if len(f.batch) == 1 {
		return true, nil
	}
	found, err := c.check([]*hazards.Program{f.program})
	return len(found) > 0, err
}

// save writes a folder with the sources of some programs in src/, their output in work/out/, and a run.sh.
func (c checker) save(folder harness.Dir, programs []*hazards.Program, report string) error {
	s := c.script(programs)
	c.dir = harness.Dir(folder.Path("work"))
	err := errors.Join(
		os.RemoveAll(string(folder)),
		harness.Dir(folder.Path("src")).Write(s.Text),
		c.dir.Write(s.Text),
		folder.Write(map[string]string{"failure.txt": report, "run.sh": s.reproducer(numbers(programs))}),
	)
	if err != nil {
		return err
	}
	_, _ = c.shell(s.restructure(), "") // a refusal is in the report
	return nil
}

func (f failure) String() string {
	return fmt.Sprintf("%s [%s]", f.fault, strings.Join(hazardsOf(f.program, f.part), ", "))
}
