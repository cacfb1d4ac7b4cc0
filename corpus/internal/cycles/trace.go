// Package cycles counts what a MIPS object executes, from QEMU's trace: its instructions,
// or the cycles that a model of the R8000 takes over them.
package cycles

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"

	"github.com/restructure/restructure/corpus/internal/harness"
)

// Program is a static program, one of whose objects is measured.
type Program struct {
	dir         harness.Dir
	code        map[uint64]*instruction
	first, last uint64
}

var listed = regexp.MustCompile(`(?m)^ *(\w+):\t(\S+)\t?(\S*)`)

// Link links object with others, which may be flags too.
func Link(dir harness.Dir, object string, others ...string) (*Program, error) {
	var listing string
	for _, command := range [][]string{
		{harness.CrossTool("objcopy"), "--rename-section", ".text=measured", object, "measured.o"},
		harness.GFortran.ForMIPS().With("-static", "-fopenmp", "-Wl,-u,pthread_mutex_destroy", "measured.o", "-o", "measured").With(others...),
		{harness.CrossTool("objdump"), "-dz", "-j", "measured", "-M", "gpr-names=numeric", "--no-show-raw-insn", "measured"},
	} {
		var err error
		if listing, err = dir.Exec(command...); err != nil {
			return nil, err
		}
	}
	p := &Program{dir: dir, code: map[uint64]*instruction{}, first: ^uint64(0)}
	for _, line := range listed.FindAllStringSubmatch(listing, -1) {
		address := hex(line[1])
		p.code[address], p.first, p.last = decode(line[2], line[3]), min(p.first, address), address
	}
	return p, nil
}

func hex(digits string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(digits, "0x"), 16, 64) // the patterns admit nothing else
	return n
}

// trace runs the program on one thread, and gives each line of QEMU's log to read. It returns what the program printed.
func (p *Program) trace(flags, args []string, read func(line string)) (string, error) {
	var printed strings.Builder
	words := harness.QEMU.With(flags...).With("-dfilter", fmt.Sprintf("%#x..%#x", p.first, p.last), "-D", "/dev/stderr", "./measured").With(args...)
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env, command.Stdout = string(p.dir), append(os.Environ(), "OMP_NUM_THREADS=1"), &printed
	log, err := command.StderrPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return "", err
	}
	for lines := bufio.NewScanner(log); lines.Scan(); {
		read(lines.Text())
	}
	_, err = io.Copy(io.Discard, log)
	err = errors.Join(err, command.Wait())
	return printed.String(), err
}

// Instructions counts those that run, by the blocks that QEMU translates and enters.
func (p *Program) Instructions(args ...string) (count int, err error) {
	sizes, start := map[uint64]int{}, uint64(0)
	_, err = p.trace([]string{"-d", "in_asm,exec,nochain"}, args, func(line string) {
		switch {
		case strings.HasPrefix(line, "IN:"):
			start = 0
		case strings.HasPrefix(line, "0x"):
			if address, _, _ := strings.Cut(line, ":"); start == 0 {
				start = hex(address)
				sizes[start] = 0
			}
			sizes[start]++
		case strings.HasPrefix(line, "Trace"):
			count += sizes[hex(strings.Split(line, "/")[1])]
		}
	})
	return count, err
}

// Cycles steps through the program, and returns the model's count and what was printed.
func (p *Program) Cycles(args ...string) (count int, printed string, err error) {
	help, _ := p.dir.Exec(harness.QEMU[0], "-h")
	step := "-one-insn-per-tb"
	if !strings.Contains(help, step) {
		step = "-singlestep" // its name before QEMU 8.1
	}
	model := &processor{now: flagDelay, ready: map[string]int{}}
	var current *instruction
	var registers []string
	printed, err = p.trace([]string{step, "-d", "cpu,nochain"}, args, func(line string) {
		if strings.HasPrefix(line, "pc=") {
			current, registers = p.code[hex(strings.Fields(line[3:])[0])], registers[:0]
		} else if strings.HasPrefix(line, "GPR") {
			fields := strings.Fields(line)
			if registers = append(registers, fields[2], fields[4], fields[6], fields[8]); len(registers) == 32 {
				address := current.offset
				for _, name := range current.address {
					number, _ := strconv.Atoi(name[1:])
					address += int64(hex(registers[number]))
				}
				model.run(current, address)
			}
		}
	})
	return model.now, printed, err
}
