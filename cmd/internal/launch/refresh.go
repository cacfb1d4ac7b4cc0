package launch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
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
	remake
	// broken lists the summaries that it relied on in vain.
	broken []transform.Definition
}

// refresh returns the linker's arguments with each stale object replaced, and whether there was one.
func (s *session) refresh(r *Request, args gcc.Args, l linkage) (gcc.Args, bool, error) {
	f := &refresher{session: s, localData: r.SGI.Directives.LocalData}
	f.noteDefinitions(l)
	var approvals []string
	var all []*stale
	for _, o := range l.objects {
		for _, record := range o.records {
			st := &stale{remake: remake{object: o, record: record}}
			if len(record.Relies) > 0 {
				st.broken = transform.Stale(record.Relies, f.linked)
			}
			switch symbol := record.approval(); {
			case len(st.broken) == 0 && !f.sharesLocalData(record):
				if symbol != "" && !args.Has("-r") {
					approvals = append(approvals, "-Wl,--defsym="+symbol+"=0")
				}
			case len(o.records) > 1:
				return nil, false, st.refusal(errors.New("it is the result of a partial link"))
			default:
				all = append(all, st)
			}
		}
	}
	if err := inEachFolder(all, f.rebuild, (*stale).refusal); err != nil {
		return nil, false, err
	}
	fresh := map[*object]string{}
	for _, st := range all {
		fresh[st.object] = st.unit.object
		f.keep(st)
	}
	args, err := s.replaced(args, l, fresh)
	return append(args, gcc.Parse(approvals)...), len(fresh) > 0, err
}

func (f *refresher) noteDefinitions(l linkage) {
	for _, o := range l.objects {
		for _, record := range o.records {
			if !f.sharesLocalData(record) && len(record.Defines) > 0 {
				f.linked = append(f.linked, record.Defines...)
				f.sources = append(f.sources, record.sourcePath())
			}
		}
	}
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

// rebuild makes objects again. The working directory is the one in which they were first made.
func (f *refresher) rebuild(objects []*stale) error {
	known := contexts{}
	for _, st := range objects {
		if len(st.broken) > 0 {
			fmt.Fprintf(f.Err, "restructure: note: %s; compiling %s again\n", st.reason(), st.Source)
		}
		var obstacle error
		if err := f.await(func() { st.unit, obstacle = f.restructureAgain(st, known) }); err != nil {
			return err
		}
		if obstacle != nil {
			return st.refusal(obstacle)
		}
	}
	return cmp.Or(asJobs(objects, func(st *stale) error {
		// There is no falling back on the original, since other objects may rely on this one.
		if f.compileAgain(st.unit, f.Err) != nil {
			return st.refusal(errors.New("the compiler failed"))
		}
		return nil
	})...)
}

func (f *refresher) restructureAgain(st *stale, known contexts) (*unit, error) {
	u, file, err := f.reread(&st.remake)
	if err != nil {
		return nil, err
	}
	if file == nil || !st.isMadeFrom(file) {
		return nil, fmt.Errorf("%s has changed since", st.Source)
	}
	// A record of release 1 names no module files.
	if err := st.checkModules(u); err != nil && len(st.Modules)+len(st.Uses) > 0 {
		return nil, err
	}
	if f.sharesLocalData(st.record) {
		u.Reading.SGI.LocalData = slices.Concat(u.Reading.SGI.LocalData, f.localData)
		if file, err = guarded(u.read); err != nil {
			return nil, err
		}
	}
	var context []*ir.File
	if len(st.Relies) > 0 {
		// A source counts only if it still reads as what is being linked.
		context = known.among(u, []*ir.File{file}, func() []string { return f.sources })
		context = slices.DeleteFunc(context, func(other *ir.File) bool {
			return len(transform.Stale(transform.Definitions(other), f.linked)) > 0
		})
	}
	decide([]*unit{u}, []*ir.File{file}, context)
	if u.obstacle != nil {
		return nil, u.obstacle
	}
	u.record, u.listings = newRecord(u, u.result, true), nil
	u.record.Modules, u.record.Uses = st.Modules, u.recipe.Used(file)
	if !f.sharesLocalData(st.record) {
		u.record.Defines = st.Defines // which others rely on, and another release may spell in its own way
	}
	return u, nil
}

// isMadeFrom reports whether a file is still the object's source.
func (st *stale) isMadeFrom(file *ir.File) bool {
	if st.Text == textDigest(file) || slices.Equal(transform.Definitions(file), st.Defines) {
		return true
	}
	// A record with no plan has only the digests of its own release, so times decide, as they do for make.
	source, err := os.Stat(st.Source)
	return st.Plan == "" && err == nil && !source.ModTime().After(st.modified)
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
	text, unread := os.ReadFile(st.unit.object)
	if err != nil || unread != nil || !info.Mode().IsRegular() || st.isMember || f.sharesLocalData(st.record) {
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
	return fmt.Sprintf("%s is stale: it relies on %s in %s, which is not what is being linked",
		name, st.broken[0].Symbol, st.broken[0].Path)
}

func (st *stale) refusal(cause error) error {
	return fmt.Errorf("%s, and it cannot be rebuilt here: %v", st.reason(), cause)
}
