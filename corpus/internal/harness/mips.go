package harness

import (
	"slices"
	"strings"
)

const mipsTarget = "mips64-linux-gnuabi64"

// CrossTool returns the name of one of GNU's tools for MIPS.
func CrossTool(name string) string { return mipsTarget + "-" + name }

// QEMU runs a program for MIPS. Its default processor ignores the floating-point control register.
var QEMU = Compiler{"qemu-mips64", "-cpu", "MIPS64R2-generic", "-L", "/usr/" + mipsTarget}

// MIPSBuild assembles or compiles for MIPS, with threads.
var MIPSBuild = Build{Name: "mips", Flags: []string{"-fopenmp"}, Threads: []int{1, 3}, Emulated: true}

// ForMIPS returns the cross compiler that matches gcc or gfortran.
func (c Compiler) ForMIPS() Compiler {
	return slices.Concat(Compiler{CrossTool(c[0]), "-march=mips4"}, c[1:])
}

// packageOf returns the Debian package of a tool.
func packageOf(tool string) string {
	if name, isCross := strings.CutPrefix(tool, CrossTool("")); isCross {
		if name != "gfortran" {
			name = "gcc"
		}
		return name + "-" + mipsTarget
	} else if tool == QEMU[0] {
		return "qemu-user"
	}
	return tool
}
