package deps_test

import (
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/restructure/restructure/deps"
	"github.com/restructure/restructure/parse/ir"
)

func TestIndependence(t *testing.T) {
	factsTable{
		{"same element", "DO I = 1, N; A(I) = 2*A(I); END DO", ""},
		{"odd and even", "DO I = 1, N; A(2*I) = A(2*I-1); END DO", ""},
		{"step of two", "DO I = 2, N, 2; A(I) = A(I-1); END DO", ""},
		{"step of two, distance of two", "DO I = 3, N, 2; A(I) = A(I-2); END DO", "carried A"},
		{"beyond the range", "DO I = 1, 10; A(I) = A(I+10); END DO", ""},
		{"just inside the range", "DO I = 1, 10; A(I) = A(I+9); END DO", "carried A"},
		{"beyond a symbolic range", "DO I = 1, N; A(I+N) = A(I); END DO", ""},
		{"halves of a mirror", "DO I = 1, N/2; A(I) = A(N+1-I); END DO", ""},
		{"whole mirror", "DO I = 1, N; A(I) = A(N+1-I); END DO", "carried A"},
		{"relation set above", "L = K - 1; DO I = 1, N; A(I+K) = A(I+L+1); END DO", ""},
		{"relation from a test", "IF (K .LT. N) RETURN; DO I = 1, N; A(I+K) = A(I); END DO", ""},
		{"coupled subscripts", "DO I = 1, N; G(I,I) = G(I+1,I); END DO", ""},
		{"triangles", "DO I = 1, N; DO J = 1, I-1; G(I,J) = G(J,I); END DO; END DO", "private J"},
		{"whole transpose", "DO I = 1, N; DO J = 1, N; G(I,J) = G(J,I); END DO; END DO", "carried G, private J"},
		{"linearized rows", "DO I = 0, N; DO J = 1, M; A(I*M+J) = A(I*M+J)/2; END DO; END DO", "private J"},
		{"arms that exclude each other", "DO I = 2, N; IF (P) THEN; A(I) = 1; ELSE; B(I) = A(I-1); END IF; END DO", ""},
		{"arms that change",
			"DO I = 2, N; IF (G(1,I) .GT. 0) THEN; A(I) = 1; ELSE; B(I) = A(I-1); END IF; END DO", "carried A"},
		{"one trip", "DO I = K, K; A(I) = A(I-1); END DO", ""},
		{"gather", "DO I = 1, N; A(I) = B(IX(I)); END DO", ""},
		{"gather from itself", "DO I = 1, N; A(I) = A(IX(I)); END DO", "carried A"},
		{"scatter", "DO I = 1, N; A(IX(I)) = B(I); END DO", "distinct IX"},
		{"scatter through changing indexes", "DO I = 1, N; IX(I) = B(I); A(IX(I)) = B(I); END DO", "carried A"},
		{"sparse rows", "DO I = 1, N; DO J = IX(I), IX(I+1)-1; A(J) = B(I); END DO; END DO", "ascending IX, private J"},
	}.check(t)
}

func TestDistancesAndDirections(t *testing.T) {
	for _, row := range []struct {
		statements, source, sink string
		least, greatest          int64
		direction                string
	}{
		{"DO I = 2, N; A(I) = A(I-1); END DO", "A(I)", "A(I-1)", 1, 1, "(<)"},
		{"DO I = 1, N; A(I) = A(I+3); END DO", "A(I+3)", "A(I)", 3, 3, "(<)"},
		{"DO I = N, 1, -1; A(I) = A(I+3); END DO", "A(I)", "A(I+3)", 3, 3, "(<)"},
		{"DO I = 7, N, 2; A(I) = A(I-6); END DO", "A(I)", "A(I-6)", 3, 3, "(<)"},
		{"DO I = 1, N; A(2*I) = A(I); END DO", "A(2*I)", "A(I)", 1, 0, "(<)"},
		{"DO I = 4, 20; A(2*I) = A(I); END DO", "A(2*I)", "A(I)", 4, 10, "(<)"},
		{"DO J = 2, N; DO I = 2, 99; G(I,J) = G(I,J-1); END DO; END DO", "G(I,J)", "G(I,J-1)", 1, 1, "(<,=)"},
		{"DO J = 2, N; DO I = 2, 99; G(I,J) = G(I-1,J-1); END DO; END DO", "G(I,J)", "G(I-1,J-1)", 1, 1, "(<,<)"},
		{"DO J = 3, N; DO I = 2, 99; G(I,J) = G(I+1,J-2); END DO; END DO", "G(I,J)", "G(I+1,J-2)", 2, 2, "(<,>)"},
	} {
		t.Run(row.statements, func(t *testing.T) {
			carried := analyse(t, row.statements).Carried
			if len(carried) != 1 {
				t.Fatalf("%d dependences, want 1", len(carried))
			}
			d := carried[0]
			least, greatest := d.Distance()
			const format = "%s to %s, distance %d to %d, direction %s"
			source, sink := d.Source.Expr.At().Span.Text(), d.Sink.Expr.At().Span.Text()
			got := fmt.Sprintf(format, source, sink, least, greatest, d.Direction())
			if want := fmt.Sprintf(format, row.source, row.sink, row.least, row.greatest, row.direction); got != want {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

// smallArguments yields values of N, M and K, with at least one trip in a loop up to N.
func smallArguments() iter.Seq[map[string]int64] {
	return func(yield func(map[string]int64) bool) {
		for n := range int64(6) {
			for m := range int64(9) {
				for k := range int64(15) {
					if !yield(map[string]int64{"N": n + 1, "M": m - 4, "K": k - 7}) {
						return
					}
				}
			}
		}
	}
}

// conflicts runs a nest of assignments, and reports whether two iterations of its
// outer loop touch an element that one of them writes.
func conflicts(outer *ir.Loop, values map[string]int64) (found bool) {
	touched, written := map[string]int64{}, map[string]int64{}
	touch := func(e ir.Expr, writes bool) {
		element, now := "", values[outer.Index.Name]
		for _, sub := range e.(*ir.Index).Subs {
			element += fmt.Sprint(evaluate(sub, values), ",")
		}
		if _, ok := touched[element]; !ok {
			touched[element] = now
		}
		writer, wasWritten := written[element]
		found = found || writes && touched[element] != now || wasWritten && writer != now
		if writes {
			written[element] = now
		}
	}
	var run func(ir.Stmt)
	run = func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Assign:
			touch(s.Value.(*ir.Unary).X, false)
			touch(s.Target, true)
		case *ir.Loop:
			for i, last := evaluate(s.Lo, values), evaluate(s.Hi, values); i <= last; i++ {
				values[s.Index.Name] = i
				for _, inner := range s.Body {
					run(inner)
				}
			}
		}
	}
	run(outer)
	return found
}

// A condition must never admit a conflict, and must admit the usual arguments.
func TestConditionsAgainstEnumeration(t *testing.T) {
	for _, row := range []struct {
		statements string
		// usual holds values of N, M and K.
		usual [3]int64
	}{
		{"DO I = 1, N; A(I) = -A(I+K); END DO", [3]int64{100, 0, 100}},
		{"DO I = 1, N; A(I) = -A(I+K); END DO", [3]int64{100, 0, 0}},
		{"DO I = 1, N; A(I+M) = -A(I+K); END DO", [3]int64{100, 200, 0}},
		{"DO I = 1, N; A(I) = -A(K); END DO", [3]int64{100, 0, 101}},
		{"DO I = 1, N; A(I) = -A(K-I); END DO", [3]int64{100, 0, 201}},
		{"DO I = 1, N; A(2*I) = -A(2*I+K); END DO", [3]int64{100, 0, 200}},
		{"DO I = 1, N; A(I*K) = -A(I*K); END DO", [3]int64{100, 0, 3}},
		{"DO I = 1, N; A(I*K) = -A(I*K); END DO", [3]int64{100, 0, -1}},
		{"DO I = M, N; A(I+K) = -A(I); END DO", [3]int64{100, 51, 50}},
		{"DO I = 1, N; G(I,M) = -G(I+1,K); END DO", [3]int64{99, 1, 2}},
		{"DO I = 1, N; DO J = 1, M; A(I*K+J) = -A(I*K+J); END DO; END DO", [3]int64{100, 50, 50}},
		{"DO I = 1, N; DO J = 1, I; A(I*K+J) = -A(I*K+J); END DO; END DO", [3]int64{100, 0, 100}},
		{"DO I = 1, N; DO J = 1, M; G(J,I) = -G(J,K); END DO; END DO", [3]int64{100, 50, 101}},
	} {
		t.Run(row.statements, func(t *testing.T) {
			s := analyse(t, row.statements)
			if s.Condition == nil || len(s.Carried) > 0 || len(s.Avoided) == 0 {
				t.Fatalf("got %q, want a condition that avoids a dependence", s.facts())
			}
			if evaluate(s.Condition, map[string]int64{"N": row.usual[0], "M": row.usual[1], "K": row.usual[2]}) == 0 {
				t.Errorf("the condition refuses N, M, K = %v", row.usual)
			}
			for values := range smallArguments() {
				if evaluate(s.Condition, values) == 1 && conflicts(s.Stmt, values) {
					t.Fatalf("the condition admits a conflict at %v", values)
				}
			}
		})
	}
}

func TestObstacles(t *testing.T) {
	for _, row := range []struct {
		statements string
		want       deps.Cause
	}{
		{"DO I = 1, N; PRINT *, I; END DO", deps.InputOutput},
		{"DO I = 1, N; CALL F; END DO; END; SUBROUTINE F; PRINT *, 1", deps.InputOutput},
		{"DO I = 1, N; IF (A(I) .LT. 0) STOP; END DO", deps.Stops},
		{"DO I = 1, N; CALL ELSEWHERE(A(I)); END DO", deps.UnknownCall},
		{"VOLATILE T; DO I = 1, N; A(I) = T; END DO", deps.Volatile},
		{"DO I = 1, N; IF (A(I) .LT. 0) RETURN; END DO", deps.Leaves},
		{"DO I = 1, N; IF (A(I) .LT. 0) GO TO 9; END DO; S = 0; 9 CONTINUE", deps.Leaves},
		{"DO T = 1, 9; S = T; END DO", deps.Uncounted},
	} {
		obstacles := analyse(t, row.statements).Obstacles
		if !slices.ContainsFunc(obstacles, func(o deps.Obstacle) bool { return o.Cause == row.want }) {
			t.Errorf("%s: got %v, want cause %d", row.statements, obstacles, row.want)
		}
	}
}

func TestStatementGraph(t *testing.T) {
	for _, row := range []struct{ body, want string }{
		{"A(I) = 1; B(I) = 2", "[]"},
		{"A(I) = 1; B(I) = A(I)", "[0>1]"},
		{"B(I) = A(I-1); A(I) = 1", "[1>0 carried]"},
		{"B(I) = A(I+1); A(I) = 1", "[0>1 carried]"},
		{"A(I) = B(I-1); B(I) = A(I)", "[0>1 1>0 carried]"},
		{"A(I) = A(I-1); B(I) = 2", "[0>0 carried]"},
		{"T = B(I); A(I) = T", "[0>1]"},
	} {
		graph := analyse(t, "DO I = 2, N; "+row.body+"; END DO").Graph()
		var edges []string
		for i := range 2 {
			for j := range 2 {
				if graph.Carried[i][j] {
					edges = append(edges, fmt.Sprintf("%d>%d carried", i, j))
				} else if graph.Before[i][j] && i != j {
					edges = append(edges, fmt.Sprintf("%d>%d", i, j))
				}
			}
		}
		if got := fmt.Sprint(edges); got != row.want {
			t.Errorf("%s: got %s, want %s", row.body, got, row.want)
		}
	}
}

func TestEarlyReads(t *testing.T) {
	for _, row := range []struct{ body, want string }{
		{"A(I) = A(I+2)", "A(I+2) 2"},
		{"A(I) = A(2*I)", "A(2*I) 0"},
		{"A(I) = A(I-1)", ""},
		{"A(I+1) = 0; A(I) = A(I+1)", ""},
	} {
		got := ""
		for _, read := range analyse(t, "DO I = 2, N; "+row.body+"; END DO").EarlyReads() {
			got += fmt.Sprintf("%s %d", read.Expr.At().Span.Text(), read.Reach)
		}
		if got != row.want {
			t.Errorf("%s: got %q, want %q", row.body, got, row.want)
		}
	}
}

func TestLeastTrips(t *testing.T) {
	for _, row := range []struct {
		heading string
		want    int64
	}{
		{"DO I = 1, N", 0},
		{"DO I = 1, 10, 3", 4},
		{"DO I = N+2, N, -1", 3},
		{"IF (N .LT. 5) RETURN; DO I = 1, N", 5},
		{"IF (N .LT. 5) RETURN; N = M; DO I = 1, N", 0},
		{"DO I = 1, MAX(N, 2)", 2},
	} {
		s := analyse(t, row.heading+"; A(I) = 0; END DO")
		if row.want > 0 && !s.RunsAtLeast(row.want) || s.RunsAtLeast(row.want+1) {
			t.Errorf("%s: want a proof of %d trips, and of no more", row.heading, row.want)
		}
	}
}
