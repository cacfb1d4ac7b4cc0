package launch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/restructure/restructure/backend"
	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// This file is whole.go for the back end. The sources are not only restructured as one program: those with the same
// options become one module, so that calls between them can be inlined.
//
//	main.o, libblend.a(blend.o)       each right on its own, with a record of its command
//	main.f, blend.f                   are read again, and compiled to one object for this link

// nativePrefix starts the digest in the record of an object that the back end made. No other link will take it up.
const nativePrefix = "mips4 "

// nativeDigest covers the sources of the modules that a file uses, from which the back end takes their layouts.
func nativeDigest(file *ir.File) string {
	digest := sha256.New()
	for _, use := range file.Uses {
		if use.Source != nil {
			digest.Write(use.Source.Text)
		}
	}
	return fmt.Sprintf("%s%s %.16x", nativePrefix, textDigest(file), digest.Sum(nil))
}

// recordNative says in an object how it was made from its units.
func recordNative(object string, units []*unit) error {
	var text []byte
	for _, u := range units {
		if u.Words == nil || u.FileByFile || u.path() == "-" {
			return nil
		}
		r := newRecord(u, u.result, false)
		r.Text = nativeDigest(u.file)
		encoded, _ := json.Marshal(r)
		text = append(text, encoded...)
	}
	if info, err := os.Stat(object); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return addSections(object, map[string]section{recordSection: {flags: excluded, data: text}})
}

// nativeProgram is the work on one link.
type nativeProgram struct {
	wholeProgram
	// options holds those of each member that has been read, and rewritten its restructured file.
	options   map[*member]backend.Options
	rewritten map[*member]*ir.File
}

// linkWhole returns the linker's arguments with new objects for those whose sources can be read. The command itself
// has just made the object own, if that is not "". The objects are right as they are, so it fails only at a signal.
func (s *session) linkWhole(r *Request, args gcc.Args, own string) (gcc.Args, error) {
	if r.FileByFile || args.Has("-r") || mayRedirect(args) {
		return args, nil
	}
	p := &nativeProgram{
		wholeProgram: wholeProgram{session: s, args: args, linkage: survey(args)},
		options:      map[*member]backend.Options{}, rewritten: map[*member]*ir.File{},
	}
	if !p.findMembers(own) {
		return args, nil
	}
	modules, err := p.modules(r)
	if err == nil {
		args, err = p.withModules(r, modules)
	}
	if exit, ok := errors.AsType[*Exit](err); ok && exit.Signal != 0 {
		return nil, err
	} else if err != nil {
		return p.args, nil
	}
	return args, nil
}

// findMembers reports whether there are two objects to join.
func (p *nativeProgram) findMembers(own string) bool {
	room, objects := mostStatements, 0
	for _, o := range p.objects {
		isForeign := func(r *record) bool { return !strings.HasPrefix(r.Text, nativePrefix) }
		isPartialLink := len(o.records) > 1 && o.path != own
		if len(o.records) == 0 || isPartialLink || o.isDoubtful || slices.ContainsFunc(o.records, isForeign) {
			continue
		}
		for _, r := range o.records {
			room -= r.Statements
		}
		text, err := o.bytes()
		if err != nil || room < 0 {
			continue
		}
		objects++
		digest := fmt.Sprintf("%x", sha256.Sum224(text))
		for _, r := range o.records {
			p.members = append(p.members, &member{remake: remake{object: o, record: r}, digest: digest})
		}
	}
	return objects > 1
}

// module is the assembly for some members, which it gives by their indexes.
type module struct {
	Members  []int
	Assembly string
}

func (p *nativeProgram) modules(r *Request) (modules []module, err error) {
	key := p.key(r)
	if json.Unmarshal(program.Cached(key), &modules) == nil {
		return modules, nil
	}
	if err := inEachFolder(p.members, p.read, func(*member, error) error { return nil }); err != nil {
		return nil, err
	}
	if signal := p.await(func() { modules, err = guarded(p.compile) }); signal != nil {
		return nil, signal
	}
	if text, _ := json.Marshal(modules); err == nil && len(p.options) == len(p.members) {
		program.Cache(key, text)
	}
	return modules, err
}

// read finds the sources that are still those of their objects.
func (p *nativeProgram) read(members []*member) error {
	return p.await(func() {
		program.Each(members, func(m *member) (any, error) {
			return guarded(func() (any, error) { return nil, p.reread(m) })
		})
		for _, m := range members {
			if m.file == nil {
				continue
			}
			options, err := optionsOf([]*unit{m.unit})
			if err != nil {
				m.file = nil
				continue
			}
			p.options[m] = options
		}
	})
}

func (p *nativeProgram) reread(m *member) error {
	request, err := p.Parse(m.Words)
	if err != nil || request.Native == nil {
		return err
	}
	at := slices.IndexFunc(request.Args, func(a gcc.Arg) bool { return a.Flag == "" && a.Value == m.Source })
	m.unit = newUnit(request, request.Args[at])
	file, _, err := m.unit.readNative(nil)
	if err == nil && nativeDigest(file) == m.Text {
		m.file = file
	}
	return err
}

// alike returns the members that have been read, in groups that have the same options.
func (p *nativeProgram) alike() (groups [][]*member) {
	byOptions := map[string][]*member{}
	for _, m := range p.members {
		if m.file != nil {
			deciding := m.unit.Deciding
			deciding.Plan = nil
			name := fmt.Sprint(p.options[m], deciding, tuningDigest(m.unit.Deciding.Plan))
			byOptions[name] = append(byOptions[name], m)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byOptions)) {
		groups = append(groups, byOptions[name])
	}
	return groups
}

var errUndecided = errors.New("the program could not be restructured")

func (p *nativeProgram) compile() (modules []module, err error) {
	var all []*ir.File
	isRead := map[*object]bool{}
	for _, m := range p.members {
		if was, isSeen := isRead[m.object]; isSeen && was != (m.file != nil) {
			return nil, errUndecided // an object is replaced whole or not at all
		}
		isRead[m.object] = m.file != nil
		if m.file != nil {
			all = append(all, m.file)
		}
	}
	around := boundaryOf(p.args, p.linkage, isRead)
	for _, members := range p.alike() {
		deciding := members[0].unit.Deciding
		deciding.Library, deciding.Sealed = around.IsLibrary, around.Sealed
		deciding.NoParallel = deciding.NoParallel || around.Hazard != ""
		deciding.AssumeAliasing = p.options[members[0]].AssumeAliasing
		deciding.SkipReports = deciding.Plan == nil
		made, err := p.compileGroup(members, restructureAmong(members, all, deciding))
		if err != nil {
			return nil, err
		}
		modules = append(modules, made)
	}
	return modules, nil
}

func (p *nativeProgram) compileGroup(members []*member, results []*transform.Result) (made module, err error) {
	if results == nil || program.Diagnose(results, io.Discard) != nil {
		return made, errUndecided
	}
	readAgain := func(inOneFolder []*member) error {
		files, failures := program.Each(inOneFolder, func(m *member) (*ir.File, error) {
			return readRewritten(results[slices.Index(members, m)], m.unit.recipe.Reading)
		})
		for i, m := range inOneFolder {
			p.rewritten[m] = files[i]
		}
		return errors.Join(failures...)
	}
	if err := inEachFolder(members, readAgain, func(_ *member, err error) error { return err }); err != nil {
		return made, err
	}
	var files []*ir.File
	for _, m := range members {
		files = append(files, p.rewritten[m])
		made.Members = append(made.Members, slices.Index(p.members, m))
	}
	options := p.options[members[0]]
	options.IsCold = coldPlaces(results)
	compiled, err := backend.Compile(files, options)
	if err == nil {
		made.Assembly = string(compiled.Assembly)
	}
	return made, err
}

// withModules puts each module in the place of the first of its objects, and an empty one in those of the others.
func (p *nativeProgram) withModules(r *Request, modules []module) (gcc.Args, error) {
	nothing, err := backend.Compile(nil, *r.Native)
	if err != nil {
		return nil, err
	}
	empty, err := p.assembleForLink(r, "empty", nothing.Assembly)
	if err != nil {
		return nil, err
	}
	fresh := map[*object]string{}
	for _, made := range modules {
		first := p.members[made.Members[0]]
		for _, i := range made.Members {
			fresh[p.members[i].object] = empty
			if p.members[i].argument < first.argument {
				first = p.members[i]
			}
		}
		stem := withoutSuffix(filepath.Base(first.Source))
		if fresh[first.object], err = p.assembleForLink(r, stem, []byte(made.Assembly)); err != nil {
			return nil, err
		}
	}
	args, err := p.replaced(p.args, p.linkage, fresh)
	if err == nil && !slices.Equal(membersOf(p.linkage, fresh), membersOf(survey(args), nil)) {
		err = errors.New("the archives would serve other members")
	}
	return args, err
}

// membersOf names the members that archives serve on demand, but for those that are replaced.
func membersOf(l linkage, replaced map[*object]string) (names []string) {
	for _, in := range l.inputs {
		for _, o := range in.objects {
			if in.onDemand && replaced[o] == "" && slices.Contains(l.objects, o) {
				names = append(names, fmt.Sprint(o.path, o.offset))
			}
		}
	}
	return names
}

func (s *session) assembleForLink(r *Request, stem string, assembly []byte) (string, error) {
	folder, err := s.newFolder()
	if err != nil {
		return "", err
	}
	object := filepath.Join(folder, stem+".o")
	return object, s.assemble(r, stem, assembly, object)
}
