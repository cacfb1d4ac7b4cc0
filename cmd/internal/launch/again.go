package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/cmd/internal/modules"
	"github.com/restructure/restructure/parse/ir"
)

// This file compiles sources again for a link: where they were first compiled, and on the cores that make can spare.

var errNoFolder = errors.New("its folder is gone")

// remake is an object of a link that may be made again.
type remake struct {
	*object
	*record
	// unit is nil until its source has been read again.
	unit *unit
}

func (m *remake) folder() string { return m.Dir }

// reread reads an object's source under its own command. The working directory must be the record's.
func (s *session) reread(m *remake) (*unit, *ir.File, error) {
	request, err := s.Parse(m.Words)
	if err != nil {
		return nil, nil, err
	}
	at := slices.IndexFunc(request.Args, func(a gcc.Arg) bool { return a.Flag == "" && a.Value == m.Source })
	if at < 0 {
		return nil, nil, errors.New("its record is damaged")
	}
	u := newUnit(request, request.Args[at])
	file, err := guarded(u.read)
	return u, file, err
}

// inEachFolder does work on the objects that were made in each folder, with that as the working directory.
// For a folder that is gone it calls lost instead.
func inEachFolder[M interface{ folder() string }](all []M, work func([]M) error, lost func(M, error) error) error {
	byFolder := map[string][]M{}
	for _, m := range all {
		byFolder[m.folder()] = append(byFolder[m.folder()], m)
	}
	for _, folder := range slices.Sorted(maps.Keys(byFolder)) {
		err := inFolder(folder, func() error { return work(byFolder[folder]) })
		if errors.Is(err, errNoFolder) {
			err = lost(byFolder[folder][0], err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// inFolder does work in another working directory.
func inFolder(dir string, work func() error) error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if os.Chdir(dir) != nil {
		return fmt.Errorf("%w: %s", errNoFolder, dir)
	}
	return cmp.Or(work(), os.Chdir(here))
}

// ownFlags returns a unit's flags without those that name what it writes or links.
func (u *unit) ownFlags() gcc.Args {
	return u.flags.Where(func(a gcc.Arg) bool {
		return a.Flag != "-o" && !a.IsForLinker() && !strings.HasPrefix(a.Flag, "-M") &&
			!strings.HasPrefix(a.Flag, "-Wp,-M")
	})
}

// compileAgain writes nothing but an object in the workspace.
func (s *session) compileAgain(u *unit, messages io.Writer) error {
	folder, err := s.newFolder()
	if err != nil {
		return err
	}
	u.object = filepath.Join(folder, u.stem()+".o")
	u.flags = append(u.ownFlags(), gcc.Parse(append(u.quiet(), "-w", "-c", "-o", u.object))...)
	if u.kind.IsFortran() {
		u.flags = modules.Diverted(u.flags, folder)
	}
	if err := s.compileRestructured(u, messages); err != nil {
		return err
	}
	return s.finish(u)
}

var (
	jobserverFlag = regexp.MustCompile(`--jobserver-(?:auth|fds)=(?:fifo:(\S+)|(\d+),)`)
	jobsFlag      = regexp.MustCompile(`(?:^| )-j(\d+)`)
	// jobserver is the pipe that holds a token for each job that make can spare, or nil.
	// It is opened first of all, while no descriptor of ours can be mistaken for make's.
	jobserver = openJobserver(os.Getenv("MAKEFLAGS"))
)

func openJobserver(flags string) *os.File {
	match := jobserverFlag.FindStringSubmatch(flags)
	if match == nil {
		return nil
	}
	path := cmp.Or(match[1], "/proc/self/fd/"+match[2])
	if info, err := os.Stat(path); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return nil
	}
	pipe, _ := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0)
	return pipe
}

// mostJobs is the number of cores, or of make's jobs if that is less.
func mostJobs() int {
	jobs := runtime.GOMAXPROCS(0)
	if match := jobsFlag.FindStringSubmatch(os.Getenv("MAKEFLAGS")); match != nil {
		asked, _ := strconv.Atoi(match[1])
		jobs = max(min(jobs, asked), 1)
	}
	return jobs
}

// asJobs does work on every item, and returns the errors in their order. One job at a time is the link's own,
// and each other needs a token from make's jobserver, if there is one.
func asJobs[Item any](items []Item, work func(Item) error) []error {
	failures, queue := make([]error, len(items)), make(chan int, len(items))
	for i := range items {
		queue <- i
	}
	close(queue)
	doOne := func() {
		if i, ok := <-queue; ok {
			failures[i] = work(items[i])
		}
	}
	var workers sync.WaitGroup
	for job := range mostJobs() {
		workers.Go(func() {
			for len(queue) > 0 {
				if job == 0 || jobserver == nil {
					doOne()
				} else if !withToken(doOne) {
					return
				}
			}
		})
	}
	workers.Wait()
	return failures
}

// withToken does work if a token comes soon, and reports whether one may still come.
func withToken(work func()) bool {
	const patience = 50 * time.Millisecond
	token := make([]byte, 1)
	jobserver.SetReadDeadline(time.Now().Add(patience))
	if _, err := jobserver.Read(token); err != nil {
		return errors.Is(err, os.ErrDeadlineExceeded)
	}
	defer jobserver.Write(token)
	work()
	return true
}
