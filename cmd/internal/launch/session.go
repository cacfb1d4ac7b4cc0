package launch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
)

// Exit is how a compiler, or a launcher that got a signal, ends without success.
// There is nothing more to tell the user.
type Exit struct {
	Status int
	// Signal is 0 unless a signal was the cause.
	Signal syscall.Signal
}

func (e *Exit) Error() string { return fmt.Sprint("exit status ", e.Status) }

// Raise ends this process by the signal, if it is one that a shell or make must
// see to know that the user has stopped the build.
func (e *Exit) Raise() {
	if e.Signal == syscall.SIGINT || e.Signal == syscall.SIGTERM || e.Signal == syscall.SIGHUP {
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(e.Signal) == nil {
			time.Sleep(time.Second) // the signal may go to another thread
		}
	}
}

func killedBy(signal syscall.Signal) *Exit { return &Exit{Status: 128 + int(signal), Signal: signal} }

// session owns the processes and the temporary files of one run.
type session struct {
	Launcher
	show bool
	// ctx is cancelled by a signal, with an *Exit as the cause.
	ctx     context.Context
	signals chan os.Signal
	// workspace is made on first use; root is then its path.
	workspace func() (string, error)
	root      string
	// steady holds the paths of the folders of writeSteady, as keys.
	steady sync.Map
}

func newSession(l Launcher, show bool) *session {
	ctx, cancel := context.WithCancelCause(context.Background())
	s := &session{Launcher: l, show: show, ctx: ctx, signals: make(chan os.Signal, 1)}
	for _, fatal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE} {
		if !signal.Ignored(fatal) { // as under nohup
			signal.Notify(s.signals, fatal)
		}
	}
	go func() {
		if got, ok := <-s.signals; ok {
			cancel(killedBy(got.(syscall.Signal)))
		}
	}()
	s.workspace = sync.OnceValues(func() (string, error) {
		parent, err := filepath.Abs(os.TempDir())
		if err == nil {
			s.root, err = os.MkdirTemp(parent, "restructure-")
		}
		return s.root, err
	})
	return s
}

// close removes the workspace, and returns the outcome of the run.
func (s *session) close(err error) error {
	if s.root != "" {
		os.RemoveAll(s.root)
	}
	for folder := range s.steady.Range {
		os.RemoveAll(folder.(string))
	}
	signal.Stop(s.signals)
	close(s.signals)
	if cause := context.Cause(s.ctx); cause != nil {
		return cause
	}
	return err
}

// newFolder returns an empty folder in the workspace.
func (s *session) newFolder() (string, error) {
	root, err := s.workspace()
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	return os.MkdirTemp(root, "")
}

// write puts a file in a folder of its own, and returns its path.
func (s *session) write(name string, text []byte) (string, error) {
	folder, err := s.newFolder()
	if err != nil {
		return "", err
	}
	return writeUnder(folder, name, text)
}

// writeSteady is like write, but one key gives one path in every run, since ccache takes
// a source's path for part of it. Only runs at the same time get different ones.
func (s *session) writeSteady(key, name string, text []byte) (string, error) {
	parent, err := filepath.Abs(os.TempDir())
	for turn := 0; err == nil || errors.Is(err, fs.ErrExist); turn++ {
		folder := filepath.Join(parent, fmt.Sprintf("restructure-%.8x-%d", sha256.Sum256([]byte(key)), turn))
		// This fails at anything that is there, so nobody else can have prepared the folder.
		if err = os.Mkdir(folder, 0o700); err == nil {
			s.steady.Store(folder, nil)
			return writeUnder(folder, name, text)
		}
	}
	return "", fmt.Errorf("cannot make a temporary folder: %w", err)
}

func writeUnder(folder, name string, text []byte) (string, error) {
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, text, 0o666)
}

// await runs work that touches no file of ours, and abandons it at a signal.
func (s *session) await(work func()) error {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	select {
	case <-done:
		return nil
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
}

const (
	// longestCommand is the size in bytes above which arguments go into a response file.
	longestCommand = 64 << 10
	// gracePeriod is how long a compiler may take to end after a signal.
	gracePeriod = 3 * time.Second
)

// execute runs a tool to its end, passing on any signal.
func (s *session) execute(tool, args []string, stderr io.Writer) error {
	if s.show {
		fmt.Fprintln(s.Err, shellLine(slices.Concat(tool, args)))
	}
	if text := gcc.ResponseFile(args); len(text) > longestCommand {
		path, err := s.write("arguments", text)
		if err != nil {
			return err
		}
		args = []string{"@" + path}
	}
	command := exec.CommandContext(s.ctx, tool[0], slices.Concat(tool[1:], args)...)
	command.Stdin, command.Stdout, command.Stderr = s.In, s.Out, stderr
	command.Cancel = func() error { return command.Process.Signal(context.Cause(s.ctx).(*Exit).Signal) }
	command.WaitDelay = gracePeriod
	// A compiler that is killed leaves its own temporary files, so they join ours.
	if root, err := s.workspace(); err == nil {
		command.Env = append(os.Environ(), "TMPDIR="+root)
	}
	err := command.Run()
	if cause := context.Cause(s.ctx); cause != nil {
		return cause
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		if status := failed.Sys().(syscall.WaitStatus); status.Signaled() {
			return killedBy(status.Signal())
		}
		return &Exit{Status: failed.ExitCode()}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // a wrapper's daemon has kept the pipe open
	}
	return err
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func shellLine(words []string) string {
	quoted := slices.Clone(words)
	for i, word := range quoted {
		if !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
