package harness

import "os"

// StandIn writes a script that takes restructure's place, so that tests can
// show what a check catches. It edits the source with a sed program, and prints
// the given JSON array of loops as its report.
func StandIn(d Dir, sed, loops string) (Product, error) {
	const script = `#!/bin/sh
for file; do :; done
case "$*" in
*--report=json*) cat "$0.json" ;;
*) sed -E -f "$0.sed" "$file" ;;
esac
`
	err := d.Write(map[string]string{
		"stand-in":      script,
		"stand-in.sed":  sed,
		"stand-in.json": `{"files": [{"loops": ` + loops + `}]}`,
	})
	if err != nil {
		return nil, err
	}
	return Product{d.Path("stand-in")}, os.Chmod(d.Path("stand-in"), 0o755)
}
