package lower

import (
	"cmp"
	"strings"

	"github.com/restructure/restructure/backend/internal/ssa"
	"github.com/restructure/restructure/parse/ir"
)

// transfer is an input or output statement being lowered.
type transfer struct {
	*function
	verb  string
	block place
	flags int64
	// afterwards moves results from the runtime's types into the user's variables.
	afterwards []func()
	exits      []arm
	isNamelist bool
}

func (f *function) inputOutput(s *ir.IO) {
	if s.Verb == "pause" {
		f.passCode("_gfortran_pause_", cmp.Or(s.Items...))
		return
	}
	t := &transfer{function: f, verb: strings.Replace(s.Verb, "print", "write", 1), block: f.parameterBlock()}
	if _, known := specifiersOf[t.verb]; !known {
		f.refuse("%s", strings.ToUpper(s.Verb))
	}
	f.freeingTemps(func() { t.run(s) })
	f.spareBlocks = append(f.spareBlocks, t.block)
	if t.exits != nil {
		next := f.NewBlock()
		f.dispatch(f.With(ssa.And, f.load(t.block.at(flagsAt, ir.Int32))[0], outcomeMask), t.exits, next)
		f.Block = next
	}
}

// parameterBlock lets the statements of a function share one, since it is big.
func (f *function) parameterBlock() (block place) {
	if n := len(f.spareBlocks); n > 0 {
		block, f.spareBlocks = f.spareBlocks[n-1], f.spareBlocks[:n-1]
		return block
	}
	return f.temporary(&ir.Type{Size: blockSize, Align: stackAlignment})
}

func (t *transfer) set(offset int64, of *ir.Type, x *ssa.Value) {
	t.store(t.block.at(offset, of), value{x})
}

func (t *transfer) runtime(name string, args ...*ssa.Value) {
	t.library("_gfortran_"+name, append(value{t.address(t.block)}, args...)...)
}

func (t *transfer) run(s *ir.IO) {
	path, line := s.Span.Presumed()
	t.set(fileNameAt, ir.Int64, t.Addr(t.literal(path+"\x00", 1)))
	t.set(lineAt, ir.Int32, t.Int(int64(line)))
	unit := t.Int(0)
	for _, spec := range s.Specs {
		if spec.Name == "unit" {
			unit = t.unitOf(spec)
		} else {
			t.specify(spec)
		}
	}
	t.set(unitAt, ir.Int32, unit)
	if more := t.flags >> 32; more != 0 {
		t.set(moreFlagsAt, ir.Int32, t.Int(more))
		t.flags |= 1 << hasMoreFlagsBit
	}
	if t.set(flagsAt, ir.Int32, t.Int(int64(int32(t.flags)))); t.isNamelist {
		t.namelist(s.Items)
	}
	if t.runtime("st_" + t.verb); t.verb == "read" || t.verb == "write" {
		if !t.isNamelist {
			t.items(s.Items)
		}
		t.runtime("st_" + t.verb + "_done")
	}
	for _, move := range t.afterwards {
		move()
	}
}

func (t *transfer) unitOf(spec ir.IOSpec) *ssa.Value {
	switch {
	case spec.Value == nil && t.verb == "read":
		return t.Int(5)
	case spec.Value == nil:
		return t.Int(6)
	case spec.Value.Type().Element().Kind != ir.Character:
		return t.valueAs(spec.Value, ir.Int32)[0]
	}
	records, file := t.Int(0), t.whole(spec.Value)
	if file.t.Kind == ir.Array {
		records = t.descriptor(file)
	}
	t.set(unitDescriptorAt, ir.Int64, records)
	t.setText(transferSpecifiers["unit"], t.address(file), file.length)
	return t.Int(internalUnit)
}

func (t *transfer) setText(s specifier, start, length *ssa.Value) {
	if t.flags |= 1 << s.bit; s.form == lengthFirst {
		start, length = length, start
	}
	t.set(s.offset, ir.Int64, start)
	t.set(s.offset+8, ir.Int64, length)
}

func (t *transfer) setConstantText(s specifier, text string) {
	t.setText(s, t.Addr(t.literal(text, 1)), t.Int(int64(len(text))))
}

func (t *transfer) specify(spec ir.IOSpec) {
	if exit, ok := exits[spec.Name]; ok {
		t.flags, t.exits = t.flags|1<<exit.bit, append(t.exits, arm{exit.outcome, exit.outcome, t.label(spec.Label)})
		return
	}
	s := cmp.Or(commonSpecifiers[spec.Name], specifiersOf[t.verb][spec.Name])
	switch {
	case s.bit == 0:
		t.refuse("%s= in %s", strings.ToUpper(spec.Name), strings.ToUpper(t.verb))
	case spec.Name == "fmt":
		t.format(s, spec)
	case spec.Name == "nml" && spec.Value == nil:
		if t.setConstantText(s, strings.ToLower(spec.Group)); t.verb == "read" {
			t.flags |= 1 << readsNamelistBit
		}
		t.isNamelist = true
	case s.form == longValue:
		t.flags |= 1 << s.bit
		t.set(s.offset, ir.Int64, t.integer(spec.Value))
	case s.form == wordResult || s.form == longResult:
		t.result(s, t.place(spec.Value), spec.Name == "iostat")
	default:
		text := t.text(spec.Value)
		t.setText(s, t.address(text), text.length)
	}
}

// result has the runtime set a number through a temporary of the size that it expects.
func (t *transfer) result(s specifier, to place, startsAtZero bool) {
	of := map[form]*ir.Type{wordResult: ir.Int32, longResult: ir.Int64}[s.form]
	first := value{t.Int(0)}
	if !startsAtZero {
		first = t.convert(t.load(to), to.t, of)
	}
	temp := t.keep(first, of)
	t.flags |= 1 << s.bit
	t.set(s.offset, ir.Int64, t.address(temp))
	t.afterwards = append(t.afterwards, func() { t.store(to, t.convert(t.load(temp), of, to.t)) })
}

func (t *transfer) format(s specifier, spec ir.IOSpec) {
	switch {
	case spec.Label != nil:
		t.setConstantText(s, t.formats[spec.Label])
	case spec.Value == nil:
		t.flags |= 1 << listDirectedBit
	case spec.Value.Type().Kind == ir.Array:
		p := t.contiguous(spec.Value)
		t.setText(s, t.address(p), t.bytesOfArray(p))
	case spec.Value.Type().Kind == ir.Character:
		p := t.text(spec.Value)
		t.setText(s, t.address(p), p.length)
	default:
		assigned, start, length := t.integer(spec.Value), t.Int(0), t.Int(0)
		for _, label := range t.assignedFormats {
			text, matches := t.formats[label], t.Op(ssa.Eq, assigned, t.labelNumber(label))
			start = t.Op(ssa.Select, matches, t.Addr(t.literal(text, 1)), start)
			length = t.Op(ssa.Select, matches, t.Int(int64(len(text))), length)
		}
		t.when(t.With(ssa.Eq, start, 0), func() { t.fail("no FORMAT has been assigned to this variable") })
		t.setText(s, start, length)
	}
}

func (t *transfer) namelist(members []ir.Expr) {
	for _, member := range members {
		p, kind := t.whole(member), member.Type().Element().Align
		if p.t.Element().Kind == ir.Struct || p.isStrided {
			t.refuse("a NAMELIST that holds a derived type, a pointer or an array of assumed shape")
		}
		name := t.literal(strings.ToLower(ir.VarOf(member).Name)+"\x00", 1)
		t.runtime("st_set_nml_var", t.address(p), t.Addr(name), t.Int(kind), cmp.Or(p.length, t.Int(0)), t.elementSize(p), t.Int(typeWord(p.t)))
		if p.t.Kind != ir.Array {
			continue
		}
		stride := t.Int(1)
		for i, dim := range t.dimensions(p) {
			t.runtime("st_set_nml_var_dim", t.Int(int64(i)), stride, dim.lower, t.boundOr(nil, dim.upper))
			stride = t.Op(ssa.Mul, stride, t.count(dim.lower, dim.upper))
		}
	}
}

func (t *transfer) items(list []ir.Expr) {
	for _, item := range list {
		if loop, isLoop := item.(*ir.ImpliedDo); isLoop {
			t.impliedDo(loop)
			continue
		}
		t.freeingTemps(func() {
			switch of := item.Type(); {
			case vectorsIn(item) != nil:
				t.prepare(item)
				t.eachElement(t.shape(item), func() { t.object(t.elementAt(item)) })
			case of.IsScalar():
				t.scalar(item)
			default:
				t.object(t.whole(item))
			}
		})
	}
}

// object transfers what is at a place.
func (t *transfer) object(p place) {
	switch elem := p.t.Element(); {
	case p.t.Kind == ir.Array && (elem.Kind == ir.Struct || p.span != nil):
		t.eachOf(p, t.object)
	case p.t.Kind == ir.Array:
		t.runtime("transfer_array"+t.suffix(), t.descriptor(p), t.Int(elem.Align), cmp.Or(p.length, t.Int(0)))
	case elem.Kind == ir.Character:
		t.runtime("transfer_character"+t.suffix(), t.address(p), p.length)
	case elem.Kind != ir.Struct:
		t.runtime("transfer_"+transferNames[elem.Kind]+t.suffix(), t.address(p), t.Int(elem.Align))
	case elem.Polymorphic || t.mayDefineTransfers(elem):
		t.refuse("input or output of a derived type that may have procedures for it")
	default:
		for _, field := range elem.Fields {
			t.object(t.field(p, field))
		}
	}
}

// impliedDo stops after an error or the end of a file, and leaves the index to say where.
func (t *transfer) impliedDo(loop *ir.ImpliedDo) {
	failed := t.NewBlock()
	t.iterate(t.progression(loop.Index, loop.Lo, loop.Hi, loop.Step), func(*ssa.Block) {
		t.items(loop.Items)
		next := t.NewBlock()
		t.Branch(t.With(ssa.And, t.load(t.block.at(flagsAt, ir.Int32))[0], outcomeMask), failed, next)
		t.Block = next
	})
	t.enter(failed)
}

func (t *transfer) suffix() string {
	if t.verb == "write" {
		return "_write"
	}
	return ""
}

var transferNames = map[ir.Kind]string{ir.Integer: "integer", ir.Logical: "logical", ir.Real: "real", ir.Complex: "complex"}

// scalar passes a scalar variable through a temporary, so that it may stay in a register.
func (t *transfer) scalar(e ir.Expr) {
	if t.verb == "read" && ir.VarOf(e) == nil {
		t.object(t.place(e))
		return
	}
	p := t.keep(t.value(e), e.Type())
	if t.object(p); t.verb == "read" {
		t.store(t.place(e), t.load(p))
	}
}

// mayDefineTransfers reports whether the program may have its own procedures to read or write a derived type.
func (f *function) mayDefineTransfers(t *ir.Type) bool {
	for _, generic := range []string{"READ(FORMATTED)", "READ(UNFORMATTED)", "WRITE(FORMATTED)", "WRITE(UNFORMATTED)"} {
		if _, found := f.code.Scope.Lookup(generic); found {
			return true
		}
	}
	return t.Definition.HasTransfers
}
