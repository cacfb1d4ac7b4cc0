package hazards

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/corpus/internal/generate"
)

// A routine is being written, in either language. Statements are given in one notation for both: C's subscripts
// and comparisons, with no semicolon.
type routine struct {
	b    *builder
	name string
	file File
	// params holds Fortran's names, or C's declarations.
	params []string
	// above stands before the routine. Opening, if set, replaces its first line.
	above, opening     string
	declarations, body string
	isMain, isStatic   bool
	lowerCase          bool
	depth, lastLabel   int
	// scalars lists the local scalars that have been declared.
	scalars []string
}

// firstLabel is above the labels of any generated nest.
const firstLabel = 5000

func (b *builder) newRoutine(prefix string, file File) *routine {
	return &routine{b: b, name: b.unique(prefix), file: file, lowerCase: b.chance(25), lastLabel: firstLabel}
}

// kernel starts a routine that the restructurer sees.
func (b *builder) kernel() *routine {
	r := b.newRoutine("k", kernels)
	b.routines = append(b.routines, r)
	return r
}

var toFortran = strings.NewReplacer("[", "(", "]", ")", " && ", " .and. ", "!(", ".not. (", " != ", " .ne. ",
	" == ", " .eq. ", " <= ", " .le. ", " >= ", " .ge. ", " < ", " .lt. ", " > ", " .gt. ", "fabs(", "abs(")

// format lays out a line. Only Fortran has labels.
func (r *routine) format(label int, text string) string {
	if !r.b.isFortran() {
		return strings.Repeat("    ", r.depth+1) + text + "\n"
	}
	text = generate.FixedForm(label, r.depth, toFortran.Replace(text))
	if r.lowerCase {
		return strings.ToLower(text)
	}
	return text
}

// statement lays out a statement or a declaration.
func (r *routine) statement(format string, args ...any) string {
	return r.format(0, fmt.Sprintf(format, args...)+spelled(r.b, "", ";"))
}

func (r *routine) do(format string, args ...any) { r.body += r.statement(format, args...) }

// declare adds to the top of the routine, however deep the statement that is being written lies.
func (r *routine) declare(format string, args ...any) {
	top := routine{b: r.b, lowerCase: r.lowerCase}
	r.declarations += top.statement(format, args...)
}

// local declares scalars, unless they have been.
func (r *routine) local(t typ, names ...string) {
	for _, name := range names {
		if !slices.Contains(r.scalars, name) {
			r.scalars = append(r.scalars, name)
			r.declare("%s %s", spelled(r.b, t.fortran, t.c), name)
		}
	}
}

// localArray declares an array of the routine's own.
func (r *routine) localArray(t typ, name string, size any) {
	r.declare("%s %s[%v]", spelled(r.b, t.fortran, t.c), name, size)
}

func (r *routine) param(t typ, name, fortranBounds, cDeclarator string) {
	if !r.b.isFortran() {
		r.params = append(r.params, t.c+" "+cDeclarator)
		return
	}
	r.params = append(r.params, name)
	r.declare("%s %s%s", t.fortran, name, fortranBounds)
}

// inputs adds scalar parameters that are only read.
func (r *routine) inputs(t typ, names ...string) {
	for _, name := range names {
		r.param(t, name, "", name)
	}
}

// output adds a scalar parameter that is written, and returns how to refer to it.
func (r *routine) output(t typ, name string) string {
	r.param(t, name, "", "*restrict "+name)
	return spelled(r.b, name, "*"+name)
}

// arrays adds parameters that overlap no other, and at times says so.
func (r *routine) arrays(t typ, names ...string) {
	qualifier := pick(r.b, "*restrict ", "*restrict ", "*")
	for _, name := range names {
		r.param(t, name, "(*)", qualifier+name)
	}
}

// matrix adds a parameter of two dimensions.
func (r *routine) matrix(name, rows, columns string) {
	bounds := fmt.Sprintf("(%s, %s)", rows, pick(r.b, columns, columns, "*"))
	r.param(double, name, bounds, fmt.Sprintf("%s[restrict][%s]", name, rows))
}

func (r *routine) call(name string, args ...string) {
	r.do("%s%s(%s)", spelled(r.b, "call ", ""), name, strings.Join(args, ", "))
}

// invoke calls a routine of the program. Its arguments may be anything that prints as one.
func (r *routine) invoke(callee *routine, args ...any) {
	if !r.b.isFortran() {
		callee.isStatic = callee.file == r.file && r.b.chance(50)
		if callee.file != r.file {
			r.above += callee.head() + ";\n"
		}
	}
	var texts []string
	for _, arg := range args {
		texts = append(texts, fmt.Sprint(arg))
	}
	r.call(callee.name, texts...)
}

func (r *routine) head() string {
	params := strings.Join(r.params, ", ")
	switch {
	case r.b.isFortran() && r.isMain:
		return r.format(0, "program "+r.name)
	case r.b.isFortran():
		return r.format(0, fmt.Sprintf("subroutine %s(%s)", r.name, params))
	case r.isMain:
		return "int main(void)"
	case params == "":
		params = "void"
	}
	if r.isStatic {
		return fmt.Sprintf("static void %s(%s)", r.name, params)
	}
	return fmt.Sprintf("void %s(%s)", r.name, params)
}

func (r *routine) text() string {
	if !r.b.isFortran() {
		return r.above + r.head() + "\n{\n" + r.declarations + r.body + "}\n\n"
	}
	return r.above + cmp.Or(r.opening, r.head()) + r.declarations + r.body + r.statement("end") + "\n"
}
