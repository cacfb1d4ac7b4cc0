// Package bail abandons the reading of faulty input from any depth of recursion.
package bail

import (
	"fmt"

	"github.com/restructure/restructure/parse/ir"
)

type fault struct {
	diagnostic *ir.Diagnostic
	fatal      bool
}

// Out reports an error that spoils only the routine that holds it.
func Out(at ir.Span, format string, args ...any) {
	panic(fault{diagnostic: &ir.Diagnostic{Span: at, Message: fmt.Sprintf(format, args...)}})
}

// Fatal reports an error that spoils the whole file.
func Fatal(at ir.Span, format string, args ...any) {
	panic(fault{diagnostic: &ir.Diagnostic{Span: at, Message: fmt.Sprintf(format, args...)}, fatal: true})
}

// TooDeep reports that the limit on nesting was passed.
func TooDeep(at ir.Span) {
	Fatal(at, "nesting exceeds the limit of %d levels", ir.MaxNesting)
}

// Catch runs work and returns the error that it reported with [Out], if any.
func Catch(work func()) *ir.Diagnostic { return catch(work, false) }

// CatchAll is like [Catch], and also returns an error reported with [Fatal].
func CatchAll(work func()) *ir.Diagnostic { return catch(work, true) }

func catch(work func(), all bool) (diagnostic *ir.Diagnostic) {
	defer func() {
		thrown := recover()
		if f, ok := thrown.(fault); ok && (all || !f.fatal) {
			diagnostic = f.diagnostic
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	work()
	return nil
}
