package gcc

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Compilation is one entry of a compile_commands.json.
type Compilation struct {
	// Directory is where the command ran. It is absolute, and so is File.
	Directory, File string
	// Arguments is the command, with response files expanded.
	Arguments []string
}

// ReadDatabase reads a compile_commands.json, given its path or its folder's.
func ReadDatabase(path string) ([]Compilation, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "compile_commands.json")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the compilation database: %w", err)
	}
	var entries []struct {
		Compilation
		Command string
	}
	if err := json.Unmarshal(text, &entries); err != nil {
		return nil, fmt.Errorf("%s is not a compilation database: %w", path, err)
	}
	home, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	var list []Compilation
	for i, entry := range entries {
		c := entry.Compilation
		if len(c.Arguments) == 0 {
			c.Arguments = Split([]byte(entry.Command))
		}
		c.Directory = pathFrom(home, c.Directory)
		if c.Arguments, err = expandIn(c.Directory, c.Arguments); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if c.File == "" || len(c.Arguments) == 0 {
			return nil, fmt.Errorf("%s: entry %d lacks a file or a command", path, i+1)
		}
		c.File = pathFrom(c.Directory, c.File)
		for j, word := range c.Arguments { // launchers and the compiler stand before any flag of the compiler's
			if Next(c.Arguments[j:]).Flag == "" && strings.Contains(word, "/") {
				c.Arguments[j] = pathFrom(c.Directory, word)
			} else if strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") {
				break
			}
		}
		list = append(list, c)
	}
	return list, nil
}

// pathFrom spells a path that is relative to dir, unless that is "", so that it holds anywhere.
func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) || dir == "" {
		return path
	}
	if real, err := filepath.EvalSymlinks(dir); err == nil && strings.HasPrefix(path, "..") {
		dir = real // ".." leaves the folder that a link leads to
	}
	return filepath.Join(dir, path)
}

var (
	directoryFlags = strings.Fields(`-I -isystem -iquote -idirafter -isysroot --sysroot -fintrinsic-modules-path`)
	// outputFlags say what a compilation writes.
	outputFlags = strings.Fields(`-c -S -o -MD -MMD -MF -MT -MQ -MP -MJ`)
)

// From returns the flags of a command that ran in dir as they read its source in any directory, writing nothing.
func (args Args) From(dir string) Args {
	var moved Args
	for _, arg := range args.unwrapped().Without(outputFlags...) {
		if root, ok := strings.CutPrefix(arg.Flag, "--sysroot="); ok {
			arg.Flag, arg.Value = "--sysroot", root
		}
		path := pathFrom(dir, arg.Value)
		_, missing := os.Stat(path)
		switch {
		case arg.Flag == "" || arg.IsForLinker():
			continue
		case arg.Flag == "-J" || arg.Flag == "-module-dir": // modules are also sought there
			arg = Next([]string{"-I", path})
		case slices.Contains(directoryFlags, arg.Flag) && arg.Value != "-", arg.Flag == "-include" && missing == nil:
			arg = Next([]string{arg.Flag, path})
		}
		moved = append(moved, arg)
	}
	return moved
}
