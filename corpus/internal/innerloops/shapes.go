package innerloops

import (
	"fmt"
	"strings"
)

// This file writes the loops that the back end takes apart further: extremes, early exits, rare arms and nests.

// How the driver fills an array, besides with small numbers, which is 0.
const (
	// withOddities has zeros of both signs and, at some trip counts, NaNs.
	withOddities = iota + 1
	// These have a 9, which is greater than any other element, at one end.
	endsInNine
	startsWithNine
)

// extreme returns a statement that keeps the greatest or least of some values in most, and perhaps its place in where.
func (l *loop) extreme() string {
	l.arrays[1].fill = withOddities
	x, order := l.at(1, 0), l.pick(">", ">=", "<", "<=")
	x = l.pick(x, x, "-"+x, fmt.Sprintf("(%s)__builtin_fabs%s(%s)", l.real, l.suffix(), x), l.at(0, 0))
	note := l.pick("", "", ", where = i", ", where = i + 1, old = "+l.at(2, 0), ", old = "+l.at(2, 0))
	switch l.IntN(10) {
	case 6:
		return fmt.Sprintf("if (%s - most %s 0) most = %[1]s%[3]s;", x, order, note)
	case 7:
		return fmt.Sprintf("if (__builtin_fabs%s(%s) %s __builtin_fabs%[1]s(most)) most = %[2]s%[4]s;",
			l.suffix(), x, order, note)
	case 0:
		return fmt.Sprintf("most = most %s %s ? most : %[2]s;", order, x)
	case 1, 2:
		return fmt.Sprintf("if (!(%s %s most)) most = %[1]s%[3]s;", x, order, note)
	case 3:
		return fmt.Sprintf("if (%s %s least) least = %[1]s%[3]s;", l.at(0, 0), order, note)
	case 4:
		return fmt.Sprintf("if (%s %s kept) kept = %[1]s, found = i;", x, order)
	case 5:
		args := l.pick("most, 1 + "+x, "1 + "+x+", most")
		return fmt.Sprintf("most = __builtin_f%s%s(%s);", l.pick("max", "min"), l.suffix(), args)
	}
	return fmt.Sprintf("if (%s %s most) most = %[1]s%[3]s;", x, order, note)
}

func (l *loop) suffix() string { return map[string]string{"float": "f"}[l.real] }

func (l *loop) extremes() string {
	if l.IntN(8) == 0 {
		x := l.at(1, 0)
		return fmt.Sprintf("where = 0;\n\tfor (int i = 0; i < n; i++) if (%s %s %s) where = i;",
			x, l.pick(">", ">=", "<", "<="), strings.Replace(x, "*i", "*where", 1))
	}
	others := []string{"", "", "", l.extreme(), "if (" + l.at(2, 0) + " > 0) sum += " + l.at(0, 1) + ";",
		"count += " + l.at(2, 1) + " > 1;", l.output() + " = " + l.at(2, 0) + ";"}
	if l.IntN(8) == 0 {
		return fmt.Sprintf("int i = 0;\ntop:\n\tif (i >= n) goto end;\n\t%s\n\ti++;\n\tgoto top;\nend:", l.extreme())
	}
	return fmt.Sprintf("for (%s) { %s %s }", l.header(), l.extreme(), l.pick(others...))
}

// search returns a loop that only its exit keeps inside the arrays.
func (l *loop) search() string {
	header := l.pick("i = 0; i < n + 1000; i++", "i = 0; ; i++", "i = 0; i < n - 2; i++", "i = n - 1; i > -1000; i--",
		"i = 0; i < n - 1 && "+l.at(2, 0)+" != i - 50; i++")
	sentinel := l.IntN(2)
	l.arrays[sentinel].stride, l.arrays[sentinel].fill = 1, endsInNine
	if strings.HasSuffix(header, "--") {
		l.arrays[sentinel].fill = startsWithNine
	}
	x, y, out := l.at(sentinel, 0), l.at(2, l.IntN(2)), l.output()
	work := func() string {
		return l.pick("", "", "sum += "+y+";", out+" += "+y+";", "older = old, old = "+y+";",
			"if ("+y+" > most) most = "+y+", where = i;", "if ("+y+" > 0) count++;", "kept += "+y+";",
			"run += ("+x+" + 4) / ("+x+" + 4);")
	}
	exit := l.pick(x+" > 8", x+" == 9", x+" > 2 && "+x+" > 4*c", x+" > 8 || "+y+" * i > 400", "!("+x+" < 9)",
		x+" > 8 || sum > 20", x+" > 8 || "+x+" + 4 == 0")
	return fmt.Sprintf("int i = 0;\n\tif (n) for (%s) { %s if (%s) break; %s }\n\twhere += 1000*i;",
		header, work(), exit, work())
}

// nest returns two loops, which may or may not be jammed.
func (l *loop) nest() string {
	const mostRows = 13
	rows := l.pick("2", "3", "5", "7", "8", "11", "13", "n % 14")
	sliding := func(array int) string {
		l.at(array, mostRows)
		return strings.Replace(l.at(array, 0), "+ 0]", "+ j]", 1)
	}
	before, body, after, length := "", "", "", "n"
	switch l.IntN(5) {
	case 0:
		body = fmt.Sprintf("%s += %s * table[j & 7];", l.output(), sliding(1))
	case 1:
		before, after = "run = j;", "rows[j] = run;"
		body = fmt.Sprintf("run += %s * %s;", sliding(1), l.at(2, 0))
	case 2:
		body = fmt.Sprintf("%s = j - %[1]s + %s;", sliding(3), l.at(1, 0))
	case 3: // the columns are apart at some trip counts only
		l.at(3, 0)
		l.at(3, mostRows*20)
		body = fmt.Sprintf("a3[i + j*(n %% 21)] = %s - a3[i + j*(n %% 21)];", l.at(1, 0))
		length = "n / 3"
	case 4:
		body = fmt.Sprintf("%s = %s - %s;", l.output(), sliding(1), l.output())
	}
	return fmt.Sprintf(`double rows[%d] = {0};
	for (int j = 0; j < %s; j++) { %s for (int i = 0; i < %s; i++) %s %s }
	for (int j = 0; j < %[1]d; j++) sum += rows[j] * j;
	run = 0;`, mostRows, rows, before, length, body, after)
}

// elimination returns a loop over columns with tests and swaps around its inner loop. At some trip counts
// the columns overlap, or hold the vector that they share.
func (l *loop) elimination() string {
	const mostColumns, longest = 11, 23
	l.at(3, 0)
	l.at(3, (mostColumns+1)*longest)
	l.at(1, 0)
	update := func(i string) string {
		y, x := "a3[j*lda + 2 + "+i+"]", "a3[n % 5 + "+i+"]"
		return l.pick(y+" = t - "+y+" + a1["+i+"];", y+" = "+x+" > "+y+" ? t : "+x+";",
			y+" = "+x+" > 0 ? a3[j*lda + n % 4] : t;", x+" = t - "+x+" + "+y+";",
			y+" = a1["+i+"] - a3[j*lda + 1 + "+i+"];")
	}
	inner := "for (int i = 0; i < m; i++) " + update("i")
	if l.IntN(3) == 0 {
		one := update("#")
		at := func(i string) string { return strings.ReplaceAll(one, "#", i) }
		inner = fmt.Sprintf("{ for (int i = 0; i < m %% 2; i++) %s for (int i = m %% 2; i < m; i += 2) { %[1]s %s } }",
			at("i"), at("i + 1"))
	}
	swap := l.pick("", "if (n % 3) a3[j*lda + n % 3] = a3[j*lda], a3[j*lda] = t;")
	return fmt.Sprintf(`int lda = n * 5 %% %d, m = n / 4 %% 17;
	for (int j = n %% 2; j < n %% %d; j++) { %s t = %s; %s %s %s %s }`,
		longest, mostColumns, l.arrays[3].kind, l.pick("a3[j*lda + n % 3]", "table[j & 7]"), swap,
		l.pick("", "if (t != 0)"), inner, l.pick("", "", "sum += a3[j*lda + 1 + n % 3];", "a3[j*lda + 3] = t;"))
}

// rareArm returns a loop with an arm that runs seldom, and may change what the other iterations use.
func (l *loop) rareArm() string {
	x, out := l.at(1, 0), l.output()
	test := l.pick("__builtin_expect(i == n/8, 0)", "("+x+" + 4.0) * i * 1e6 > 8e8", "("+x+" + i) * 1e6 > 1.5e8")
	rare := l.pick("sum += code("+x+");", "old = 4*"+x+"/c/c;", out+" = code(old);", "kept += code(1); continue;")
	usual := l.pick(out+" = "+l.at(2, 0)+" + old;", "sum += "+l.at(2, 0)+" * kept;",
		"older = old, old = "+l.at(2, 1)+";")
	return fmt.Sprintf("for (%s) { if (%s) { %s } %s { %s } }", l.header(), test, rare, l.pick("", "else"), usual)
}

// edges returns a loop with tests that change near its ends, or never.
func (l *loop) edges() string {
	branch := func() string {
		test := l.pick("i", "i == 0", "i > 2", "i <= 1", "i != n - 1", "i < n - 1", "i >= n - 3", "i + 2 < 0", "n & 1")
		return fmt.Sprintf("if (%s) { %s } else { %s }", test, l.statement(), l.pick("", l.statement()))
	}
	return fmt.Sprintf("for (%s) { %s %s }\n\tmost += 0.5;", l.header(), branch(), l.pick("", branch()))
}

// recurrence returns a loop whose values stay whole numbers, in whatever order they are worked out.
func (l *loop) recurrence() string {
	x, y := l.at(1, 0), l.at(2, 1)
	step := l.pick("(run + (2*"+x+" - old)) / 2", "run + "+x+" - older", "(c*run + 2*"+x+") / 2",
		"("+x+" - run)*minus + "+y,
		"minus*(minus*run - "+x+") - "+y+"*c", x+"*c - (run - "+y+")", "(4*"+x+" - 4*run) * 0.25f")
	return fmt.Sprintf("for (%s) { run = %s; %s = run; older = old; old = run; }", l.header(), step, l.output())
}

// overlapping returns a loop over pointers into one array, whose distance varies with the trip count.
func (l *loop) overlapping() string {
	const reach = 40
	l.arrays[3].stride = 2
	l.at(3, 0)
	l.at(3, reach+1)
	read := l.pick("p[i * (n % 3)]", "p[i]", "p[i]", "p[i] - p[i + 1] + p[i + 1]", "p[2*i]", "p[0]", "p[n - 1 - i]")
	body := l.pick("q[i] = 1 + "+read+";", "q[i] = "+l.at(1, 0)+" - "+read+"; sum += p[i];",
		"q[0] = 1 + "+read+" + (q[0] > 0);", "if ("+read+" > q[0]) q[0] = 1 + "+read+";", "q[i * (n % 3)] += 1;",
		"if ("+read+" > 40) break; q[i] = 1 + "+read+";")
	return fmt.Sprintf("%s *p = a3 + n * 7 %% %d, *q = a3 + n * n %% %d;\n\tfor (%s) { %s }",
		l.arrays[3].kind, reach-3, reach, l.header(), body)
}
