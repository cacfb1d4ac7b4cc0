package verify

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/program"
)

// mostCopied bounds the bytes of a working folder.
const mostCopied = 2 << 30

// copyDate is the date of every copied file, so that any other means a write.
var copyDate = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// folder is a copy of the working folder, in which programs can write without harm.
type folder struct {
	original, path string
	// entries holds the type of all that was copied, by relative path.
	entries map[string]fs.FileMode
	bytes   int64
}

// copyWorkingFolder makes a copy below scratch, in a folder of some name.
func copyWorkingFolder(scratch, name string) (*folder, error) {
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working folder: %w", err)
	}
	root := filepath.Join(scratch, name)
	f := &folder{original: here, path: filepath.Join(root, here), entries: map[string]fs.FileMode{}}
	if err := f.survey(filepath.Base(scratch)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(f.path, 0o777); err != nil {
		return nil, err
	}
	// Links to all that stands beside the folders above make "../data" work.
	for below := here; below != filepath.Dir(below); below = filepath.Dir(below) {
		above := filepath.Dir(below)
		neighbours, _ := os.ReadDir(above)
		for _, neighbour := range neighbours {
			if path := filepath.Join(above, neighbour.Name()); path != below {
				if err := os.Symlink(path, filepath.Join(root, path)); err != nil {
					return nil, err
				}
			}
		}
	}
	return f, f.restore(nil)
}

// survey fills in the entries. It leaves out devices, pipes, and the folders of version control.
func (f *folder) survey(scratchName string) error {
	return fs.WalkDir(os.DirFS(f.original), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil // the program could not read it either
		}
		if base := entry.Name(); entry.IsDir() && (base == scratchName || base == ".git" || base == ".hg" || base == ".svn") {
			return fs.SkipDir
		}
		switch info, err := os.Stat(filepath.Join(f.original, name)); {
		case err != nil:
		case info.IsDir():
			f.entries[name] = entry.Type()
		case info.Mode().IsRegular():
			f.entries[name] = 0 // through a link, a write would reach the user's file
			if f.bytes += info.Size(); f.bytes > mostCopied {
				return fmt.Errorf("programs run in a copy of the working folder, and %s holds more than %d GiB; "+
					"start from a smaller one", f.original, mostCopied>>30)
			}
		}
		return nil
	})
}

// restore copies the entries that are not intact.
func (f *folder) restore(intact map[string]bool) error {
	for name, kind := range f.entries {
		if intact[name] {
			continue
		}
		from, to := filepath.Join(f.original, name), filepath.Join(f.path, name)
		err := os.MkdirAll(filepath.Dir(to), 0o777)
		switch {
		case err != nil:
		case kind.IsDir():
			err = os.MkdirAll(to, 0o777)
		case kind.IsRegular():
			err = copyFile(from, to)
		default:
			err = f.copyLink(from, to)
		}
		if err != nil {
			return program.FileError("copy", from, err)
		}
	}
	return nil
}

// copyLink copies a link to a folder. One that stays inside leads to the copy.
func (f *folder) copyLink(from, to string) error {
	target, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if rest, ok := strings.CutPrefix(target+"/", f.original+"/"); ok {
		target = filepath.Join(f.path, rest)
	}
	return os.Symlink(target, to)
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // the program could not read it either
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close(), os.Chtimes(to, copyDate, copyDate))
}

// takeChanges returns the files that a run wrote, and puts the folder back as it was.
func (f *folder) takeChanges() (map[string][]byte, error) {
	written, intact := map[string][]byte{}, map[string]bool{}
	var stale []string
	err := fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		path, isFile := filepath.Join(f.path, name), entry.Type().IsRegular()
		if kind, known := f.entries[name]; known && kind == entry.Type() && (!isFile || info.ModTime().Equal(copyDate)) {
			intact[name] = true
			return nil
		}
		if stale = append(stale, path); isFile {
			written[name], err = os.ReadFile(path)
		}
		return err
	})
	for _, path := range stale {
		err = cmp.Or(err, os.RemoveAll(path))
	}
	return written, cmp.Or(err, f.restore(intact))
}
