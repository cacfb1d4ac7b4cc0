package hazards

// needTemporaries are statements for which gfortran makes a temporary as big as the n by n matrix a.
var needTemporaries = []string{
	"a = transpose(a)",
	"a = a + transpose(a)",
	"a = cshift(a, 1) + 1",
	"a = eoshift(a, -1, dim=2) - a",
	"a = matmul(a(:, 1:2), a(3:4, :))",
	"a(2:n-1, :) = a(1:n-2, :) + a(3:n, :)",
	"a = a(n:1:-1, :)",
	"where (a > 0) a = transpose(a)",
	"forall (i = 1:n, j = 1:n) a(i, j) = a(j, i)",
	"call show8(a + 1, 2*n)",
	"call show8(transpose(a), 2*n)",
}

// temporary has an array statement whose temporary -fopenmp would move from the heap to the stack.
func (b *builder) temporary() {
	n, mode := b.between(5, 130), 1
	if b.risks("big temporary") {
		n = b.between(1040, 1100)
		// A temporary of constant size is part of the frame even if its statement is skipped, which is far quicker.
		mode = pick(b, 1, 0, 0, 0, 0, 0, 0, 0)
	}
	k := b.kernel()
	k.declare("integer n")
	k.declare("parameter (n = %d)", n)
	k.inputs(integer, "mode")
	k.param(double, "a", "(n, n)", "")
	k.when("mode > 0", "%s", pick(b, needTemporaries...))
	if b.chance(50) {
		k.each("i", "n", func() { k.update("a[i, 2]", "+", "i") })
	}
	a := b.zeros(double, n*n)
	front := array{a.name, double, 4 * n}
	b.fill(front, n)
	b.run(k, mode, a)
	b.show(front)
}
