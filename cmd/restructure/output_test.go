package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/restructure/restructure/cmd/internal/launch"
	"github.com/restructure/restructure/cmd/internal/output"
)

func TestOutputSparesSources(t *testing.T) {
	folder := files{
		"a.f": "      INCLUDE 'out/b.f'\n      END\n", "out/b.f": "      X = 1\n", "b.f": good, "first": "int first;\n",
		"c.c": "#include \"c.h\"\n", "c.h": "#include \"deep\"\n", "deep": "int deep;\n", "old.F90": "end\n",
	}
	for _, line := range []string{
		"c.c -o deep", "-include first c.c -o first", "--out-dir out a.f b.f", "--diff b.f -o old.F90",
		"--report=json b.f -o c.h", "--in-place --report b.f -o a.f", "-pfa list -WK,-l=a.f b.f",
		"-keep -WK,-cmp=deep c.c",
	} {
		t.Run(line, func(t *testing.T) {
			inFolder(t, folder)
			status, _, stderr := invoke(line)
			if status != exitBadUsage || !strings.Contains(stderr, "not be overwritten") {
				t.Errorf("status %d, errors:\n%s", status, stderr)
			}
			expectFiles(t, folder)
		})
	}
}

func TestRewrittenSourceReplacesItsEarlierCopy(t *testing.T) {
	inFolder(t, files{"a.f": good, "out.f": "old", "out/a.f": "old", "report": "old"})
	for _, line := range []string{"a.f -o out.f", "--out-dir out a.f", "--report a.f -o report"} {
		invoke(line)
	}
	expectFiles(t, files{"a.f": good, "out.f": repaired, "out/a.f": repaired, "report": "no loops\n"})
}

func TestInPlaceKeepsLinksOwnerAndMode(t *testing.T) {
	inFolder(t, files{"linked.f": good, "owned.f": good})
	must(t, os.Link("linked.f", "twin"))
	user, group := os.Getuid(), os.Getgid()
	if user == 0 {
		user, group = 1234, 5678
	}
	const mode = fs.ModeSetgid | 0o654
	must(t, os.Chown("owned.f", user, group))
	must(t, os.Chmod("owned.f", mode))
	invoke("--in-place linked.f owned.f")
	expectFiles(t, files{"linked.f": repaired, "twin": repaired, "owned.f": repaired})
	info, err := os.Stat("owned.f")
	must(t, err)
	if got := info.Sys().(*syscall.Stat_t); int(got.Uid) != user || int(got.Gid) != group || info.Mode() != mode {
		t.Errorf("the file is now %d:%d, %v", got.Uid, got.Gid, info.Mode())
	}
}

func TestASignalLeavesEveryFileAsItWas(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT} {
		for _, first := range []string{"plain", "linked"} {
			inFolder(t, files{"plain": "old", "linked": "old"})
			must(t, os.Link("linked", "twin"))
			err := withSignalsHeld(func(ctx context.Context) error {
				must(t, syscall.Kill(os.Getpid(), signal))
				<-ctx.Done()
				return output.Replace(ctx, []output.File{{Path: first, Text: []byte("a longer text")}, {Path: "new"}})
			})
			if exit, ok := errors.AsType[*launch.Exit](err); !ok || exit.Signal != signal {
				t.Errorf("%v ended in %v", signal, err)
			}
			expectFiles(t, files{"plain": "old", "linked": "old", "twin": "old"})
		}
	}
}
