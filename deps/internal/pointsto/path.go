package pointsto

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// Path is a pointer that a routine gets by following loads from a variable. Its text
// says all that the analysis knows of it, so that a later run can ask the same question.
//
//	s->atoms->f        rows[]        grid.planes[][]        p[?], for a pointer anywhere in what p points to
type Path struct {
	root  *ir.Var
	loads []move
	text  string
	// target is the type that it points to, or nil.
	target *ir.Type
}

// AddressOf returns the path to a variable itself.
func AddressOf(v *ir.Var) Path { return Path{root: v, text: v.Name, target: v.Type} }

// ValueOf returns the path of a pointer variable.
func ValueOf(v *ir.Var) Path {
	return Path{root: v, loads: []move{{}}, text: v.Name, target: v.Type.Elem}
}

// Root returns the variable that the path starts from.
func (p Path) Root() *ir.Var { return p.root }

// IsValid reports whether the analysis can follow the path. It knows no address for a variable that has none.
func (p Path) IsValid() bool { return p.root != nil && (len(p.loads) > 0 || !isRegister(p.root)) }

func (p Path) String() string {
	if len(p.loads) == 0 && p.root.Type.Kind != ir.Array {
		return "&" + p.text
	}
	return p.text
}

// Load returns the path of the pointer that lies at an offset from p, plus any multiple of stride.
func (p Path) Load(offset, stride int64) Path {
	if p.root == calleesRoot {
		return p
	}
	if p.target == nil {
		return p.extended(anywhere, "[?]", nil)
	}
	element := p.target.Element()
	if element.Size == 0 || stride%element.Size != 0 {
		return p.extended(anywhere, "[?]", nil)
	}
	load := move{offset: modulo(offset, element.Size)}
	field, pointer := pointerAt(element, load.offset, &load)
	if pointer == nil {
		return p.extended(anywhere, "[?]", nil)
	}
	switch isIndexed := stride != 0 || offset < 0 || offset >= element.Size || p.target.Kind == ir.Array; {
	case isIndexed:
		load.stride = element.Size
		field = "[]" + field
	case len(p.loads) == 0:
	case field == "":
		field = "[0]"
	default:
		field = "->" + field[1:]
	}
	return p.extended(load, field, pointer.Elem)
}

func (p Path) extended(load move, text string, target *ir.Type) Path {
	return Path{root: p.root, loads: append(slices.Clip(p.loads), load), text: p.text + text, target: target}
}

// pointerAt returns the members that lead to a pointer at an offset in a type, and the pointer's type, or nil.
// If an array is among them, it widens load to all of that.
func pointerAt(t *ir.Type, offset int64, load *move) (members string, pointer *ir.Type) {
	if t.Kind == ir.Pointer && offset == 0 {
		return "", t
	}
	for _, field := range t.Fields {
		inside, element := offset-field.Offset, field.Type.Element()
		if inside < 0 || inside >= sizeOf(field.Type) || element.Size == 0 {
			continue
		}
		name, wider := "."+field.Name, *load
		if field.Type.Kind == ir.Array {
			name += "[]"
			if wider.array == 0 {
				wider = move{offset: load.offset - inside, array: sizeOf(field.Type)}
			}
		}
		if members, pointer = pointerAt(element, inside%element.Size, &wider); pointer != nil {
			*load = wider
			return name + members, pointer
		}
	}
	return "", nil
}

// RootName returns the name of the variable that the text of a path starts from.
func RootName(text string) string {
	text = strings.TrimPrefix(text, "&")
	if end := strings.IndexAny(text, "-.["); end >= 0 {
		return text[:end]
	}
	return text
}

// Find returns the path from a variable that has the given text.
func Find(v *ir.Var, text string) (Path, bool) {
	switch {
	case AddressOf(v).String() == text:
		return AddressOf(v), AddressOf(v).IsValid()
	case v.Type.Kind == ir.Pointer:
		return ValueOf(v).find(text)
	}
	return AddressOf(v).find(text)
}

func (p Path) find(text string) (Path, bool) {
	if p.String() == text {
		return p, true
	}
	next := []Path{p.extended(anywhere, "[?]", nil)}
	if p.target != nil {
		element := p.target.Element()
		for _, offset := range pointerOffsets(element) {
			next = append(next, p.Load(offset, 0), p.Load(offset, element.Size))
		}
	}
	for _, longer := range next {
		if !strings.HasPrefix(text, longer.text) {
			continue
		}
		if found, ok := longer.find(text); ok {
			return found, true
		}
	}
	return Path{}, false
}

// pointerOffsets lists where the pointers in a type are; of those in an array, the first.
func pointerOffsets(t *ir.Type) (offsets []int64) {
	if t.Kind == ir.Pointer {
		return []int64{0}
	}
	for _, field := range t.Fields {
		for _, offset := range pointerOffsets(field.Type.Element()) {
			offsets = append(offsets, field.Offset+offset)
		}
	}
	return offsets
}
