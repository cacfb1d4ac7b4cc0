package c

import (
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"

	"modernc.org/cc/v4"

	"github.com/restructure/restructure/parse/internal/compiler"
	"github.com/restructure/restructure/parse/ir"
)

// target is the compiler that will compile the file, and the machine that it compiles for.
type target struct {
	*compiler.Description
	command []string
	config  cc.Config
}

func targetOf(options Options) (*target, error) {
	command, err := compilerCommand(options)
	if err != nil {
		return nil, err
	}
	description, err := compiler.Describe(command, ir.C)
	if err != nil {
		return nil, err
	}
	abi, err := abiOf(description)
	if err != nil {
		return nil, err
	}
	t := &target{Description: description, command: command, config: cc.Config{
		ABI: abi, Predefined: description.Predefined,
		ABILayout: true, UnsignedEnums: true, IgnoreNegativeShiftAmounts: true,
	}}
	return t, t.config.ApplyOptions(command[1:]...)
}

// DefaultCompiler returns the first of $CC, cc and gcc that can be run.
func DefaultCompiler() (string, error) {
	for _, name := range []string{os.Getenv("CC"), "cc", "gcc"} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", errors.New("reading C needs cc or gcc on the PATH, for its headers and predefined macros")
}

func compilerCommand(options Options) ([]string, error) {
	command := slices.Clone(options.Compiler)
	if len(command) == 0 {
		name, err := DefaultCompiler()
		if err != nil {
			return nil, err
		}
		command = []string{name}
	}
	if options.Standard != "" {
		command = append(command, "-std="+options.Standard)
	}
	return command, nil
}

// processors maps a predefined macro to cc's name for a processor with that layout.
var processors = map[string]string{
	"__x86_64__": "amd64", "__aarch64__": "arm64", "__powerpc64__": "ppc64le", "__riscv": "riscv64",
	"__s390x__": "s390x", "__loongarch__": "loong64", "__mips64": "mips64le",
}

func abiOf(d *compiler.Description) (*cc.ABI, error) {
	system, processor := "linux", ""
	if d.Defines("__APPLE__") {
		system = "darwin"
	}
	for macro, name := range processors {
		if d.Defines(macro) {
			processor = name
		}
	}
	abi, err := cc.NewABI(system, processor)
	longDouble, _ := d.Macro("__SIZEOF_LONG_DOUBLE__")
	if err != nil || longDouble != strconv.FormatInt(abi.Types[cc.LongDouble].Size, 10) {
		return nil, errors.New("the layout of data on this target is not supported")
	}
	// The tree counts the bits of a bit-field in the order in which they are allocated.
	abi.ByteOrder = binary.LittleEndian
	abi.SignedChar = !d.Defines("__CHAR_UNSIGNED__")
	// immintrin.h uses these, and cc's tables lack them.
	abi.Types[cc.Float16] = abi.Types[cc.Short]
	abi.Types[cc.BFloat16] = abi.Types[cc.Short]
	abi.Types[cc.ComplexFloat16] = cc.AbiType{Size: 4, Align: 2, FieldAlign: 2}
	return abi, nil
}
