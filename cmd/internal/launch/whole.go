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

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// This file restructures the whole program at its link, as link-time optimization does.
//
//	main.o, libcolumn.a(column.o)     each right on its own, with a record of its command
//	main.f, column.f                  are read again, as one program
//	main.o                            has a loop that now gets threads, so it is compiled again for this link

// mostStatements limits the sources that one link reads. The objects past it are linked as they are.
const mostStatements = 150_000

// member is an object of the link whose source may be read.
type member struct {
	remake
	// digest is that of the object's bytes. It stands for the compiler, the flags and the modules too.
	digest string

	// file is nil unless the object's source has been read, and is unchanged.
	file *ir.File
	// key names the object's replacement in the cache, and fresh is its path. They are "" if it needs none.
	key, fresh string
	// isRight is set once the object or its replacement is known to suit the program.
	isRight bool
}

// wholeProgram is the work on one link.
type wholeProgram struct {
	*session
	// args holds the arguments as they were given.
	args gcc.Args
	linkage
	// own lists the sources of the link's own command.
	own     []*unit
	members []*member
}

// restructure returns the linker's arguments, with new objects for those that gain from the whole program
// or would be wrong in it, and whether there is one.
func (w *wholeProgram) restructure(r *Request, args gcc.Args) (gcc.Args, bool, error) {
	hazard := hazardOf(w.linkage)
	if !r.FileByFile && len(r.SGI.Directives.LocalData) == 0 && (hazard != "" || !mayRedirect(w.args)) {
		w.findMembers()
	}
	hasLoops := slices.ContainsFunc(w.members, func(m *member) bool { return m.Loops > 0 })
	if hasLoops && !w.isDecided() {
		if key := w.key(r); !w.recall(key) {
			if err := w.rebuild(); err != nil {
				return nil, false, err
			}
			w.remember(key)
		}
	}
	fresh, right := map[*object]string{}, map[*object]bool{}
	for _, m := range w.members {
		right[m.object] = m.isRight
		if m.fresh != "" {
			fresh[m.object] = m.fresh
		}
	}
	args, err := w.replaced(args, w.linkage, fresh)
	stubborn := slices.IndexFunc(w.objects, func(o *object) bool { return o.hasThreads && !right[o] })
	if hazard != "" && stubborn >= 0 && !w.args.Has("-shared") {
		fmt.Fprintf(w.Err, "restructure: note: %s; %s cannot be compiled again, so the program keeps to one thread\n",
			hazard, w.objects[stubborn].path)
		args = append(args, gcc.Next([]string{"-Wl,--defsym=restructure_one_thread=main"}))
	}
	return args, len(fresh) > 0, err
}

// ownUnit returns the unit from which the link's own command has made an object, or nil.
func (w *wholeProgram) ownUnit(m *member) *unit {
	if i := slices.IndexFunc(w.own, func(u *unit) bool { return u.object == m.path }); i >= 0 {
		return w.own[i]
	}
	return nil
}

// isDecided reports whether the command has just restructured these very sources as one program, and
// the other inputs have turned out as it took them to be.
func (w *wholeProgram) isDecided() bool {
	isForeign := func(m *member) bool { return w.ownUnit(m) == nil }
	if len(w.members) != len(w.own) || slices.ContainsFunc(w.members, isForeign) || len(w.own[0].Context) > 0 {
		return false
	}
	around := w.boundary(func(*member) bool { return true })
	return around.IsLibrary == w.own[0].mayBeLibrary() && len(around.Sealed) == 0 && around.Hazard == ""
}

func (w *wholeProgram) findMembers() {
	room := mostStatements
	for _, o := range w.objects {
		if len(o.records) != 1 || o.records[0].Text == "" || o.isDoubtful {
			continue
		}
		if room -= o.records[0].Statements; room < 0 {
			return
		}
		if text, err := o.bytes(); err == nil {
			digest := fmt.Sprintf("%x", sha256.Sum224(text))
			w.members = append(w.members, &member{remake: remake{object: o, record: o.records[0]}, digest: digest})
		}
	}
}

// boundary describes the program around those of the members that pass a test.
func (w *wholeProgram) boundary(isRead func(*member) bool) boundary {
	read := map[*object]bool{}
	for _, m := range w.members {
		read[m.object] = isRead(m)
	}
	return boundaryOf(w.args, w.linkage, read)
}

// key names the outcome of the link in the cache.
func (w *wholeProgram) key(r *Request) string {
	var digests []string
	for _, m := range w.members {
		digests = append(digests, m.digest)
	}
	return program.Key("link", digests, tuningDigest(r.Deciding.Plan), w.boundary(func(*member) bool { return true }))
}

// recall takes the replacements from an earlier link of the same objects, if the cache still has them all.
func (w *wholeProgram) recall(key string) bool {
	var keys []string
	if json.Unmarshal(program.Cached(key), &keys) != nil || len(keys) != len(w.members) {
		return false
	}
	paths := make([]string, len(keys))
	for i, key := range keys {
		if paths[i] = w.fromCache(key, w.members[i]); key != "" && paths[i] == "" {
			return false
		}
	}
	for i, m := range w.members {
		m.fresh, m.isRight = paths[i], true
	}
	return true
}

// fromCache returns a path in the workspace for a cached object, or "".
func (w *wholeProgram) fromCache(key string, m *member) string {
	if key == "" {
		return ""
	}
	text := program.Cached(key)
	if len(text) == 0 {
		return ""
	}
	path, err := w.write(withoutSuffix(filepath.Base(m.Source))+".o", text)
	if err != nil {
		return ""
	}
	return path
}

// remember keeps the outcome, unless a missing source or a failure has had a say in it.
func (w *wholeProgram) remember(key string) {
	var keys []string
	for _, m := range w.members {
		if !m.isRight {
			return
		}
		keys = append(keys, m.key)
	}
	text, _ := json.Marshal(keys)
	program.Cache(key, text)
}

func (w *wholeProgram) rebuild() error {
	// An object whose folder is gone is right as it is.
	leave := func(*member, error) error { return nil }
	if err := inEachFolder(w.members, w.recallModules, leave); err != nil {
		return err
	}
	if err := inEachFolder(w.members, w.read, leave); err != nil {
		return err
	}
	var changed []*member
	if err := w.await(func() { changed = w.decide() }); err != nil {
		return err
	}
	return inEachFolder(changed, w.replaceAll, leave)
}

// replaceAll fails only at a signal.
func (w *wholeProgram) replaceAll(members []*member) error {
	for _, err := range asJobs(members, w.replace) {
		if exit, ok := errors.AsType[*Exit](err); ok && exit.Signal != 0 {
			return err
		}
	}
	return nil
}

// read finds the sources that are still those of their objects.
func (w *wholeProgram) read(members []*member) error {
	return w.await(func() {
		program.Each(members, func(m *member) (any, error) {
			if u, file := w.sourceOf(m); file != nil {
				file.Build = fmt.Sprint(m.Dir, u.Compiler, u.ownFlags().Words())
				m.unit, m.file = u, file
			}
			return nil, nil
		})
	})
}

// sourceOf returns no file for a source that has changed or gone, or whose module files have.
func (w *wholeProgram) sourceOf(m *member) (*unit, *ir.File) {
	var u *unit
	if own := w.ownUnit(m); own != nil {
		u = newUnit(own.Request, own.operand)
		u.recipe, u.source, u.file = own.recipe, own.source, own.file
	} else {
		u, _, _ = w.reread(&m.remake)
	}
	if u == nil || u.file == nil || textDigest(u.file) != m.Text || m.checkModules(u) != nil {
		return nil, nil
	}
	return u, u.file
}

// decide restructures the sources as one program, each under its own flags. It returns those whose plan changes.
func (w *wholeProgram) decide() (changed []*member) {
	around := w.boundary(func(m *member) bool { return m.file != nil })
	var all []*ir.File
	alike := map[string][]*member{}
	for _, m := range w.members {
		if m.file == nil {
			continue
		}
		all = append(all, m.file)
		m.isRight = m.Loops == 0
		if !m.isRight {
			options := fmt.Sprint(m.unit.Deciding)
			alike[options] = append(alike[options], m)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(alike)) {
		members, options := alike[name], alike[name][0].unit.Deciding
		options.Library, options.Sealed, options.SkipReports = around.IsLibrary, around.Sealed, true
		options.Interposable = mayRedirect(w.args)
		options.NoParallel = options.NoParallel || around.Hazard != ""
		for i, result := range restructureAmong(members, all, options) {
			m := members[i]
			m.isRight = result.Plan() == m.Plan && tuningDigest(result.Tuning) == m.Tuning
			if !m.isRight {
				m.unit.result = result
				changed = append(changed, m)
			}
		}
	}
	return changed
}

// restructureAmong returns no results after a fault of ours, since the objects are right as they are.
func restructureAmong(members []*member, all []*ir.File, options transform.Options) []*transform.Result {
	var files []*ir.File
	isOwn := map[*ir.File]bool{}
	for _, m := range members {
		files = append(files, m.file)
		isOwn[m.file] = true
	}
	others := slices.DeleteFunc(slices.Clone(all), func(file *ir.File) bool { return isOwn[file] })
	results, _ := guarded(func() ([]*transform.Result, error) {
		return transform.RestructureProgram(files, others, options, nil), nil
	})
	return results
}

// replace makes a member's new object, or finds it in the cache. After a failure the old one stays.
func (w *wholeProgram) replace(m *member) error {
	u := m.unit
	if err := u.take(u.result, false); err != nil {
		return err
	}
	// It gives what the old object gave, for those that rely on that. No other link will see it.
	u.record.Defines, u.listings = m.Defines, nil
	m.key = program.Key("object", m.digest, string(u.rewritten))
	if m.fresh = w.fromCache(m.key, m); m.fresh == "" {
		if err := w.compileAgain(u, io.Discard); err != nil {
			return err
		}
		text, err := os.ReadFile(u.object)
		if err != nil {
			return err
		}
		program.Cache(m.key, text)
		m.fresh = u.object
	}
	m.isRight = true
	return nil
}
