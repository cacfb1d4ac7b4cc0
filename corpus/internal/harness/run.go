// Package harness builds programs with the real compilers, runs them and
// compares what they print. It knows restructure only as a command.
package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// patience only ends a hang; nothing is judged by how long it takes.
const patience = 10 * time.Minute

// ErrMissingTool is wrapped by errors that are the machine's fault.
var ErrMissingTool = errors.New("missing tool")

func missing(tool, debianPackage string) error {
	return fmt.Errorf("%w: %s, which is in Debian's package %s", ErrMissingTool, tool, debianPackage)
}

// Dir is the folder in which commands run. The empty Dir is the current one.
type Dir string

// Path returns the path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Write saves files, given by name, in the folder, which it creates if need be.
func (d Dir) Write(files map[string]string) error {
	err := os.MkdirAll(string(d), 0o777)
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(d.Path(name), []byte(text), 0o666))
	}
	return err
}

// Command is a program to run. Env adds to the environment.
type Command struct {
	Args  []string
	Env   []string
	Stdin string
}

// Output is what a command printed.
type Output struct{ Stdout, Stderr string }

// Run runs a command. It returns the output also if the command fails.
func (d Dir) Run(c Command) (Output, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = string(d), append(os.Environ(), c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
	err := cmd.Run()
	out := Output{stdout.String(), stderr.String()}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return out, missing(c.Args[0], packageOf(c.Args[0]))
	case err != nil:
		return out, fmt.Errorf("%s: %w\n%.3000s", strings.Join(c.Args, " "), err, out.Stderr)
	}
	return out, nil
}

// Exec runs a command that needs no input and returns its standard output.
func (d Dir) Exec(args ...string) (string, error) {
	out, err := d.Run(Command{Args: args})
	return out.Stdout, err
}

// LimitStack gives all later commands the 8 MB stack that users have by default.
func LimitStack() error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_STACK, &limit); err != nil {
		return err
	}
	limit.Cur = min(8<<20, limit.Max)
	return syscall.Setrlimit(syscall.RLIMIT_STACK, &limit)
}
