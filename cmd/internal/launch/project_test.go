package launch_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// tools is the folder that holds the command under test.
var tools string

func TestMain(m *testing.M) {
	var err error
	if tools, err = os.MkdirTemp("", "tools"); err == nil {
		build := exec.Command("go", "build", "-o", tools, "../../restructure")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	os.RemoveAll(tools)
	os.Exit(status)
}

type files map[string]string

// project is a folder in which a test runs shell commands, as a user would.
type project struct {
	*testing.T
	dir string
	env []string
}

// newProject also checks, at the end of the test, that no temporary file is left.
func newProject(t *testing.T, contents files) *project {
	t.Parallel()
	temporary := t.TempDir()
	p := &project{T: t, dir: t.TempDir(), env: []string{
		"PATH=" + tools + ":" + os.Getenv("PATH"), "TMPDIR=" + temporary, "XDG_CACHE_HOME=" + t.TempDir(),
		"LC_ALL=C", "OMP_WAIT_POLICY=passive",
	}}
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("temporary files are left: %v", left)
		}
	})
	p.write(contents)
	return p
}

func copyOf(t *testing.T, sample string) *project {
	p := newProject(t, nil)
	p.must(os.CopyFS(p.dir, os.DirFS(filepath.Join("testdata", sample))))
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(contents files) {
	p.Helper()
	for name, text := range contents {
		path := filepath.Join(p.dir, name)
		p.must(os.MkdirAll(filepath.Dir(path), 0o777))
		p.must(os.WriteFile(path, []byte(text), 0o777))
	}
}

func (p *project) command(script string) *exec.Cmd {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = p.dir, p.env
	return command
}

// try returns all that a script prints, and its exit status.
func (p *project) try(script string) (string, int) {
	p.Helper()
	command := p.command(script)
	output, err := command.CombinedOutput()
	if !errors.As(err, new(*exec.ExitError)) {
		p.must(err)
	}
	return string(output), command.ProcessState.ExitCode()
}

func (p *project) run(script string) string {
	p.Helper()
	output, status := p.try(script)
	if status != 0 {
		p.Fatalf("%s\nended with status %d:\n%s", script, status, output)
	}
	return output
}

// prints compares a script's words with want's, whatever blanks lie between them.
func (p *project) prints(script, want string) {
	p.Helper()
	if got := p.run(script); strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(want), " ") {
		p.Errorf("%s\nprinted:\n%s\nwant:\n%s", script, got, want)
	}
}

// says runs a script that must end with a status, and print something that matches each pattern.
func (p *project) says(script string, status int, patterns ...string) {
	p.Helper()
	output, got := p.try(script)
	if got != status {
		p.Errorf("%s\nended with status %d, not %d:\n%s", script, got, status, output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(output) {
			p.Errorf("%s\nprinted nothing like %q:\n%s", script, pattern, output)
		}
	}
}

// expectThreads checks whether an object starts threads.
func (p *project) expectThreads(object string, want bool) {
	p.Helper()
	symbols := p.run("nm -u " + object)
	if got := strings.Contains(symbols, "GOMP_parallel") || strings.Contains(symbols, "__kmpc_fork_call"); got != want {
		p.Errorf("%s starts threads: %v, want %v", object, got, want)
	}
}

// agrees checks that a program prints want at several thread counts.
func (p *project) agrees(program, want string) {
	p.Helper()
	for _, threads := range []string{"1", "2", "7"} {
		p.prints("OMP_NUM_THREADS="+threads+" "+program, want)
	}
}
