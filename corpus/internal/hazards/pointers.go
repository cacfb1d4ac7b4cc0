package hazards

import (
	"fmt"
	"strings"
)

// This file makes C programs whose pointers come from an allocator, and reach the kernel by a detour.

// allocator is the text of a wrapper, whose name stands for @. It keeps each block, so that none counts as leaked.
const allocator = `static void *@_all[512];
static int @_count;
static void @_keep(void *p) { @_all[@_count++ % 512] = p; }
static void *@(long bytes)
{
    void *p = __builtin_calloc(bytes, 1);
    @_keep(p);
    return p;
}
`

// A detour is the text of a function @ that returns its first argument, and makes light use of its second.
var detours = []string{
	`static void *@(void *p, void *q) { return q ? p : p; }`,
	`static void *@(void *p, void *q) { struct { void *a, *b; } s = {q, p}, t; t = s; return t.b; }`,
	`static void *@(void *p, void *q) { void *s[2] = {q, p}, *t[2]; __builtin_memcpy(t, s, sizeof s); return t[1]; }`,
	`static void *@(void *p, void *q)
{ struct { int n; void *a, *b; } s = {0, p, q}, t; __builtin_memmove(&t, &s, sizeof s); return t.a; }`,
	`static void *@(void *p, void *q)
{ char bytes[24]; __builtin_memcpy(bytes + 3, &p, 8); __builtin_memcpy(&q, bytes + 3, 8); return q; }`,
	`static void *@(void *p, void *q)
{ for (int i = 0; i < 8; i++) ((char *)&q)[i] = ((char *)&p)[i]; return q; }`,
	`static void *@(void *p, void *q) { union { void *a; long n; } u, v; u.a = p; v.a = q; v.n = u.n; return v.a; }`,
	`static void *@(void *p, void *q)
{ union { void *a; int n[2]; } u, v; u.a = p; v.a = q; v.n[0] = u.n[0]; v.n[1] = u.n[1]; return v.a; }`,
	`static void *@(void *p, void *q) { unsigned long n = (unsigned long)p ^ 5; return q ? (void *)(n ^ 5) : p; }`,
	`static void *@(void *p, void *q) { return q ? (void *)(((unsigned long)p + 7) & ~7UL) : p; }`,
	`static void *@(void *p, void *q)
{
    unsigned low = (unsigned long)p, high = (unsigned long)p >> 32;
    return q ? (void *)((unsigned long)high << 32 | low) : q;
}`,
	`static void *@(void *p, void *q)
{
    void **t = __builtin_malloc(8), **u;
    t[0] = p;
    u = __builtin_realloc(t, 4000);
    u[1] = q;
    p = u[0];
    __builtin_free(u);
    return p;
}`,
	`static void *@_first(void *p, void *q) { return q ? p : p; }
static void *(*@_table[2])(void *, void *) = {0, @_first};
static void *@(void *p, void *q) { return @_table[1](p, q); }`,
	`static void *@_slot;
static void @_put(void *p) { @_slot = p; }
static void *@(void *p, void *q) { @_put(q); @_put(p); return @_slot; }`,
	`static void @_set(void **to, void *p) { *to = p; }
static void *@(void *p, void *q) { @_set(&q, p); return q; }`,
	`static void *@_pick(int n, ...)
{
    __builtin_va_list list;
    void *p;
    __builtin_va_start(list, n);
    p = __builtin_va_arg(list, void *);
    __builtin_va_end(list);
    return p;
}
static void *@(void *p, void *q) { return @_pick(2, p, q); }`,
	`struct @_box { void *a; double inner[2]; void *b; };
static void *@_outer(double *inner) { return ((struct @_box *)((char *)inner - 8))->a; }
static void *@(void *p, void *q) { struct @_box box = {p, {0}, q}; return @_outer(box.inner); }`,
	`static void *@_down(int n, void *p, void *q) { return n ? @_down(n - 1, q, p) : p; }
static void *@(void *p, void *q) { return @_down(4, p, q); }`,
	`struct @_pair { void *a, *b; };
static struct @_pair @_turn(struct @_pair s) { return (struct @_pair){s.b, s.a}; }
static void *@(void *p, void *q) { return @_turn((struct @_pair){p, q}).b; }`,
}

// helper puts a function above the entry routine, and returns its name.
func (b *builder) helper(text string) string {
	name := b.unique("h")
	b.entry.above += strings.ReplaceAll(text, "@", name) + "\n"
	return name
}

// detour returns an expression with the value of pointer, in which other takes part.
func (b *builder) detour(pointer, other string) string {
	for range b.between(0, 2) {
		pointer = fmt.Sprintf("%s(%s, %s)", b.helper(pick(b, detours...)), pointer, other)
	}
	return pointer
}

// pointer declares one in the entry routine, with some stars, and sets it.
func (b *builder) pointer(stars, format string, args ...any) string {
	name := b.unique("p")
	b.entry.declare("double %s%s", stars, name)
	b.entry.do("%s = %s", name, fmt.Sprintf(format, args...))
	return name
}

// gather has a kernel whose reads no test can bound, so that only the blocks of its pointers keep them apart.
func (b *builder) gather() {
	n, allocate := b.trips(), b.helper(allocator)
	x, y := b.pointer("*", "%s(%d)", allocate, 8*n), b.pointer("*", "%s(%d)", allocate, 8*n)
	written := array{y, double, n}
	b.fill(array{x, double, n}, b.IntN(1000))
	b.fill(written, b.IntN(1000))
	from := b.detour(x, pick(b, x, y))
	if b.risks("one block by a detour") {
		from = b.detour(y, x)
	}
	k := b.kernel()
	k.inputs(integer, "n")
	k.param(double, "y", "", "*y")
	k.param(double, "x", "", "*x")
	k.param(integer, "at", "", "*at")
	k.each("i", "n", func() { k.do("y[i] = x[at[i]] + 1") })
	b.run(k, n, b.detour(y, y), from, b.keys(n, n))
	b.show(written)
}

// rowKernels update the rows of a, whose lengths are m, from those of c.
var rowKernels = []string{
	"a[i][j] = a[i][j]/2 + c[i][j] + i",
	"if (c[i][j] > 0) a[i][j] = a[i][j]/2 + i",
	"a[i][j] = a[i][j]/2 + c[(i + 1) % n][j]",
	"*(a[i] + j) = a[i][m - 1 - j]/2 + c[0][j] + i",
}

// rowTable has a kernel that writes through row pointers, which may share a row among them or with what it reads.
func (b *builder) rowTable() {
	planes, perPlane, m := b.between(2, 5), b.between(4, 8), b.between(4, 40)
	n, allocate := planes*perPlane, b.helper(allocator)
	a, c := b.rows(allocate, n, m), b.rows(allocate, n, m)
	if b.risks("shared rows") {
		row, other := fmt.Sprintf("%s[%d]", a, b.between(0, n/2-1)), b.between(n/2, n-1)
		target := fmt.Sprintf("%s[%d]", pick(b, a, a, c), other)
		b.entry.do(pick(b, "%[1]s = %[2]s", "%[1]s = %[2]s + 1", "__builtin_memcpy(&%[1]s, &%[3]s, 8)",
			"{ double *t = %[4]s(999); %[1]s = t; %[3]s = t; }", "%[1]s = %[3]s = %[4]s(999)",
			"{ double *t = %[1]s; %[1]s = %[3]s; %[3]s = %[1]s; (void)t; }"), target, b.detour(row, row), row, allocate)
	} else if b.chance(50) {
		b.entry.do("{ double *t = %[1]s[1]; %[1]s[1] = %[1]s[3]; %[1]s[3] = t; }", a)
	}
	k, update := b.kernel(), pick(b, rowKernels...)
	k.inputs(integer, "n", "m")
	k.param(double, "c", "", "**c")
	if b.chance(60) {
		k.param(double, "a", "", "**a")
		k.each("i", "n", func() { k.each("j", "m", func() { k.do("%s", update) }) })
		b.run(k, n, m, c, b.detour(a, a))
	} else {
		b.run(b.overPlanes(k, update, planes), perPlane, m, c, b.planes(allocate, a, planes, perPlane))
	}
	b.eachRow(n, "show8(%s[r], %d)", a, m)
}

func (b *builder) eachRow(n int, format string, args ...any) {
	b.entry.do("for (int r = 0; r < %d; r++) %s", n, fmt.Sprintf(format, args...))
}

// rows returns a filled table, whose rows are blocks of their own or parts of one. Each has an element to spare.
func (b *builder) rows(allocate string, n, m int) string {
	table, length := b.pointer("**", "%s(%d)", allocate, 8*n), m+1
	switch b.IntN(3) {
	case 0:
		b.eachRow(n, "%s[r] = %s + r*%d", table, b.pointer("*", "%s(%d)", allocate, 8*n*length), length)
	case 1:
		b.eachRow(n, "{ double *t = %s(%d); t[0] = 1; %s[r] = t; }", allocate, 8*length, table)
	default:
		b.eachRow(n, "%s[r] = %s(%d)", table, allocate, 8*length)
	}
	b.eachRow(n, "fill8(%s[r], %d, r + %d)", table, length, b.IntN(1000))
	return table
}

// planes returns a table of tables that leads to some rows.
func (b *builder) planes(allocate, rows string, count, each int) string {
	table := b.pointer("***", "%s(%d)", allocate, 8*count)
	b.eachRow(count, "%s[r] = %s + r*%d", table, rows, each)
	return table
}

func (b *builder) overPlanes(k *routine, update string, planes int) *routine {
	k.param(double, "a", "", "***a")
	update = strings.ReplaceAll(update, "a[i]", "a[l][i]")
	k.each("l", fmt.Sprint(planes), func() {
		k.each("i", "n", func() { k.each("j", "m", func() { k.do("%s", update) }) })
	})
	return k
}
