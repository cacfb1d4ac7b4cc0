package launch

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/emit"
	"github.com/restructure/restructure/parse"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// runNative compiles the sources with our back end. There is no other compiler to
// fall back on, so whatever cannot be read is an error.
func (s *session) runNative(r *Request, units []*unit) error {
	if !r.Args.Has("-c", "-S") {
		return s.buildNative(r, slices.DeleteFunc(units, func(u *unit) bool { return u.kind == gcc.OtherSource }))
	}
	var failures []error
	for _, u := range units {
		if u.kind == gcc.OtherSource {
			failures = append(failures, s.crossTool(r, append(slices.Clone(u.flags), u.operand), s.Err))
		} else {
			failures = append(failures, s.compileNative(u))
		}
	}
	return errors.Join(failures...)
}

func (s *session) compileNative(u *unit) error {
	assembly, err := s.assemblyOf([]*unit{u})
	if err != nil {
		return err
	}
	switch output := u.Args.Value("-o"); {
	case !u.Args.Has("-S"):
		output = cmp.Or(output, u.stem()+".o")
		if err = s.assemble(u.Request, u.stem(), assembly, output); err == nil {
			err = recordNative(output, []*unit{u})
		}
	case output == "-":
		_, err = s.Out.Write(assembly)
	default:
		output = cmp.Or(output, u.stem()+".s")
		if err = os.WriteFile(output, assembly, 0o666); err != nil {
			err = program.FileError("write", output, err)
		}
	}
	if err != nil {
		return err
	}
	if err := s.listDependencies(u); err != nil {
		return err
	}
	s.writeNativeModules(u)
	return s.finish(u)
}

// listDependencies has the cross compiler write the file of -MD.
func (s *session) listDependencies(u *unit) error {
	if !u.flags.Has("-MD", "-MMD") {
		return nil
	}
	output := u.flags.Value("-o")
	words := []string{"-fsyntax-only", "-w", "-fopenmp"}
	if !u.flags.Has("-MF") {
		words = append(words, "-MF", cmp.Or(withoutSuffix(output), u.stem())+".d")
	}
	if !u.flags.Has("-MT", "-MQ") {
		words = append(words, "-MQ", cmp.Or(output, u.stem()+".o"))
	}
	return s.crossTool(u.Request, slices.Concat(u.frontEndFlags(), gcc.Parse(words), gcc.Args{u.operand}), s.Err)
}

// frontEndFlags returns those that the cross compiler needs to read a unit.
func (u *unit) frontEndFlags() gcc.Args {
	return u.flags.Without("-c", "-S", "-o").Where(func(a gcc.Arg) bool {
		return !a.IsForLinker() && !strings.HasPrefix(a.Flag, "-march=")
	})
}

// buildNative makes one module of all the sources, and links it in the place of the first.
func (s *session) buildNative(r *Request, units []*unit) error {
	if err := r.findTools(); err != nil {
		return err
	}
	args, own := slices.Clone(r.Args), ""
	if len(units) > 0 {
		assembly, err := s.assemblyOf(units)
		if err != nil {
			return err
		}
		if own, err = s.assembleForLink(r, units[0].stem(), assembly); err != nil {
			return err
		}
		if err := recordNative(own, units); err != nil {
			return err
		}
		isSource := func(a gcc.Arg) bool {
			return a.Flag == "" && slices.ContainsFunc(units, func(u *unit) bool { return u.path() == a.Value })
		}
		args[slices.IndexFunc(args, isSource)] = gcc.Operand(own)
		args = slices.DeleteFunc(args, isSource)
	}
	for _, u := range units {
		if err := s.listDependencies(u); err != nil {
			return err
		}
		if err := s.finish(u); err != nil {
			return err
		}
	}
	args, err := s.linkWhole(r, args, own)
	if err != nil {
		return err
	}
	return s.linkNative(r, args)
}

func (s *session) assemblyOf(units []*unit) (assembly []byte, err error) {
	if signal := s.await(func() { assembly, err = guarded(func() ([]byte, error) { return s.generate(units) }) }); signal != nil {
		return nil, signal
	}
	return assembly, err
}

// optionsOf returns the back end's options for units that make one module.
func optionsOf(units []*unit) (backend.Options, error) {
	options := *units[0].Native
	for _, u := range units {
		if err := obey(u.flags, &options); err != nil {
			return options, err
		}
		options.AssumeAliasing = options.AssumeAliasing || u.flags.Disabled("strict-aliasing")
	}
	return options, nil
}

func (s *session) generate(units []*unit) ([]byte, error) {
	options, err := optionsOf(units)
	if err != nil {
		return nil, err
	}
	readings := make([]parse.Options, len(units))
	files, failures := program.Each(units, func(u *unit) (file *ir.File, err error) {
		file, readings[slices.Index(units, u)], err = u.readNative(s.In)
		return file, err
	})
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, warning := range file.Warnings {
			io.WriteString(s.Err, emit.Diagnostic(warning))
		}
	}
	deciding := units[0].Deciding
	deciding.AssumeAliasing = options.AssumeAliasing
	deciding.SkipReports = deciding.SkipReports && deciding.Plan == nil // they tell which loops are cold
	results := transform.RestructureProgram(files, nil, deciding, nil)
	if err := program.Diagnose(results, s.Err); err != nil {
		return nil, err
	}
	compiled, err := CompileResults(results, readings, options)
	if err != nil {
		return nil, err
	}
	for i, u := range units {
		u.result = results[i]
		u.listings = u.SGI.Files(u.path(), results[i], compiled.Schedules...)
	}
	return compiled.Assembly, nil
}

func (u *unit) readNative(stdin io.Reader) (file *ir.File, options parse.Options, err error) {
	if u.recipe, err = u.nativeRecipe(); err != nil {
		return nil, options, err
	}
	options = u.recipe.Reading
	var source *ir.Source
	if u.path() == "-" {
		source, err = program.LoadFrom(stdin, "<stdin>")
	} else {
		source, err = program.Load(u.path())
	}
	if err == nil {
		file, err = parse.Read(source, languageOf(u.kind), options)
	}
	if err == nil {
		err = u.flags.CheckBackslashes(file)
	}
	u.source, u.file = source, file
	return file, options, err
}

// CompileResults hands the rewritten sources to the back end. Each is read again, as
// its original was, so that what a user can review is what runs.
func CompileResults(results []*transform.Result, readings []parse.Options, options backend.Options) (*backend.Result, error) {
	files, failures := program.Each(results, func(result *transform.Result) (*ir.File, error) {
		return readRewritten(result, readings[slices.Index(results, result)])
	})
	if err := errors.Join(failures...); err != nil {
		return nil, inOriginal(err, results)
	}
	options.IsCold = coldPlaces(results)
	compiled, err := backend.Compile(files, options)
	return compiled, inOriginal(err, results)
}

func readRewritten(result *transform.Result, reading parse.Options) (*ir.File, error) {
	file := result.File
	if !file.HasOpenMP && bytes.Equal(emit.Source(result), file.Source.Text) {
		return file, nil
	}
	reading.OpenMP, reading.StackLocals, reading.StaticLocals = true, true, false
	return parse.Read(&ir.Source{Path: file.Source.Path, Text: emit.NumberedSource(result)}, file.Language, reading)
}

// inOriginal moves a diagnostic from a rewritten source to the line that the user wrote.
func inOriginal(err error, results []*transform.Result) error {
	d, ok := errors.AsType[*ir.Diagnostic](err)
	if !ok {
		return err
	}
	path, line := d.Span.Presumed()
	for _, result := range results {
		if source := result.File.Source; source.Path == path && source != d.Span.Source {
			lines := slices.Collect(bytes.Lines(source.Text))
			start := len(bytes.Join(lines[:min(line, len(lines))-1], nil))
			_, column := d.Span.Source.Position(d.Span.Start)
			start += min(column, len(lines[min(line, len(lines))-1])) - 1
			return &ir.Diagnostic{Span: ir.Span{Source: source, Start: start, End: start}, Message: d.Message}
		}
	}
	return err
}
