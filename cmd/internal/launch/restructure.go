package launch

import (
	"bytes"
	"errors"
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
		for i, u := range units {
			u.earlier = units[:i]
		}
		files, failures := program.Each(units, func(u *unit) (*ir.File, error) { return u.readOnce() })
		var read []*unit
		for i, u := range units {
			u.obstacle = failures[i]
			if files[i] != nil {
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
		for _, u := range read {
			if u.result != nil {
				for _, warning := range u.result.Mismatches {
					io.WriteString(s.Err, emit.Diagnostic(warning))
				}
			}
		}
	})
}

// decide fills in the units from the decisions about their files.
func decide(units []*unit, files, context []*ir.File) {
	results, failure := guarded(func() ([]*transform.Result, error) {
		options := units[0].Deciding
		options.Library = units[0].mayBeLibrary()
		options.Interposable = units[0].Args.AllowsInterposition()
		return transform.RestructureProgram(files, context, options, nil), nil
	})
	isProgram := len(units) > 1 || len(units[0].Context) > 0
	for i, u := range units {
		u.obstacle = failure
		if failure == nil {
			u.obstacle = u.take(results[i], isProgram)
		}
	}
}

// take makes a result the unit's, unless it returns an obstacle.
func (u *unit) take(result *transform.Result, isProgram bool) error {
	_, obstacle := guarded(func() (any, error) { return nil, u.accept(result, isProgram) })
	if obstacle == nil {
		u.result = result
	}
	return obstacle
}

// mayBeLibrary reports whether code that is out of sight may call the unit's routines, whatever main program it has.
func (u *unit) mayBeLibrary() bool {
	if u.Args.Has("-c", "-S") {
		return len(u.Context) == 0 || exportsAll(u.Args) || u.Args.Has("-fPIC", "-fpic")
	}
	return exportsAll(u.Args) || u.linksUnread
}

// accept spells out a result.
func (u *unit) accept(result *transform.Result, isProgram bool) error {
	for _, d := range result.Diagnostics {
		if !d.Warning {
			return d
		}
	}
	// What the source cannot be made to survive, the launcher can spare it.
	if len(result.Unmended) > 0 && !hasEdits(result) {
		return errNothingLost
	} else if len(result.Unmended) > 0 {
		return result.Unmended[0]
	}
	if !bytes.Equal(emit.Source(result), result.File.Source.Text) {
		if err := checkIncludes(result.File); err != nil {
			return err
		}
		u.rewritten = emit.NumberedSource(result)
	}
	u.listings = u.SGI.Files(u.path(), result)
	// SGI's -Xlocaldata comes only with the link, and changes the files that declare its blocks.
	if u.canRecord() {
		u.record = newRecord(u, result, isProgram || u.SGI.Parallel() && len(sharedBlocks(result.File)) > 0)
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

// errNothingLost is an obstacle that needs no warning, since no loop would have changed.
var errNothingLost = errors.New("there is nothing to restructure")

func hasEdits(result *transform.Result) bool {
	return result.File.HasOpenMP || slices.ContainsFunc(result.Routines, func(r *transform.RoutineResult) bool {
		return len(r.Edits) > 0
	})
}
