package launch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse/ir"
)

// compile makes a unit's object. If the compiler rejects the restructured file,
// it gets the original, so that errors are about the user's own text.
func (s *session) compile(u *unit) error {
	if u.result != nil {
		var messages bytes.Buffer
		old := u.recipe.Files(u.file.Modules)
		err := s.compileRestructured(u, &messages)
		if exit, failed := errors.AsType[*Exit](err); !failed || exit.Signal != 0 {
			s.Err.Write(messages.Bytes())
			if err != nil {
				return err
			}
			s.keepPurity(u, old)
			u.registerModules()
			return s.finish(u)
		}
		u.result = nil
		u.obstacle = fmt.Errorf("the compiler rejected the restructured file%s", firstError(messages.Bytes()))
	}
	err := s.execute(u.Compiler, append(slices.Clone(u.flags), u.operand).Words(), s.Err)
	if err != nil {
		return err
	}
	u.registerModules()
	if u.obstacle != nil && u.obstacle != errNothingLost {
		s.warnUntouched(u)
	}
	return nil
}

func (s *session) compileRestructured(u *unit, messages io.Writer) error {
	// The writer has spelled out SAVE; the flag would also save each thread's own variables.
	args := append(u.flags.Without("-fno-automatic"), gcc.Next([]string{"-fopenmp"}))
	if level := args.LevelForThreads(u.result.File); level != nil && u.result.HasThreads() && !u.isFlang() {
		args = append(args, level...)
	}
	if s.Colour {
		args = append(gcc.Parse([]string{u.colourFlag()}), args...)
	}
	if u.rewritten == nil {
		return s.execute(u.Compiler, append(args, u.operand).Words(), messages)
	}
	double, err := s.newDouble(u)
	if err != nil {
		return err
	}
	if err := s.execute(u.Compiler, double.arguments(args).Words(), messages); err != nil {
		return err
	}
	return double.writeDependencies()
}

// finish adds what goes with a restructured object. Without it the object must not stay.
func (s *session) finish(u *unit) (err error) {
	info, missing := os.Stat(u.object)
	if missing == nil && info.Mode().IsRegular() && u.canRecord() {
		defer func() {
			if err != nil {
				os.Remove(u.object)
			}
		}()
		if u.record != nil {
			if err := s.attach(u); err != nil {
				return err
			}
		}
	}
	for _, listing := range u.listings {
		if sameFile(listing.Path, u.path()) {
			return fmt.Errorf("%s is an input, and will not be overwritten", listing.Path)
		}
		if err := os.WriteFile(listing.Path, listing.Text, 0o666); err != nil {
			return program.FileError("write", listing.Path, err)
		}
		listing.Backdate()
	}
	return nil
}

var (
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*[mK]")
	errorLine  = regexp.MustCompile(`(?i)error: (.*)`)
)

func firstError(messages []byte) string {
	if match := errorLine.FindSubmatch(colourCode.ReplaceAll(messages, nil)); match != nil {
		return " (" + string(match[1]) + ")"
	}
	return ""
}

func (s *session) warnUntouched(u *unit) {
	if d, ok := errors.AsType[*ir.Diagnostic](u.obstacle); ok {
		message := fmt.Sprintf("restructure leaves %s untouched: %s", u.path(), d.Message)
		io.WriteString(s.Err, emit.Diagnostic(&ir.Diagnostic{Span: d.Span, Warning: true, Message: message}))
	} else {
		fmt.Fprintf(s.Err, "restructure: warning: %s is compiled untouched: %v\n", u.path(), u.obstacle)
	}
}
