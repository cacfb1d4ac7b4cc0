package c

import (
	"slices"

	"github.com/restructure/restructure/parse/ir"
)

// This file sees to it that new code can name every type, and mean by the name
// what the source did.

// nameStructs spells each untagged struct that t leads to as the type of an
// expression that starts from object, which has type t.
func (ts *types) nameStructs(object string, t *ir.Type) {
	for t.Kind == ir.Array || t.Kind == ir.Pointer {
		object, t = object+"[0]", t.Elem
	}
	if plain := ts.plain(t); plain.Kind == ir.Struct && plain.Spelling == "" {
		ts.nameStruct(plain, "__typeof__("+object+")")
	}
}

func (ts *types) nameStruct(plain *ir.Type, spelling string) {
	for _, t := range append(slices.Clip(ts.records[plain].copies), plain) {
		t.Spelling = spelling
	}
	ts.nameMembers(plain, plain.Fields)
}

func (ts *types) nameMembers(owner *ir.Type, fields []*ir.Field) {
	for _, f := range fields {
		if f.Name == "" {
			ts.nameMembers(owner, f.Type.Fields)
		} else {
			ts.nameStructs("(("+owner.Spelling+" *)0)->"+f.Name, f.Type)
		}
	}
}

// noteHiding records that a name in a block takes over from one that spells a type.
func (l *lowerer) noteHiding(name string) {
	switch outer := l.lookup(name); {
	case outer == nil || l.scope.outer == nil || l.scope.names[name] != nil:
	case outer.namesStruct:
		l.scope.hidesStruct = true
	case outer.variable == nil && outer.symbol == "":
		put(&l.scope.hidden, name, true)
	}
}

// whyUnspellable says why new code could not stand in the present scope, if so.
func (l *lowerer) whyUnspellable() string {
	for s := l.scope; s != nil; s = s.outer {
		for name := range s.hidden {
			put(&l.routine.Hidden, name, true)
		}
		if s.hidesStruct {
			return "a declaration around it hides the name of a struct type"
		}
	}
	for _, word := range []string{"max", "min"} {
		if l.plainMacros[word] {
			put(&l.routine.Hidden, word, true)
		}
	}
	for _, word := range []string{"parallel", "simd", "private", "firstprivate", "lastprivate", "shared", "reduction", "schedule", "static"} {
		if l.plainMacros[word] {
			return "the macro " + word + " would replace that word in a directive"
		}
	}
	return ""
}

// isUnnamedStruct also looks through arrays and pointers.
func isUnnamedStruct(t *ir.Type) bool {
	for t.Kind == ir.Array || t.Kind == ir.Pointer {
		t = t.Elem
	}
	return t.Kind == ir.Struct && t.Spelling == ""
}
