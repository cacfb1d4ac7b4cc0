package lower

import (
	"cmp"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// This file settles between the files of a module what the linker would between their objects:
// a weak definition gives way to a strong one, or else to the first.

// claim is a file's definition of a symbol.
type claim struct {
	file            *ir.File
	isWeak, isAlias bool
}

// claimsOf returns the definition that holds for each symbol of C or routine of Fortran.
func claimsOf(files []*ir.File) map[string]claim {
	claims := map[string]claim{}
	for _, file := range files {
		note := func(symbol, name string) {
			link := cmp.Or(file.Linkage[name], &ir.Linkage{})
			if held, isHeld := claims[symbol]; !link.Inline && (!isHeld || held.isWeak && !link.Weak) {
				claims[symbol] = claim{file, link.Weak, link.Alias != ""}
			}
		}
		for _, r := range file.Routines {
			if !r.Private && r.Host == nil {
				note(routineSymbol(r.Symbol), r.Name)
			}
		}
		for _, v := range file.Globals {
			if link := file.Linkage[v.Name]; link != nil && link.Defined && v.Storage.Class == ir.Global {
				note(variableSymbol(v), v.Name)
			}
		}
		for _, name := range file.Aliases {
			if !file.Linkage[name].Static {
				note(name, name)
			}
		}
	}
	return claims
}

func routineSymbol(symbol string) string { return strings.TrimSuffix(symbol, ".weak") }

func variableSymbol(v *ir.Var) string { return cmp.Or(v.Storage.Symbol, v.Symbol, v.Name) }

// givesWay reports whether the file's definition of a name is weak, and another file's holds.
func (u *unit) givesWay(symbol, name string) bool {
	link := u.linkage(name)
	held, isHeld := u.claims[symbol]
	isTarget := slices.ContainsFunc(u.file.Aliases, func(alias string) bool { return u.linkage(alias).Alias == name })
	isNeeded := isTarget || link.Constructor || link.Destructor
	return link.Weak && isHeld && held.file != u.file && !isNeeded
}
