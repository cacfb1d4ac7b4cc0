package verify

import (
	"bytes"
	"math"
	"os/exec"
	"syscall"
	"time"
)

const forever = time.Duration(math.MaxInt64)

// process is one run of a program, which may be paused.
type process struct {
	command        *exec.Cmd
	folder         *folder
	stdout, stderr bytes.Buffer
	// elapsed leaves out the pauses. At the limit, the process is killed.
	elapsed, limit time.Duration

	ended            chan error
	isOver, timedOut bool
	// err is what the command has failed with.
	err error
}

// proceed lets the process run until it is over, or pauses it after a turn.
func (p *process) proceed(turn time.Duration) {
	start := time.Now()
	defer func() { p.elapsed += time.Since(start) }()
	if p.ended == nil {
		p.launch()
	} else {
		p.signal(syscall.SIGCONT)
	}
	left := p.limit - p.elapsed
	select {
	case p.err = <-p.ended:
		p.isOver = true
	case <-time.After(min(turn, left)):
		if turn < left {
			p.signal(syscall.SIGSTOP)
			return
		}
		p.signal(syscall.SIGKILL)
		p.err = <-p.ended
		p.isOver, p.timedOut = true, true
	}
}

func (p *process) launch() {
	p.ended = make(chan error, 1)
	if err := p.command.Start(); err != nil {
		p.ended <- err
		return
	}
	go func() { p.ended <- p.command.Wait() }()
}

// signal does nothing to a process that has just ended, or has never started.
func (p *process) signal(s syscall.Signal) {
	if p.command.Process != nil {
		_ = p.command.Process.Signal(s)
	}
}

// memory returns the most bytes that the process held, once it is over.
func (p *process) memory() int64 {
	if p.command.ProcessState == nil {
		return 0
	}
	return int64(p.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10
}
