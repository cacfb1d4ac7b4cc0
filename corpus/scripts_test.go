package corpus

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// TestScripts runs the cases that take several files, commands or limits. Each passes by exiting with 0.
func TestScripts(t *testing.T) {
	t.Parallel()
	folder, err := filepath.Abs("scripts")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	if err := os.Symlink(product[0], filepath.Join(bin, "restructure")); err != nil {
		t.Fatal(err)
	}
	env := []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}
	paths, _ := filepath.Glob("scripts/*.sh")
	if len(paths) == 0 {
		t.Error("no scripts")
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			args := []string{"bash", "-c", `. "$0/prelude.bash" && . "$0/$1"`, folder, name}
			if out, err := harness.Dir(t.ArtifactDir()).Run(harness.Command{Args: args, Env: env}); err != nil {
				t.Errorf("%v\n%s", err, out.Stdout)
			}
		})
	}
}
