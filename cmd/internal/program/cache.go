package program

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// The cache keeps results between commands, under a digest of all that they depend on.
// It gives up quietly, and may be deleted at any time.

const (
	cacheLifetime = 30 * 24 * time.Hour
	cacheBytes    = 1 << 30
)

// Key returns the name in the cache of a result that depends on parts, and on this build of restructure.
func Key(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum224(fmt.Appendf(nil, "%s %#v", ownVersion(), parts)))
}

var ownVersion = sync.OnceValue(func() string {
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return ""
})

func cacheFolder() (string, error) {
	folder, err := os.UserCacheDir()
	return filepath.Join(folder, "restructure"), err
}

// Cached returns what is kept under a key, or nil.
func Cached(key string) []byte {
	folder, err := cacheFolder()
	if err != nil {
		return nil
	}
	path := filepath.Join(folder, key)
	os.Chtimes(path, time.Time{}, time.Now())
	text, _ := os.ReadFile(path)
	return text
}

// Cache keeps a result. Of two commands that keep one key at once, the later wins.
func Cache(key string, text []byte) {
	folder, err := cacheFolder()
	if err != nil || os.MkdirAll(folder, 0o777) != nil {
		return
	}
	trimming.Do(func() { trim(folder) })
	staged, err := os.CreateTemp(folder, "staged-")
	if err != nil {
		return
	}
	defer os.Remove(staged.Name())
	if _, err := staged.Write(text); staged.Close() == nil && err == nil {
		os.Rename(staged.Name(), filepath.Join(folder, key))
	}
}

var trimming sync.Once

// trim deletes the entries that have gone unused the longest.
func trim(folder string) {
	entries, _ := os.ReadDir(folder)
	var files []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b os.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > cacheBytes || time.Since(file.ModTime()) > cacheLifetime {
			os.Remove(filepath.Join(folder, file.Name()))
		}
	}
}
