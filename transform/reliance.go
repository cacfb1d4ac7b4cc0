package transform

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"reflect"
	"slices"
	"strconv"

	"github.com/restructure/restructure/parse/ir"
)

// Definition identifies a routine as it was read.
type Definition struct {
	// Symbol is the routine's name to the linker.
	Symbol string `json:"symbol"`
	Path   string `json:"path"`
	// Digest changes with the meaning of the file, which includes what it
	// includes and the flags that it was read with, but not with its comments.
	Digest string `json:"digest"`
}

// Definitions lists the routines that a file gives to a program.
func Definitions(file *ir.File) (all []Definition) {
	digest := digestOf(file)
	for _, r := range file.Routines {
		if !r.Private {
			all = append(all, Definition{r.Symbol, file.Source.Path, digest})
		}
	}
	return all
}

// Stale returns those of a result's [Result.Relies] that are not among the
// definitions being linked. Of several for one symbol, any will do.
func Stale(relies, linked []Definition) []Definition {
	relied := map[Definition]bool{}
	for _, d := range relies {
		relied[Definition{Symbol: d.Symbol, Digest: d.Digest}] = true
	}
	// A linker may pick any of several definitions, so all must be ones relied on.
	holds := map[string]bool{}
	for _, d := range linked {
		soFar, seen := holds[d.Symbol]
		holds[d.Symbol] = (soFar || !seen) && relied[Definition{Symbol: d.Symbol, Digest: d.Digest}]
	}
	return slices.DeleteFunc(slices.Clone(relies), func(d Definition) bool { return holds[d.Symbol] })
}

// digestOf hashes a file's tree. It goes by reflection, so that a field added to
// the tree cannot be forgotten.
func digestOf(file *ir.File) string {
	e := &encoder{seen: map[uintptr]int{}}
	e.value(reflect.ValueOf([]any{file.Language, file.HasOpenMP, file.AnyTypeAliases, file.Routines, file.Globals}))
	sum := sha256.Sum256(e.text)
	return hex.EncodeToString(sum[:16])
}

type encoder struct {
	text []byte
	seen map[uintptr]int
}

func (e *encoder) number(n int64) { e.text = binary.AppendVarint(e.text, n) }

func (e *encoder) word(s string) {
	e.number(int64(len(s)))
	e.text = append(e.text, s...)
}

func (e *encoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		e.word("")
		if !v.IsNil() {
			e.word(v.Elem().Type().String())
			e.value(v.Elem())
		}
	case reflect.Pointer:
		number, seen := e.seen[v.Pointer()]
		e.number(int64(number))
		if !seen {
			e.seen[v.Pointer()] = len(e.seen) + 1
			if !v.IsNil() {
				e.value(v.Elem())
			}
		}
	case reflect.Struct:
		e.fields(v)
	case reflect.Slice, reflect.Array:
		e.number(int64(v.Len()))
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case reflect.String:
		e.word(v.String())
	case reflect.Bool:
		e.word(strconv.FormatBool(v.Bool()))
	default:
		if v.CanInt() {
			e.number(v.Int())
		} else if v.CanUint() {
			e.number(int64(v.Uint()))
		}
	}
}

// fields leaves out positions in the text.
func (e *encoder) fields(v reflect.Value) {
	switch v.Type() {
	case reflect.TypeFor[ir.Span](), reflect.TypeFor[ir.Node](), reflect.TypeFor[ir.Source]():
		return
	}
	isRoutine := v.Type() == reflect.TypeFor[ir.Routine]()
	for i := range v.NumField() {
		if !isRoutine || !slices.Contains([]string{"DeclarationsEnd", "BodyStart"}, v.Type().Field(i).Name) {
			e.value(v.Field(i))
		}
	}
}
