package corpus

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/restructure/restructure/corpus/internal/harness"
)

var update = flag.Bool("update", false, "rewrite the results of the examples in the manual")

// The form of an example is described at the end of docs/transformations.md.
var (
	fenced       = "```(\\w*)\n((?:(?:[^`\n].*)?\n)*)```\n"
	exampleText  = regexp.MustCompile("(?m)^Before:\n\n" + fenced + "\nAfter `restructure([^`\n]*)`:\n\n" + fenced)
	exampleStart = regexp.MustCompile("(?m)^(Before:|After `restructure.*:)$")
	heading      = regexp.MustCompile("(?m)^##+ .*")
	passList     = regexp.MustCompile(`(?s)Passes:(.*?)(\n\n|\z)`)
)

// example is a program in a page of the manual, and what a command makes of it.
type example struct {
	heading, file, before, after string
	flags                        []string
	// afterStart is the offset of after in the page.
	afterStart int
}

type page struct {
	path, text string
	examples   []example
}

func readManual(t *testing.T) (pages []page) {
	paths, _ := filepath.Glob("../docs/*.md")
	topics, _ := filepath.Glob("../docs/*/*.md")
	roots, _ := filepath.Glob("../*.md")
	for _, path := range slices.Concat(paths, topics, roots) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p := page{path: path, text: string(text), examples: examplesIn(string(text))}
		if len(exampleStart.FindAllString(p.text, -1)) != 2*len(p.examples) {
			t.Errorf("%s has an example that is not in the form that docs/transformations.md describes", path)
		}
		pages = append(pages, p)
	}
	return pages
}

func examplesIn(text string) (examples []example) {
	for _, at := range exampleText.FindAllStringSubmatchIndex(text, -1) {
		group := func(i int) string { return text[at[2*i]:at[2*i+1]] }
		e := example{file: "in.f", before: group(2), flags: strings.Fields(group(3)), after: group(5), afterStart: at[2*5]}
		if group(1) == "c" {
			e.file = "in.c"
		}
		if above := heading.FindAllString(text[:at[0]], -1); above != nil {
			e.heading = above[len(above)-1]
		}
		examples = append(examples, e)
	}
	return examples
}

func (e example) run(t *testing.T, moreFlags ...string) string {
	dir := harness.Dir(t.TempDir())
	if err := dir.Write(map[string]string{e.file: e.before}); err != nil {
		t.Fatal(err)
	}
	out, err := product.With(e.flags...).With(moreFlags...).Rewrite(dir, e.file)
	if err != nil {
		t.Fatalf("%s: %v", e.heading, err)
	}
	return out
}

func TestManualShowsTheRealOutput(t *testing.T) {
	for _, p := range readManual(t) {
		refreshed := p.text
		for _, e := range slices.Backward(p.examples) {
			out := e.run(t)
			refreshed = refreshed[:e.afterStart] + out + refreshed[e.afterStart+len(e.after):]
			if out != e.after && !*update {
				t.Errorf("%s, %s: the output is now as below; if that is right, run `go test ./corpus -run Manual -update`\n%s", p.path, e.heading, out)
			}
		}
		if *update && refreshed != p.text {
			if err := os.WriteFile(p.path, []byte(refreshed), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestManualShowsEveryPassAtWork(t *testing.T) {
	help, err := harness.Dir("").Exec(product.With("--help")...)
	list := passList.FindStringSubmatch(help)
	if err != nil || list == nil {
		t.Fatalf("--help lists no passes: %v\n%s", err, help)
	}
	var examples []example
	for _, p := range readManual(t) {
		examples = append(examples, p.examples...)
	}
	for _, pass := range regexp.MustCompile(`[\w-]+`).FindAllString(list[1], -1) {
		showsPass := func(e example) bool {
			return strings.Contains(e.heading, "`"+pass+"`") && e.run(t) != e.run(t, "--disable="+pass)
		}
		if !slices.ContainsFunc(examples, showsPass) {
			t.Errorf("the manual needs a heading that names `%s`, above an example that --disable=%[1]s changes", pass)
		}
	}
}
