package launch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/program"
	"github.com/restructure/restructure/parse/ir"
	"github.com/restructure/restructure/transform"
)

// refresher brings the objects of one link into agreement.
type refresher struct {
	*session
	// localData names the blocks of -Xlocaldata.
	localData []string
	// linked holds what the objects define, and sources the files that they were made from.
	linked  []transform.Definition
	sources []string
}

// stale is an object to make again.
type stale struct {
	*object
	*record
	// broken lists the summaries that it relied on in vain.
	broken []transform.Definition
	// optional is set if the object is right, but was made not knowing which of some rivals would be linked.
	optional bool
	fresh    *unit
}

// refresh returns the linker's arguments with each stale object replaced.
func (s *session) refresh(r *Request, args gcc.Args) (gcc.Args, error) {
	objects := linkedRecords(args)
	f := &refresher{session: s, localData: r.SGI.Directives.LocalData}
	for _, o := range objects {
		for _, record := range o.records {
			if !f.sharesLocalData(record) {
				f.linked, f.sources = append(f.linked, record.Defines...), append(f.sources, record.sourcePath())
			}
		}
	}
	var all []*stale
	var approvals []string
	byDir := map[string][]*stale{}
	for _, o := range objects {
		for _, record := range o.records {
			st := &stale{object: o, record: record, broken: transform.Stale(record.Relies, f.linked)}
			if len(st.broken) == 0 && !f.sharesLocalData(record) {
				if symbol := record.approval(); symbol != "" && !args.Has("-r") {
					approvals = append(approvals, "-Wl,--defsym="+symbol+"=0")
					st.optional = record.SerialCalls && len(o.records) == 1 && !o.isMember
				}
				if !st.optional {
					continue
				}
			}
			if len(o.records) > 1 {
				return nil, st.refusal(errors.New("it is the result of a partial link"))
			}
			all, byDir[record.Dir] = append(all, st), append(byDir[record.Dir], st)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(byDir)) {
		if err := f.rebuildIn(dir, byDir[dir]); err != nil {
			return nil, err
		}
	}
	all = slices.DeleteFunc(all, func(st *stale) bool { return st.fresh == nil })
	slices.SortStableFunc(all, func(a, b *stale) int { return b.argument - a.argument })
	args = slices.Clone(args)
	for _, st := range all {
		// Ahead of an archive, the new object serves the symbols that the member would.
		if fresh := gcc.Operand(st.fresh.object); st.isMember {
			args = slices.Insert(args, st.argument, fresh)
		} else {
			args[st.argument] = fresh
			f.keep(st)
		}
	}
	return append(args, gcc.Parse(approvals)...), nil
}

func (r *record) sourcePath() string {
	if filepath.IsAbs(r.Source) {
		return r.Source
	}
	dir, _ := filepath.EvalSymlinks(r.Dir) // ".." leaves a link's target, not the link
	return filepath.Join(dir, r.Source)
}

func (f *refresher) sharesLocalData(r *record) bool {
	return slices.ContainsFunc(f.localData, func(name string) bool {
		return slices.Contains(r.Blocks, strings.ToLower(name)) || slices.Contains(r.Blocks, blockSymbol(name))
	})
}

// rebuildIn makes objects again in the directory where they were first made.
func (f *refresher) rebuildIn(dir string, objects []*stale) (err error) {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.Chdir(dir); err != nil {
		for _, st := range objects {
			if refusal := st.refusal(program.FileError("enter", dir, err)); refusal != nil {
				return refusal
			}
		}
		return nil
	}
	defer func() { err = cmp.Or(err, os.Chdir(here)) }()
	known := contexts{}
	for _, st := range objects {
		if len(st.broken) > 0 {
			fmt.Fprintf(f.Err, "restructure: note: %s; compiling %s again\n", st.reason(), st.Source)
		}
		var obstacle error
		if err := f.await(func() { st.fresh, obstacle = f.restructureAgain(st, known) }); err != nil {
			return err
		}
		if obstacle != nil && !st.optional {
			return st.refusal(obstacle)
		}
	}
	objects = slices.DeleteFunc(slices.Clone(objects), func(st *stale) bool { return st.fresh == nil })
	_, failures := program.Each(objects, func(st *stale) (struct{}, error) { return struct{}{}, f.compileAgain(st) })
	return cmp.Or(failures...)
}

func (f *refresher) restructureAgain(st *stale, known contexts) (*unit, error) {
	r, err := f.Parse(st.Words)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(r.Args, func(a gcc.Arg) bool { return a.Flag == "" && a.Value == st.Source })
	if at < 0 {
		return nil, errors.New("its record is damaged")
	}
	u := newUnit(r, r.Args[at])
	file, err := guarded(u.read)
	if err != nil {
		return nil, err
	}
	if file == nil || !slices.Equal(transform.Definitions(file), st.Defines) {
		return nil, fmt.Errorf("%s has changed since", st.Source)
	}
	if f.sharesLocalData(st.record) {
		r.Reading.SGI.LocalData = slices.Concat(r.Reading.SGI.LocalData, f.localData)
		if file, err = guarded(u.read); err != nil {
			return nil, err
		}
	}
	var context []*ir.File
	if len(st.Relies) > 0 {
		// A source counts only if it still reads as what is being linked.
		context = slices.DeleteFunc(known.among(u, []*ir.File{file}, func() []string { return f.sources }), func(other *ir.File) bool {
			return len(transform.Stale(transform.Definitions(other), f.linked)) > 0
		})
	}
	if decide([]*unit{u}, []*ir.File{file}, context); u.obstacle != nil {
		return nil, u.obstacle
	}
	u.record, u.listings = newRecord(u, u.result), nil
	return u, nil
}

// compileAgain writes nothing but the object, and does not fall back on the
// original, since other objects may rely on this one.
func (f *refresher) compileAgain(st *stale) error {
	folder, err := f.newFolder()
	if err != nil {
		return err
	}
	u := st.fresh
	u.object = filepath.Join(folder, u.stem()+".o")
	u.flags = u.flags.Where(func(a gcc.Arg) bool {
		return a.Flag != "-o" && !a.IsForLinker() && !strings.HasPrefix(a.Flag, "-M") && !strings.HasPrefix(a.Flag, "-Wp,-M")
	})
	u.flags = append(u.flags, gcc.Parse(append(u.quiet(), "-w", "-c", "-o", u.object))...)
	if err := f.compileRestructured(u, f.Err); err != nil {
		st.fresh = nil
		return st.refusal(errors.New("the compiler failed"))
	}
	return f.finish(u)
}

// keep puts a rebuilt object in the old one's place, to spare the next link. That is
// only done after an edit: an object made for other files may serve another program.
// The time stays, or make would do more in its next run.
func (f *refresher) keep(st *stale) {
	for _, old := range st.broken {
		if !slices.ContainsFunc(f.linked, func(d transform.Definition) bool {
			return d.Symbol == old.Symbol && filepath.Base(d.Path) == filepath.Base(old.Path)
		}) {
			return
		}
	}
	info, err := os.Lstat(st.path)
	text, unread := os.ReadFile(st.fresh.object)
	if err != nil || unread != nil || !info.Mode().IsRegular() || st.optional || f.sharesLocalData(st.record) {
		return
	}
	staged := fmt.Sprintf("%s.%d", st.path, os.Getpid())
	defer os.Remove(staged)
	if os.WriteFile(staged, text, info.Mode().Perm()) == nil && os.Chtimes(staged, time.Time{}, info.ModTime()) == nil {
		os.Rename(staged, st.path)
	}
}

func (st *stale) reason() string {
	name := st.path
	if st.isMember {
		name = fmt.Sprintf("%s(%s)", st.path, filepath.Base(st.Source))
	}
	if len(st.broken) == 0 {
		return name + " shares a COMMON block that -Xlocaldata names"
	}
	return fmt.Sprintf("%s is stale: it relies on %s in %s, which is not what is being linked", name, st.broken[0].Symbol, st.broken[0].Path)
}

// refusal is nil if the old object will do.
func (st *stale) refusal(cause error) error {
	if st.optional {
		return nil
	}
	return fmt.Errorf("%s, and it cannot be rebuilt here: %v", st.reason(), cause)
}
