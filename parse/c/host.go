package c

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"modernc.org/cc/v4"
)

// hosts maps a command to the compiler's answers.
var hosts sync.Map

// hostCompiler asks the compiler for its predefined macros and header directories.
func hostCompiler(options Options) (*cc.Config, error) {
	command := slices.Clone(options.Compiler)
	if len(command) == 0 {
		names := []string{os.Getenv("CC"), "cc", "gcc"}
		found := slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil })
		if found < 0 {
			return nil, errors.New("reading C needs cc or gcc on the PATH, for its headers and predefined macros")
		}
		command = []string{names[found]}
	}
	if options.Standard != "" {
		command = append(command, "-std="+options.Standard)
	}
	ask, _ := hosts.LoadOrStore(strings.Join(command, "\x00"), sync.OnceValues(func() (*cc.Config, error) { return askCompiler(command) }))
	return ask.(func() (*cc.Config, error))()
}

func askCompiler(command []string) (*cc.Config, error) {
	query := exec.Command(command[0], slices.Concat(command[1:], []string{"-fopenmp", "-dM", "-E", "-v", "-x", "c", "-"})...)
	var log bytes.Buffer
	query.Env, query.Stderr = append(os.Environ(), "LC_ALL=C"), &log
	macros, err := query.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot ask '%s' for its headers and predefined macros: %w", strings.Join(command, " "), err)
	}
	host := &cc.Config{Predefined: string(macros), ABILayout: true, UnsignedEnums: true, IgnoreNegativeShiftAmounts: true}
	host.HostIncludePaths = directoriesAfter(log.String(), `#include "..." search starts here:`)
	host.SysIncludePaths = directoriesAfter(log.String(), `#include <...> search starts here:`)
	if host.ABI, err = cc.NewABI(runtime.GOOS, runtime.GOARCH); err != nil {
		return nil, err
	}
	host.ABI.SignedChar = !strings.Contains(host.Predefined, "#define __CHAR_UNSIGNED__ ")
	// immintrin.h uses these, and cc's tables lack them.
	host.ABI.Types[cc.Float16] = host.ABI.Types[cc.Short]
	host.ABI.Types[cc.BFloat16] = host.ABI.Types[cc.Short]
	host.ABI.Types[cc.ComplexFloat16] = cc.AbiType{Size: 4, Align: 2, FieldAlign: 2}
	return host, host.ApplyOptions(command[1:]...)
}

// directoriesAfter returns the indented lines below a heading of the compiler's log.
func directoriesAfter(log, heading string) (dirs []string) {
	_, rest, _ := strings.Cut(log, heading+"\n")
	for line := range strings.Lines(rest) {
		if line[0] != ' ' {
			break
		}
		dirs = append(dirs, filepath.Clean(strings.TrimSpace(line)))
	}
	return dirs
}
