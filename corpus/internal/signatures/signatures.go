// Package signatures writes random C functions and their callers, as two files. Each side
// checks every value that it gets, so the program tests that two compilers agree on the ABI.
package signatures

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// ctype is a C type, and the paths from one of its values to each scalar in it.
type ctype struct {
	name   string
	leaves []leaf
}

type leaf struct{ path, scalar string }

var scalars = []string{
	"signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long", "char *",
	"float", "float", "double", "double", "long double", "float _Complex", "double _Complex", "long double _Complex",
}

// promoted gives the type in which a scalar is passed to a variadic function.
var promoted = map[string]string{"signed char": "int", "unsigned char": "int", "short": "int", "unsigned short": "int", "float": "double"}

type generator struct {
	*rand.Rand
	header, callers, callees strings.Builder
	aggregates               int
}

func (g *generator) anyType(depth int) ctype {
	if depth == 2 || g.IntN(3+3*depth) > 0 {
		name := scalars[g.IntN(len(scalars))]
		return ctype{name, []leaf{{"", name}}}
	}
	kind, fields := []string{"struct", "struct", "struct", "union"}[g.IntN(4)], ""
	var leaves []leaf
	for i := range 1 + g.IntN(3) {
		field, name, elements := g.anyType(depth+1), fmt.Sprint("f", i), []string{""}
		if fields += field.name + " " + name; g.IntN(5) == 0 {
			fields, elements = fields+"[2]", []string{"[0]", "[1]"}
		}
		fields += "; "
		for _, element := range elements {
			for _, l := range field.leaves {
				if kind == "struct" || i == 0 {
					leaves = append(leaves, leaf{"." + name + element + l.path, l.scalar})
				}
			}
		}
	}
	g.aggregates++
	fmt.Fprintf(&g.header, "%s t%d { %s};\n", kind, g.aggregates, fields)
	return ctype{fmt.Sprint(kind, " t", g.aggregates), leaves}
}

// value returns statements that give a variable a random value, and others that check it.
func (g *generator) value(t ctype, name string) (set, check string) {
	set = fmt.Sprintf("\t%s %s;\n", t.name, name)
	for _, l := range t.leaves {
		constant := fmt.Sprintf("%#xul", g.Uint64())
		if strings.Contains(l.scalar, "_Complex") {
			constant = fmt.Sprintf("(%d.25 + %d.5i)", g.IntN(999), g.IntN(999))
		} else if strings.Contains(l.scalar, "float") || strings.Contains(l.scalar, "double") {
			constant = fmt.Sprintf("%d.125", g.IntN(9999)-5000)
		}
		set += fmt.Sprintf("\t%s%s = (%s)%s;\n", name, l.path, l.scalar, constant)
		check += fmt.Sprintf("\tCHECK(%s%s == (%s)%s);\n", name, l.path, l.scalar, constant)
	}
	return set, check
}

func (g *generator) function(name string) {
	count := g.IntN(13)
	named := count
	if count > 0 && g.IntN(3) == 0 {
		named = 1 + g.IntN(count)
	}
	var parameters, arguments []string
	var caller, callee string
	for i := range count {
		t, argument := g.anyType(0), fmt.Sprint("a", i)
		set, check := g.value(t, argument)
		if i == named {
			parameters, callee = append(parameters, "..."), callee+fmt.Sprintf("\tva_list rest;\n\tva_start(rest, a%d);\n", i-1)
		}
		if passed, changes := promoted[t.name]; i < named {
			parameters = append(parameters, t.name+" "+argument)
		} else if changes {
			callee += fmt.Sprintf("\t%s %s = va_arg(rest, %[1]s);\n", passed, argument)
		} else {
			callee += fmt.Sprintf("\t%s %s = va_arg(rest, %[1]s);\n", t.name, argument)
		}
		caller, callee, arguments = caller+set, callee+check, append(arguments, argument)
	}
	if count == 0 {
		parameters = []string{"void"}
	}
	result := g.anyType(0)
	set, check := g.value(result, "r")
	prototype := fmt.Sprintf("%s %s(%s)", result.name, name, strings.Join(parameters, ", "))
	fmt.Fprintf(&g.header, "%s;\n", prototype)
	fmt.Fprintf(&g.callees, "%s\n{\n%s%s\treturn r;\n}\n", prototype, callee, set)
	fmt.Fprintf(&g.callers, "static void call_%s(void)\n{\n%s\t%s r = %[1]s(%[4]s);\n%s}\n", name, caller, result.name, strings.Join(arguments, ", "), check)
}

const preamble = `#include <stdarg.h>
int printf(const char *, ...);
#define CHECK(x) if (!(x)) printf("%s: %s\n", __func__, #x)
`

// Done is all that the program prints if every value arrives.
const Done = "done\n"

// Generate returns the two files for some functions.
func Generate(seed uint64, functions int) (callers, callees string) {
	g, calls := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}, ""
	for i := range functions {
		g.function(fmt.Sprint("f", i))
		calls += fmt.Sprintf("\tcall_f%d();\n", i)
	}
	header := preamble + g.header.String()
	return fmt.Sprintf("%s%sint main(void)\n{\n%s\tprintf(%q);\n}\n", header, g.callers.String(), calls, Done), header + g.callees.String()
}
