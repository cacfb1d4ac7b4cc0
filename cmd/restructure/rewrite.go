package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/restructure/restructure/cmd/internal/output"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/cmd/internal/sgi"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// restructureAll reads the inputs as one program, prints their warnings, and decides what to do with their loops.
func (s *settings) restructureAll(inputs []input, c console) ([]*transform.Result, error) {
	io.WriteString(c.err, s.sgi.Remarks()+strings.Join(s.remarks, ""))
	s.indexModules(s.paths, nil)
	bar := program.NewBar(c.progress, "reading", len(inputs))
	files, failures := program.Each(inputs, func(in input) (*ir.File, error) {
		defer bar.Step()
		source, err := s.load(in, c.in)
		if err != nil {
			return nil, err
		}
		recipe, err := s.recipeOf(in.path, in.language)
		if err != nil {
			return nil, err
		}
		file, err := parse.Read(source, in.language, recipe.Reading)
		if err != nil {
			return nil, err
		}
		file.Build = s.commands[in.path].build()
		return file, s.compilerFlags(in.path, in.language).CheckBackslashes(file)
	})
	for i, file := range files {
		if failures[i] == nil {
			for _, warning := range file.Warnings {
				io.WriteString(c.err, emit.Diagnostic(warning))
			}
		}
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	if err := output.CheckIncludes(s.targets(inputs), files...); err != nil {
		return nil, err
	}
	if err := s.review.checkSelection(s.deciding.Selection, files); err != nil {
		return nil, err
	}
	s.checkPlan(files, c)
	options, dumps := s.deciding, map[*ir.File][]byte{}
	if len(s.dump) > 0 {
		options.Trace = s.tracer(files, dumps)
	}
	bar = program.NewBar(c.progress, "analysing", len(inputs))
	results := transform.RestructureProgram(files, nil, options, func(int, int) { bar.Step() })
	for _, file := range files {
		c.err.Write(dumps[file])
	}
	return results, program.Diagnose(results, c.err)
}

// tracer collects what --dump prints by file, since files are worked on in no fixed order.
func (s *settings) tracer(files []*ir.File, dumps map[*ir.File][]byte) func(string, *ir.Routine, []ir.Stmt) {
	homes := map[*ir.Routine]*ir.File{}
	for _, file := range files {
		for _, r := range file.Routines {
			homes[r] = file
		}
	}
	var mutex sync.Mutex
	return func(pass string, r *ir.Routine, proposal []ir.Stmt) {
		if file := homes[r]; file != nil && (slices.Contains(s.dump, pass) || slices.Contains(s.dump, everyPass)) {
			mutex.Lock()
			defer mutex.Unlock()
			dumps[file] = fmt.Appendf(dumps[file], "--- %s: %s in %s\n%s", file.Source.Path, pass, r.Name, emit.Statements(file, r, proposal))
		}
	}
}

// deliver writes what was asked for. Standard output comes last, so that it
// stays empty if a file cannot be written.
func (s *settings) deliver(inputs []input, results []*transform.Result, c console) error {
	text, files, err := s.review.present(s, results, c.colour && s.output == "")
	if err != nil {
		return err
	}
	if s.printsSource() {
		text = emit.Source(results[0])
	}
	if s.outDir != "" {
		texts, _ := program.Each(results, func(r *transform.Result) ([]byte, error) { return emit.Source(r), nil })
		for i, in := range inputs {
			files = append(files, output.File{Path: in.destination, Text: texts[i], MakeFolder: true})
		}
	}
	if s.output != "" {
		files, text = append(files, output.File{Path: s.output, Text: text}), nil
	}
	var listings []sgi.File
	for i, in := range inputs {
		listings = append(listings, s.sgi.Files(in.path, results[i])...)
	}
	for _, listing := range listings {
		files = append(files, output.File{Path: listing.Path, Text: listing.Text})
	}
	if err := writeFiles(files); err != nil {
		return err
	}
	for _, listing := range listings {
		listing.Backdate()
	}
	_, err = c.out.Write(text)
	return err
}
