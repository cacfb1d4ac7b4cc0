package lower

import (
	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// This file writes what gfortran's flags have a Fortran program, or each of its routines, do first.

// Runtime is what a main program tells libgfortran, in that library's numbers. A 0 leaves its default.
type Runtime struct {
	Backtrace bool
	// Traps and Summary are the exceptions that end the program, and those that STOP reports.
	Traps, Summary int64
	// These describe unformatted files.
	Conversion, RecordMarker, SubrecordLength int64
}

func (u *unit) fortranMain(code *ir.Routine) {
	f := u.newRoutine(code).newFunction(u.definition("main", "the main program", code.Span), code.Span)
	var slots slots
	count, arguments := f.receiveWord(&slots), f.receiveWord(&slots)
	f.library("_gfortran_set_args", count, arguments)
	f.configureLibrary()
	f.library(code.Symbol)
	f.returnValue(ir.Int32, value{f.Int(0)})
	f.finish()
}

func (f *function) configureLibrary() {
	const warnedStandards, allowedStandards, pedantic, signedZero, checksBounds = 0, 4095, 0, 1, 0
	var backtrace int64
	if f.Runtime.Backtrace {
		backtrace = 1
	}
	options := []int64{
		warnedStandards, allowedStandards, pedantic, backtrace, signedZero, checksBounds, f.Runtime.Summary,
	}
	var bytes []byte
	for _, option := range options {
		bytes = append(bytes, bigEndian(option, 4)...)
	}
	f.library("_gfortran_set_options", f.Int(int64(len(options))), f.Addr(f.literal(string(bytes), 4)))
	set := func(what string, setting int64) {
		if setting != 0 {
			f.library("_gfortran_set_"+what, f.Int(setting))
		}
	}
	set("fpe", f.Runtime.Traps)
	set("convert", f.Runtime.Conversion)
	set("record_marker", f.Runtime.RecordMarker)
	set("max_subrecord_length", f.Runtime.SubrecordLength)
}

// zeroLocal obeys -finit-local-zero for a variable that has just come to life.
func (f *function) zeroLocal(v *ir.Var) {
	isAutomatic := v.Storage != nil && v.Storage.Class == ir.Automatic
	if !f.ZeroLocals || !f.isFortran() || !isAutomatic || v.Address != nil {
		return
	}
	p := f.variable(v)
	if p.object != nil && p.object.Home != ssa.Frame && p.object.Home != ssa.Borrowed {
		return // static storage starts at zero, and to touch it all would cost memory
	}
	f.fill(p, 0, f.sizeOf(v.Type))
}
