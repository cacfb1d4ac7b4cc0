package launch

import (
	"bytes"
	"fmt"
	"io"
	"slices"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// restructure decides about units, which are one program together with the files of --context.
func (s *session) restructure(units []*unit, known contexts) error {
	return s.await(func() {
		files, failures := program.Each(units, func(u *unit) (*ir.File, error) { return guarded(u.read) })
		var read []*unit
		for i, u := range units {
			if u.obstacle = failures[i]; files[i] != nil {
				read = append(read, u)
				for _, warning := range files[i].Warnings {
					io.WriteString(s.Err, emit.Diagnostic(warning))
				}
			}
		}
		files = slices.DeleteFunc(files, func(f *ir.File) bool { return f == nil })
		switch {
		case len(read) == 0:
		case !read[0].canRecord():
			// No link step could check what such an object took from other files.
			for i := range read {
				decide(read[i:i+1], files[i:i+1], nil)
			}
		default:
			decide(read, files, known.around(read[0], files, s.Err))
		}
	})
}

// decide fills in the units from the decisions about their files.
func decide(units []*unit, files, context []*ir.File) {
	results, failure := guarded(func() ([]*transform.Result, error) {
		return transform.RestructureProgram(files, context, units[0].Deciding, nil), nil
	})
	isProgram := len(units) > 1 || len(units[0].Context) > 0
	for i, u := range units {
		if u.obstacle = failure; failure == nil {
			u.result, u.obstacle = guarded(func() (*transform.Result, error) { return results[i], u.accept(results[i], isProgram) })
		}
		if u.obstacle != nil {
			u.result = nil
		}
	}
}

// accept spells out a result.
func (u *unit) accept(result *transform.Result, isProgram bool) error {
	changed := !bytes.Equal(emit.Source(result), result.File.Source.Text)
	if v := arrayOfHiddenSize(result); v != nil && !result.File.HasOpenMP && !u.flags.Enabled("openmp") && !u.flags.Enabled("recursive") {
		if !changed {
			return errNothingLost
		}
		message := "the size of " + v.Name + " is in another file, and -fopenmp would put it on the stack; -frecursive says that it fits"
		return &ir.Diagnostic{Span: v.Decl, Message: message}
	}
	if changed {
		if err := checkIncludes(result.File); err != nil {
			return err
		}
		u.rewritten = emit.NumberedSource(result)
	}
	u.listings = u.SGI.Files(u.path(), result)
	// SGI's -Xlocaldata comes only with the link, and changes the files that declare its blocks.
	if u.canRecord() && (isProgram || u.SGI.Parallel() && len(sharedBlocks(result.File)) > 0) {
		u.record = newRecord(u, result)
	}
	return nil
}

// guarded turns a fault of ours into an obstacle, so that the user's build goes on.
func guarded[T any](work func() (T, error)) (result T, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return work()
}
