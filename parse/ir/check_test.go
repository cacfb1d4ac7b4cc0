package ir

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	index, temporary, one := NewVar("i", Int32, Automatic), NewTemporary("t", Int32), NewInt(1, Int32)
	store, label := NewAssign(NewRef(temporary), one), &Label{}
	loop := func(body ...Stmt) *Loop { return &Loop{Index: index, Lo: one, Hi: one, Body: body} }
	left := &Loop{Index: index, Lo: one, Hi: one, Done: label, Body: []Stmt{&Goto{Target: label}}}
	block := &Block{Locals: []*Var{temporary}, Body: []Stmt{store}}
	for want, list := range map[string][]Stmt{
		"":                  {left, block, &OpenMP{Construct: "simd", Body: []Stmt{loop()}}},
		"is nil":            {loop(nil)},
		"defined twice":     {left, left},
		"not around it":     {left, &Goto{Target: label}},
		"outside its block": {block, store},
		"not declared":      {store},
		"nested loops":      {loop(loop())},
		"one loop":          {&OpenMP{Construct: "parallel for", Body: []Stmt{block}}},
		"lacks a side":      {&Assign{Target: NewRef(index)}},
		"no type":           {&Eval{X: &IntConst{}}},
	} {
		err := CheckEdit(Edit{New: list})
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
