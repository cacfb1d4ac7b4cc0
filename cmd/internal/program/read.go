// Package program reads the files of a program on all cores, and finds those
// that bear on one of them.
package program

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/restructure/restructure/parse/ir"
)

// Load returns the bytes of a file.
func Load(path string) (*ir.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, FileError("read", path, err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > ir.MaxFileBytes {
		message := fmt.Sprintf("the file exceeds the size limit of %d MiB", ir.MaxFileBytes>>20)
		return nil, &ir.Diagnostic{Span: ir.Span{Source: &ir.Source{Path: path}}, Message: message}
	}
	return LoadFrom(file, path)
}

// LoadFrom returns the bytes of a stream, under a name.
func LoadFrom(reader io.Reader, name string) (*ir.Source, error) {
	// A pipe has no size to check; one byte too many lets the reader refuse it.
	text, err := io.ReadAll(io.LimitReader(reader, ir.MaxFileBytes+1))
	if err != nil {
		return nil, FileError("read", name, err)
	}
	return &ir.Source{Path: name, Text: text}, nil
}

// FileError names the user's file, not the system call or a temporary.
func FileError(verb, path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot %s %s: %w", verb, path, err)
}

// Each runs work on every item, on all cores. The results and errors are in the order of the items.
func Each[Item, Result any](items []Item, work func(Item) (Result, error)) ([]Result, []error) {
	results, failures := make([]Result, len(items)), make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i], failures[i] = work(item)
			return nil
		})
	}
	group.Wait()
	return results, failures
}
