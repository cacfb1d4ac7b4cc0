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
		options := units[0].Deciding
		options.Library = units[0].mayBeLibrary()
		return transform.RestructureProgram(files, context, options, nil), nil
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

// mayBeLibrary reports whether code that is out of sight may call the unit's routines, whatever main program it has.
func (u *unit) mayBeLibrary() bool {
	isAlone := u.Args.Has("-c", "-S") && len(u.Context) == 0
	return isAlone || exportsAll(u.Args) || u.Args.Has("-c", "-S") && u.Args.Has("-fPIC", "-fpic")
}

// accept spells out a result.
func (u *unit) accept(result *transform.Result, isProgram bool) error {
	changed := !bytes.Equal(emit.Source(result), result.File.Source.Text)
	// What the source cannot be made to survive, the launcher can spare it.
	for _, d := range result.Diagnostics {
		if slices.ContainsFunc(result.Routines, func(r *transform.RoutineResult) bool {
			return slices.Contains(r.Repairs.Unmended, d)
		}) {
			if !hasEdits(result) {
				return errNothingLost
			}
			return d
		}
		if !d.Warning {
			return d
		}
	}
	if changed {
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
