package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/restructure/restructure/cmd/internal/program"
)

var fileError = program.FileError

type outputFile struct {
	path       string
	text       []byte
	makeFolder bool
	// staged is the temporary file that will replace target, which is path
	// without symbolic links.
	staged, target string
}

// writeFiles puts every text beside its destination before it replaces any, so
// that a failure leaves the old files whole.
func writeFiles(files []outputFile) error {
	defer func() {
		for _, f := range files {
			if f.staged != "" {
				os.Remove(f.staged)
			}
		}
	}()
	for i := range files {
		if err := files[i].stage(); err != nil {
			return fileError("write", files[i].path, err)
		}
	}
	for i := range files {
		if err := files[i].commit(); err != nil {
			return fileError("write", files[i].path, err)
		}
	}
	return nil
}

func (f *outputFile) stage() error {
	old, err := os.Stat(f.path)
	exists := err == nil
	f.target = f.path
	switch {
	case exists && old.IsDir():
		return errors.New("it is a directory")
	case exists && !old.Mode().IsRegular():
		return nil // a device or a pipe is written to, not replaced
	case exists:
		if f.target, err = filepath.EvalSymlinks(f.path); err != nil {
			return err
		}
	case f.makeFolder:
		if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
			return err
		}
	}
	f.staged = filepath.Join(filepath.Dir(f.target), fmt.Sprintf(".restructure-%016x", rand.Uint64()))
	if err := os.WriteFile(f.staged, f.text, 0o666); err != nil || !exists {
		return err
	}
	return os.Chmod(f.staged, old.Mode().Perm())
}

func (f *outputFile) commit() error {
	if f.staged == "" {
		return os.WriteFile(f.path, f.text, 0o666)
	}
	if err := os.Rename(f.staged, f.target); err != nil {
		return err
	}
	f.staged = ""
	return nil
}
