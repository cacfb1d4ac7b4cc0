// Package output writes the command's files, and says which files it may not replace.
package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"

	"github.com/restructure/restructure/cmd/internal/program"
)

// File is a text and its destination.
type File struct {
	Path       string
	Text       []byte
	MakeFolder bool
}

// IsStream reports whether the destination is a device or a pipe, which is written to rather than replaced.
func (f File) IsStream() bool {
	info, err := os.Stat(f.Path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// replacement is a file on its way to its destination.
type replacement struct {
	File
	// staged is the temporary file that will become target, which is Path without symbolic links.
	staged, target string
	// oldSize is set for a file that must be overwritten instead, since a new one would lose
	// its other names or its owner. It has already been lengthened to take the text.
	oldSize *int64
}

// Replace finds room for every text before it replaces any file, so that a failure,
// or the end of ctx, leaves the old files whole. Once it has replaced one it goes on to the last.
func Replace(ctx context.Context, files []File) error {
	all := make([]replacement, len(files))
	defer func() {
		for i := range all {
			all[len(all)-1-i].abandon()
		}
	}()
	for i, f := range files {
		all[i].File = f
		if err := all[i].prepare(); err != nil {
			return program.FileError("write", f.Path, err)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	for i, f := range files {
		if err := all[i].commit(); err != nil {
			return program.FileError("write", f.Path, err)
		}
	}
	return nil
}

func (r *replacement) prepare() error {
	old, err := os.Stat(r.Path)
	r.target = r.Path
	if err != nil {
		if r.MakeFolder {
			if err := os.MkdirAll(filepath.Dir(r.Path), 0o777); err != nil {
				return err
			}
		}
		return r.stage(0o666)
	}
	if old.IsDir() {
		return errors.New("it is a directory")
	}
	if r.target, err = filepath.EvalSymlinks(r.Path); err != nil {
		return err
	}
	status := old.Sys().(*syscall.Stat_t)
	if status.Nlink > 1 {
		return r.reserve(old.Size())
	}
	if err := r.stage(0o600); err != nil {
		return err
	}
	if err := os.Chown(r.staged, int(status.Uid), int(status.Gid)); err != nil {
		r.abandon() // only root can give a file away
		return r.reserve(old.Size())
	}
	return os.Chmod(r.staged, old.Mode())
}

func (r *replacement) stage(mode fs.FileMode) error {
	r.staged = filepath.Join(filepath.Dir(r.target), fmt.Sprintf(".restructure-%016x", rand.Uint64()))
	return os.WriteFile(r.staged, r.Text, mode)
}

// reserve writes the part of the text that lies past the old file's end, so that a full disk shows in time.
func (r *replacement) reserve(size int64) error {
	r.oldSize = &size
	return writeAt(r.target, r.Text[min(size, int64(len(r.Text))):], size)
}

func writeAt(path string, text []byte, offset int64) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(text, offset)
	if closing := file.Close(); err == nil {
		return closing
	}
	return err
}

func (r *replacement) commit() error {
	if r.oldSize == nil {
		if err := os.Rename(r.staged, r.target); err != nil {
			return err
		}
		r.staged = ""
		return nil
	}
	r.oldSize = nil
	if err := writeAt(r.target, r.Text, 0); err != nil {
		return err
	}
	return os.Truncate(r.target, int64(len(r.Text)))
}

// abandon undoes what prepare did, unless that was committed.
func (r *replacement) abandon() {
	if r.staged != "" {
		os.Remove(r.staged)
		r.staged = ""
	}
	if r.oldSize != nil {
		os.Truncate(r.target, *r.oldSize)
	}
}
