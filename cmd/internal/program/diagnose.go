package program

import (
	"errors"
	"io"

	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/transform"
)

// Diagnose prints the warnings about what was decided, and returns the errors.
func Diagnose(results []*transform.Result, warnings io.Writer) error {
	var failures []error
	for _, result := range results {
		for _, d := range result.Diagnostics {
			if d.Warning {
				io.WriteString(warnings, emit.Diagnostic(d))
			} else {
				failures = append(failures, d)
			}
		}
	}
	return errors.Join(failures...)
}
