package verify

import (
	"bytes"
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// variant is one version of the program. Its lists follow the order of the sources.
type variant struct {
	// texts holds nil for a source that is compiled as it is. The others get -fopenmp, unless serial is set.
	texts     [][]byte
	results   []*transform.Result
	tolerance Tolerance
	serial    bool
	// flags holds those that a [Bench] adds for some sources.
	flags map[int][]string
}

// SameTexts reports whether two variants make the same program.
func (v *variant) SameTexts(other *variant) bool {
	return slices.EqualFunc(v.texts, other.texts, bytes.Equal)
}

// regions lists the constructs of the input that start threads or vectors.
func (s *session) regions() (all []*ir.OpenMP) {
	for _, source := range s.Sources {
		if source.File != nil {
			for _, r := range source.File.Routines {
				all = append(all, regionsOf(source.File, r)...)
			}
		}
	}
	return all
}

func regionsOf(file *ir.File, r *ir.Routine) (regions []*ir.OpenMP) {
	ir.Walk(r.Body, func(stmt ir.Stmt) bool {
		d, ok := stmt.(*ir.OpenMP)
		if ok && d.Span.Source == file.Source && (strings.HasPrefix(d.Construct, "parallel") || d.Construct == "simd") {
			regions = append(regions, d)
			return false
		}
		return true
	})
	return regions
}

// noLoops is the selection that changes nothing.
var noLoops = transform.Selection{Skip: []transform.Selector{{}}}

// original returns the program as the user has it: the same text under the same flags.
func (s *session) original() *variant { return &variant{texts: make([][]byte, len(s.Sources))} }

// restructure makes a variant in which, of the input's own regions, only those kept are parallel.
func (s *session) restructure(deciding transform.Options, kept []*ir.OpenMP) (*variant, error) {
	files, failures := program.Each(s.Sources, func(source Source) (*ir.File, error) { return source.keeping(kept) })
	for _, err := range failures {
		if err != nil {
			return nil, err
		}
	}
	read := slices.DeleteFunc(slices.Clone(files), func(f *ir.File) bool { return f == nil })
	results := transform.RestructureProgram(read, nil, deciding, nil)
	v := &variant{texts: make([][]byte, len(files)), results: make([]*transform.Result, len(files)), tolerance: toleranceOf(results, kept)}
	for i, file := range files {
		if file != nil {
			v.results[i], results = results[0], results[1:]
			v.texts[i] = emit.NumberedSource(v.results[i])
		}
	}
	return v, s.ctx.Err()
}

// keeping returns the source's tree without the directives of the regions that are not kept.
func (s Source) keeping(kept []*ir.OpenMP) (*ir.File, error) {
	if s.File == nil {
		return nil, nil
	}
	var dropped []*ir.OpenMP
	for _, r := range s.File.Routines {
		dropped = append(dropped, slices.DeleteFunc(regionsOf(s.File, r), func(d *ir.OpenMP) bool { return slices.Contains(kept, d) })...)
	}
	if dropped == nil {
		return s.File, nil
	}
	s.Reading.OpenMP = true
	file, err := parse.Read(&ir.Source{Path: s.File.Source.Path, Text: emit.WithoutDirectives(s.File, dropped)}, s.Language, s.Reading)
	if err == nil {
		file.Build = s.File.Build
		file.HasOpenMP = true // its routines may still be called from threads
	}
	return file, err
}

// toleranceOf is zero unless floating-point operations may run in another order.
func toleranceOf(results []*transform.Result, regions []*ir.OpenMP) Tolerance {
	var reordered []ir.Stmt
	for _, region := range regions {
		if combinesValues(region) {
			reordered = append(reordered, region)
		}
	}
	for _, result := range results {
		for _, r := range result.Routines {
			for _, loop := range r.Loops {
				if loop.Reordered {
					reordered = append(reordered, loop.Stmt)
				}
			}
		}
	}
	if reordered == nil {
		return Tolerance{}
	}
	tolerance := forDoublePrecision
	ir.Walk(reordered, func(stmt ir.Stmt) bool {
		if assignment, ok := stmt.(*ir.Assign); ok && isSinglePrecision(assignment.Target.Type()) {
			tolerance = forSinglePrecision
		}
		return true
	})
	return tolerance
}

func isSinglePrecision(t *ir.Type) bool {
	return t != nil && (t.Kind == ir.Real && t.Size <= 4 || t.Kind == ir.Complex && t.Size <= 8)
}

// combinesValues reports whether the threads of a region may add to one variable,
// which they may also do in a routine that they call.
func combinesValues(region *ir.OpenMP) (combines bool) {
	body := []ir.Stmt{region}
	ir.Walk(body, func(stmt ir.Stmt) bool {
		if d, ok := stmt.(*ir.OpenMP); ok {
			isReduction := func(c ir.Clause) bool { return c.Name == "reduction" }
			combines = combines || d.Construct == "parallel" || d.Construct == "critical" || d.Construct == "atomic" || slices.ContainsFunc(d.Clauses, isReduction)
		}
		_, isCall := stmt.(*ir.Eval)
		combines = combines || isCall
		return true
	})
	return combines
}
