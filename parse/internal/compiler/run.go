package compiler

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	stopped, stop = context.WithCancel(context.Background())
	// running is held for reading while a compiler runs.
	running sync.RWMutex
)

// Stop kills the compilers that are being asked, and returns when they have left nothing behind.
func Stop() {
	stop()
	running.Lock()
	defer running.Unlock()
}

// Preprocess runs the compiler's preprocessor on a text, and returns its two outputs.
func (d *Description) Preprocess(flags []string, text string) (output, log string, err error) {
	running.RLock()
	defer running.RUnlock()
	if err := stopped.Err(); err != nil {
		return "", "", err // the process may end before a new folder could be removed
	}
	var messages bytes.Buffer
	args := slices.Concat(d.command[1:], flags, []string{"-E", "-"})
	run := exec.CommandContext(stopped, d.command[0], args...)
	run.Stdin = strings.NewReader(text)
	run.Stderr = &messages
	run.WaitDelay = time.Second
	run.Env = append(os.Environ(), "LC_ALL=C")
	// A compiler that is killed leaves its temporary files, so they get a folder of their own.
	if folder, err := os.MkdirTemp("", "restructure-"); err == nil {
		defer os.RemoveAll(folder)
		run.Env = append(run.Env, "TMPDIR="+folder)
	}
	printed, err := run.Output()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil // a wrapper's daemon has kept the pipe open
	}
	return string(printed), messages.String(), err
}
