package hazards

import "fmt"

// A span is the control of a loop. Its step is positive, and its index never passes the limits of its type.
type span struct {
	first, last, step int
	down              bool
}

func (s span) mirrored() span { return span{-s.first, -s.last, s.step, !s.down} }

// extremeSpan returns a span that runs upwards, in at most n trips.
func (b *builder) extremeSpan(t typ, n int) span {
	step := pick(b, 1, 1, 1, 2, 7)
	length := (n - 1) * step
	far := t.greatest - pick(b, 0, 1, t.greatest/15, t.greatest/3)
	switch kind := b.IntN(4); {
	case kind == 0 && b.risks("empty range between sentinels"):
		return span{first: far, last: pick(b, -far, -far, -9), step: step}
	case kind == 1 && b.risks("range at the integers' limit"):
		last := t.greatest - step - b.IntN(3)
		return span{first: last - length, last: last, step: step}
	case kind == 2 && b.risks("range at the integers' limit"):
		first := -t.greatest + b.IntN(3)
		return span{first: first, last: first + length, step: step}
	case kind == 3 && b.risks("large step"):
		step = t.greatest / (n / 2)
		last := t.greatest - step
		return span{first: pick(b, -last, -last, 0), last: last, step: step}
	}
	first := b.between(-50, 50)
	return span{first: first, last: first + pick(b, length, length, -3), step: step}
}

// extremeRange has a loop whose bounds or step are so great that arithmetic on them overflows.
func (b *builder) extremeRange() {
	t := pick(b, integer, integer, integer, integer, long, short)
	n := min(b.trips(), t.greatest/16)
	s := b.extremeSpan(t, n)
	if b.chance(30) {
		s = s.mirrored()
	}
	k := b.kernel()
	k.inputs(t, "lo", "hi", "inc")
	k.arrays(double, "a")
	k.local(t, "i")
	first, last, step := "lo", "hi", pick(b, "inc", b.whole(t, s.step))
	if s.step == 1 {
		step = pick(b, "1", "1", "inc")
	}
	if b.chance(15) {
		first = "(" + b.whole(t, s.first) + ")"
	}
	if b.chance(15) {
		last = "(" + b.whole(t, s.last) + ")"
	}
	if s.down {
		step = "-" + step
	}
	b.rangeLoop(k, t, s, n, func(body func()) { k.loop("i", first, last, step, body) })
	a := b.numbers(2*n + 16)
	b.run(k, b.whole(t, s.first), b.whole(t, s.last), b.whole(t, s.step), a)
	b.show(a)
}

// rangeLoop fills a loop over i with a body that does not overflow, and uses fewer than 2n + 16 elements of a.
func (b *builder) rangeLoop(k *routine, t typ, s span, n int, loop func(body func())) {
	subscript := plus(fmt.Sprint("i/", b.whole(t, s.step)), n+4)
	if s.step < 8 {
		subscript = fmt.Sprintf("(i - lo)/%d + %d", s.step, n+4)
	}
	if s.step == 1 {
		subscript = fmt.Sprint("(i - lo) + ", n+4)
	}
	digit := spelled(b, "mod(i, "+b.whole(t, 7)+")", "i % 7")
	k.local(integer, "k")
	k.do("k = 1")
	switch b.IntN(6) {
	case 0:
		loop(func() { k.update("k", "+", digit) })
	case 1:
		loop(func() {
			k.update("k", "+", "1")
			k.do("a[k] = a[k] + %s", digit)
		})
	case 2:
		loop(func() { k.when(fmt.Sprintf("a[%s] > 7", subscript), "k = %s", digit) })
	case 3:
		loop(func() {
			k.each("j", "2", func() { k.update("a["+subscript+"]", "+", "j") })
		})
	default:
		loop(func() { k.do("a[%s] = %s", subscript, pick(b, "0", digit)) })
	}
	k.do("a[1] = k")
}

// closedForm steps a counter that stays in range, although its trips times its step do not.
func (b *builder) closedForm() {
	n := b.trips()
	t := pick(b, integer, integer, long)
	start, step := b.between(-9, 9), b.between(1, 9)
	byIndex := b.chance(30)
	first := 1
	if b.risks("closed form past 2^31") {
		start = -2000000000
		step = 4000000000 / n
		first = max(1, step-n) // so that the indices add up to less than the steps do
	}
	k := b.kernel()
	k.inputs(integer, "lo", "hi", "inc", "k0")
	k.arrays(double, "a")
	k.local(t, "k")
	increment := pick(b, "inc", "inc", fmt.Sprint(step))
	if byIndex {
		increment = "i"
	}
	k.do("k = k0")
	k.loop("i", "lo", "hi", "1", func() {
		k.update("k", "+", increment)
		k.do("a[i - lo + 1] = k")
	})
	k.do("a[1] = a[1] + k")
	a := b.zeros(double, n+1)
	b.run(k, first, first+n-1, step, start, a)
	b.show(a)
}

// pointerWalk steps a pointer through more than 2 GB, of which it touches little.
func (b *builder) pointerWalk() {
	rows, width := b.between(16, 40), b.between(4, 100)
	if b.Long {
		width = 4000
	}
	pitch := width + b.IntN(9)
	if b.risks("pointer walk past 2 GB") {
		pitch = b.between(2400000000, 4000000000) / rows
	}
	k := b.kernel()
	k.inputs(integer, "n", "m", "pitch")
	k.params = append(k.params, "unsigned char *row")
	k.each("j", "n", func() {
		k.each("i", "m", func() { k.do("row[i] = i + 3*j") })
		k.do(pick(b, "row += %s", "row = row + %s", "row = &row[%s]"), pick(b, "pitch", fmt.Sprint(pitch)))
	})
	image, row := b.unique("image"), b.unique("j")
	ends := b.zeros(integer, rows)
	b.entry.do("unsigned char *%s = calloc(%d, %d)", image, rows, pitch)
	b.run(k, rows, width, pitch, image)
	b.entry.each(row, fmt.Sprint(rows), func() {
		b.entry.do("%s[%s] = %s[%dLL*%[2]s + %[5]d]", ends, row, image, pitch, width-1)
	})
	b.entry.call("free", image)
	b.show(ends)
}
