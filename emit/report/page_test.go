package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/transform"
)

func TestPage(t *testing.T) {
	b := newBrowser(t)
	const places = `texts("#loops tbody tr:not([hidden]) a")`
	const focused = `document.activeElement.id || document.activeElement.textContent`

	t.Run("shows both versions and the cycle", func(t *testing.T) {
		b.open(t, reportOn(example(t)).HTML())
		b.expect(t, places, "relax.f:7,relax.f:8,relax.f:3")
		b.expect(t, `texts("#s1 svg .cycle:not(.arrow) text")`, "4 T = SQRT(A(I-2)),5 A(I) = T + 1")
		b.expect(t, `texts("#s1 .arrow.cycle text").sort()`, "A (distance 2),T")
		b.expect(t, `all("#s1 .conflict").map((e) => e.dataset.line)`, "4,5")
		b.expect(t, `all("#s2 .cycle").length`, "0")
		b.expect(t, `texts("#s2 .row > .changed:last-child .directive")[0].startsWith("C$OMP PARALLEL DO")`, "true")
		b.expect(t, `all("a").filter((a) => !document.getElementById(a.hash.slice(1))).length`, "0")
	})

	t.Run("sets a loop beside its new version", func(t *testing.T) {
		const besideInnerLoop = `all("#s1-5").map((e) => e.getBoundingClientRect().top == e.nextSibling.getBoundingClientRect().top &&
			e.nextSibling.textContent.trim() + " " + (e.nextSibling.dataset.line < 42))`
		// The last iteration runs as written, to leave W as it did.
		b.open(t, reportOn(decided(t, "last.f", `      SUBROUTINE LAST(N, A, W)
      REAL A(N,N), W(N)
      DO J = 1, N
         W(1) = J
         DO I = 2, N
            W(I) = W(I-1)/2 + A(I,J)
            A(I,J) = W(I)
         END DO
      END DO
      END
`, 0)).HTML())
		b.expect(t, besideInnerLoop, "DO I = 2, N true")
	})

	t.Run("works by keyboard", func(t *testing.T) {
		b.open(t, reportOn(example(t)).HTML())
		b.press(t, "Tab", "Tab", "Tab", "Tab", "Enter")
		b.expect(t, `texts("[aria-sort=ascending]") + " " + `+places, "Loop relax.f:3,relax.f:7,relax.f:8")
		b.press(t, "Enter")
		b.expect(t, `texts("[aria-sort=descending]") + " " + `+places, "Loop relax.f:8,relax.f:7,relax.f:3")
		b.press(t, "/", "Enter", "j", "ArrowDown")
		b.expect(t, focused, "relax.f:3")
		b.press(t, "Enter")
		b.expect(t, focused, "loop1")
		b.press(t, "j")
		b.expect(t, focused, "s2")
		b.press(t, "t")
		b.expect(t, focused, "relax.f:7")
		b.press(t, "/", "r", "e", "c", "u", "r")
		b.expect(t, places+` + " " + all("section:not([hidden])").map((s) => s.id)`, "relax.f:3 s1")
	})

	t.Run("charts where the time goes", func(t *testing.T) {
		b.open(t, reportOn(measuredExample(t, stepping)).HTML())
		b.expect(t, `all("#times tbody tr")`+
			`.map((row) => [...row.cells].slice(0, 4).map((cell) => cell.textContent).join("|"))`,
			"step.f:4 STEP|3.00 s|1.50 s|100%,step.f:9 STEP|0.600 s|0.600 s|0%,step.f:12 STEP|0.300 s|0.300 s|0%,"+
				"the rest of the run|0.100 s|0.100 s|0%")
		b.expect(t, `all("#times tbody tr:nth-child(-n+2) span")`+
			`.map((e) => Math.round(10 * e.offsetWidth / e.parentNode.offsetWidth))`,
			"10,5,0,2,0,2")
		b.expect(t, `texts(".watched code")`, "C*$* ASSERT DO (CONCURRENT)")
		b.expect(t, `(all("#loops th button")[6].click(), texts("#loops tbody .time:nth-child(7)"))`,
			"1.50 s,1.40 s,0.600 s,0.300 s")
		b.press(t, "/", "s", "q", "q")
		b.expect(t, `(all("#times a")[1].click(), all("#loop3")[0].checkVisibility())`, "true")
	})

	t.Run("is legible in light and dark", func(t *testing.T) {
		b.open(t, reportOn(measuredExample(t, stepping), example(t)).HTML())
		// The contrast ratio of WCAG 2.
		const faint = `(() => {
			const light = (colour) => colour.match(/\d+/g).slice(0, 3).map((c) => ((c / 255 + 0.055) / 1.055) ** 2.4)
				.reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
			const ground = (e) => getComputedStyle(e).backgroundColor == "rgba(0, 0, 0, 0)" ? ground(e.parentNode) : getComputedStyle(e).backgroundColor;
			const faint = all("main *:not(.bars span)")
				.filter((e) => Math.abs(Math.log(light(getComputedStyle(e).color) / light(ground(e)))) < Math.log(4.5));
			faint.push(...all(".bars :is(.before, .threaded)")
				.filter((e) => Math.abs(Math.log(light(ground(e)) / light(ground(e.parentNode)))) < Math.log(3)));
			return [light(ground(document.body)) > 0.5, ...faint.map((e) => e.outerHTML)];
		})()`
		for _, scheme := range []string{"dark", "light"} {
			b.call(t, "Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}})
			b.expect(t, faint, fmt.Sprint(scheme == "light"))
		}
	})

	t.Run("keeps markup as text", func(t *testing.T) {
		const markup = `</pre></svg></title></script><b id=leak>&amp;<!--`
		c := decided(t, `"><b id=leak>.c`, "int puts(const char *);\nvoid f(int n) {\n  for (int i = 0; i < n; i++) // "+markup+"\n    puts(\"<b id=leak>\");\n}\n", 0)
		fortran := decided(t, "a.f", "      DO 10 I = 1, 9\nC"+markup+"\n         PRINT *, '<b id=leak>\xe9'\n   10 CONTINUE\n      END\n", 0)
		for _, result := range []*transform.Result{c, fortran} {
			t.Run(result.File.Source.Path[:1], func(t *testing.T) {
				b.open(t, reportOn(result).HTML())
				b.expect(t, `all("b, #leak").length`, "0")
				b.expect(t, `texts(".comment")[0].endsWith("`+markup+`")`, "true")
				b.expect(t, `[texts(".string"), texts("svg text")].map((list) => list.join().includes("<b id=leak>"))`, "true,true")
				b.expect(t, `document.title`, "restructure: "+result.File.Source.Path)
			})
		}
	})

	t.Run("folds many inner loops until one is asked for", func(t *testing.T) {
		inner := strings.Repeat("         DO WHILE (A(1,J) .GT. 1)\n            A(1,J) = A(1,J)/2\n         END DO\n", 5)
		b.open(t, reportOn(decided(t, "a.f", "      REAL A(9,9)\n      DO J = 1, 9\n"+inner+"      END DO\n      PRINT *, A\n      END\n", 0)).HTML())
		const shown = `all("article").filter((e) => e.checkVisibility()).length`
		b.expect(t, `all("details:not([open]) > article").length`, "5")
		b.expect(t, `(all("#row-loop4 a")[0].click(), `+shown+`)`, "6")
	})

	t.Run("holds a thousand loops", func(t *testing.T) {
		var text strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&text, "      SUBROUTINE S%d(A)\n      REAL A(0:2000)\n      DO I = 1, %d\n         A(I) = SIN(A(I-%d))\n      END DO\n      END\n", i, 100+i, i%2)
		}
		b.open(t, reportOn(decided(t, "many.f", text.String(), 0)).HTML())
		b.expect(t, places+`.length`, "1000")
		b.press(t, "/", "s", "7", "7", "7", "Enter", "Enter")
		b.expect(t, places, "many.f:4665")
		b.expect(t, `all(":target").map((e) => e.id + " " + (e.getBoundingClientRect().top < innerHeight))`, "loop778 true")
	})
}

// The page must show every changed line once, whatever the nests share.
func TestPassagesHoldEveryChange(t *testing.T) {
	const text = `      SUBROUTINE S(N, K, A, B)
      REAL A(*), B(*), BIG(100000)
C$    X = 1
      DO 10 I = 1, N
         A(I) = A(I+K)
   10 CONTINUE
      DO 20 I = 1, N
         B(I) = B(I+K)
   20 CONTINUE
      DO 30 I = 1, N
         PRINT *, BIG(I)
   30 CONTINUE
      END
`
	report := reportOn(decided(t, "s.f", text, 0))
	file := report.listing.Files[0]
	c := newComparison(file)
	var markers []int
	shown := map[int]int{}
	for _, p := range c.passages([]*nest{file.Loops[0].nest, file.Loops[1].nest, file.Loops[2].nest}) {
		count := 0
		for i := p.start; i < p.end; i++ {
			shown[i]++
			count += strings.Count(c.lines[i].text, "restructure:")
		}
		markers = append(markers, count)
	}
	for i, line := range c.lines {
		if isChanged(line) && shown[i] != 1 {
			t.Errorf("%q is shown %d times", line.text, shown[i])
		}
	}
	if !slices.Equal(markers[len(markers)-3:], []int{1, 1, 0}) {
		t.Errorf("the passages hold %v rewrites", markers)
	}
}
