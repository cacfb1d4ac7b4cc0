package deps

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file is the call graph as one file sees it: where several files define a
// symbol, the file's own definition is the one that it will be linked with.

// definitionsOf returns the routines that a name may stand for.
func (p *Program) definitionsOf(name *ir.RoutineRef) []*ir.Routine {
	all := p.linked.definitions(name, p.file)
	if len(all) > 1 && slices.ContainsFunc(all, p.isOwn) {
		return slices.DeleteFunc(slices.Clone(all), func(r *ir.Routine) bool { return !p.isOwn(r) })
	}
	return all
}

func (p *Program) isOwn(r *ir.Routine) bool { return p.linked.FileOf(r) == p.file }

// maxRivals bounds the definitions of one symbol that are all allowed for.
const maxRivals = 4

// Callees returns the routines of which a call runs one, or nil if that is unknown.
func (p *Program) Callees(call *ir.Call) []*ir.Routine {
	all := p.definitionsOf(calleeName(call))
	misfits := func(r *ir.Routine) bool { return r.Unreadable || len(r.Params) != len(call.Args) }
	if len(all) > maxRivals || slices.ContainsFunc(all, misfits) {
		return nil
	}
	return all
}

// Callee returns the routine that a call is known to run, or nil.
func (p *Program) Callee(call *ir.Call) *ir.Routine {
	if all := p.Callees(call); len(all) == 1 {
		return all[0]
	}
	return nil
}

// FileOf returns the file that holds a routine.
func (p *Program) FileOf(r *ir.Routine) *ir.File { return p.linked.FileOf(r) }

// CallsItself reports whether a routine names itself, or one that leads back to it.
func (p *Program) CallsItself(r *ir.Routine) bool {
	return slices.ContainsFunc(p.linked.outlines[r].calls, func(call *ir.Call) bool {
		return slices.ContainsFunc(p.Callees(call), func(callee *ir.Routine) bool { return p.reachOf(callee).has[r] })
	})
}

// IsDefined reports whether some file defines a routine of that name, in either language.
func (p *Program) IsDefined(name string) bool {
	symbols := []string{name, strings.ToLower(name), ir.OneUnderscore.Symbol(name), ir.SecondUnderscore.Symbol(name)}
	return slices.ContainsFunc(symbols, func(symbol string) bool { return p.linked.exported[symbol] != nil })
}

func calleeName(call *ir.Call) *ir.RoutineRef {
	callee := ir.Bare(call.Callee)
	if decayed, ok := callee.(*ir.Convert); ok && decayed.Implicit {
		callee = ir.Bare(decayed.X)
	}
	name, _ := callee.(*ir.RoutineRef)
	return name
}

// reach is what may run once some routines are called.
type reach struct {
	routines []*ir.Routine
	has      map[*ir.Routine]bool
	size     int
	// open is set if code that cannot be seen, and that may name global storage, may run too.
	open bool
	// indirect is set if a routine is called through a variable.
	indirect bool
	// lasting is set if any of the routines has a scalar that outlives its calls.
	lasting bool
	// transfers is set if any has an input or output statement.
	transfers bool
	relied    bool
}

func (p *Program) reachFrom(roots ...*ir.Routine) *reach {
	found := &reach{has: map[*ir.Routine]bool{}}
	add := func(routines []*ir.Routine) {
		for _, r := range routines {
			if !found.has[r] {
				found.has[r], found.routines = true, append(found.routines, r)
			}
		}
	}
	add(roots)
	for i := 0; i < len(found.routines); i++ {
		o := p.linked.outlines[found.routines[i]]
		found.size, found.open, found.lasting = found.size+o.size, found.open || o.wild, found.lasting || o.lasting
		found.transfers = found.transfers || o.transfers
		for _, call := range o.calls {
			name, callees := calleeName(call), p.Callees(call)
			found.indirect = found.indirect || name == nil
			found.open = found.open || name != nil && len(callees) == 0 && !p.isLibrary(name) &&
				!p.linked.isSealed(call)
			add(callees)
		}
		for _, name := range o.passed {
			found.open = found.open || len(p.definitionsOf(name)) == 0 && !p.isLibrary(name)
			add(p.definitionsOf(name))
		}
	}
	return found
}

func (p *Program) reachOf(r *ir.Routine) *reach {
	if p.reaches[r] == nil {
		p.reaches[r] = p.reachFrom(r)
	}
	return p.reaches[r]
}

// libraryRoutines touch no variable of the program but through their arguments,
// and call none of its routines but those registered to run at its end.
var libraryRoutines = strings.Fields(`
	abort abs atof atoi atol calloc clock clock_gettime exit fclose feof fflush fgetc fgets fopen fprintf fputc fputs
	fread free fscanf fseek ftell fwrite getc getchar getenv gettimeofday labs malloc memcmp memcpy memmove memset
	perror printf putc putchar puts rand realloc rewind scanf snprintf sprintf srand sscanf strcat strchr strcmp strcpy
	strlen strncmp strncpy strtod strtol time __assert_fail __errno_location`)

func (p *Program) isLibrary(name *ir.RoutineRef) bool {
	ofCompiler := strings.HasPrefix(name.Symbol, "_gfortran_") && name.Symbol != "_gfortran_signal" && name.Symbol != "_gfortran_alarm"
	return len(p.definitionsOf(name)) == 0 && (ofCompiler || slices.Contains(libraryRoutines, name.Symbol))
}

// The statements, in a routine and all that it calls, up to which a call is followed whatever
// is among them, and up to which it is followed where it only leads up to a loop.
const (
	fewStatements = 4000
	maxGlanced    = 60
)

// followed returns the callees of a call in a loop if their summaries are to be used.
// Much code that has input, output or unknown calls is left out: the loop stays serial either way.
func (p *Program) followed(call *ir.Call) []*ir.Routine {
	callees := p.Callees(call)
	if slices.ContainsFunc(callees, func(r *ir.Routine) bool {
		return p.isLarger(r, fewStatements) && (p.reachOf(r).transfers || p.reachOf(r).open || p.leadsToIndirect(r))
	}) {
		return nil
	}
	return callees
}

// glanced returns the callees of a call unless one leads to more statements than limit.
func (p *Program) glanced(call *ir.Call, limit int) []*ir.Routine {
	callees := p.Callees(call)
	if slices.ContainsFunc(callees, func(r *ir.Routine) bool { return p.isLarger(r, limit) }) {
		return nil
	}
	return callees
}

// isLarger spares the file's own routines, unless they lead to a call through a variable.
func (p *Program) isLarger(r *ir.Routine, limit int) bool {
	return (!p.isOwn(r) || p.leadsToIndirect(r)) && p.reachOf(r).size > limit
}

// leadsToIndirect avoids finding each routine's reach, which is quadratic, in a program with no such call.
func (p *Program) leadsToIndirect(r *ir.Routine) bool {
	return p.linked.indirect && p.reachOf(r).indirect
}

// varsOf returns the variables in v's storage, under the names that this file and
// the files that it calls give them. The file's own come first.
func (p *Program) varsOf(v *ir.Var) []*ir.Var {
	views := p.linked.blocks[p.linked.blockOf[v.Storage]]
	if len(views) < 2 {
		return v.Storage.Vars
	}
	if p.called == nil {
		p.called = map[*ir.File]bool{}
		for _, r := range p.reachFrom(p.file.Routines...).routines {
			p.called[p.FileOf(r)] = true
		}
	}
	var own, others []*ir.Var
	for _, view := range views {
		if view.file == p.file {
			own = append(own, view.storage.Vars...)
		} else if p.called[view.file] {
			others = append(others, view.storage.Vars...)
		}
	}
	return append(own, others...)
}

// relyOn notes that a fact was taken from the text of routines.
func (p *Program) relyOn(routines ...*ir.Routine) {
	for _, r := range routines {
		p.relied[r] = true
	}
}

// relyOnReach is relyOn for routines and all that they call.
func (p *Program) relyOnReach(routines []*ir.Routine) {
	for _, r := range routines {
		if reach := p.reachOf(r); !reach.relied {
			reach.relied = true
			p.relyOn(reach.routines...)
		}
	}
}

// Relied returns the routines of other files whose text the facts so far rest on.
func (p *Program) Relied() (routines []*ir.Routine) {
	for _, file := range p.linked.files {
		for _, r := range file.Routines {
			if file != p.file && p.relied[r] {
				routines = append(routines, r)
			}
		}
	}
	return routines
}
