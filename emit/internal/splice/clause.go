package splice

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/ir"
)

// MergeReductions makes one clause of the reductions that have the same operator.
func MergeReductions(clauses []ir.Clause) (merged []ir.Clause) {
	for _, c := range clauses {
		i := slices.IndexFunc(merged, func(m ir.Clause) bool { return m.Name == c.Name && m.Modifier == c.Modifier })
		if i >= 0 && c.Name == "reduction" {
			merged[i].Vars = slices.Concat(merged[i].Vars, c.Vars)
		} else {
			merged = append(merged, c)
		}
	}
	return merged
}

// Clause joins the parts of an OpenMP clause, of which any may be missing.
func Clause(name, modifier, operands string) string {
	switch {
	case operands == "" && modifier == "":
		return name
	case operands == "":
		operands = modifier
	case strings.EqualFold(name, "schedule"):
		operands = modifier + ", " + operands
	case modifier != "":
		operands = modifier + ":" + operands
	}
	return name + "(" + operands + ")"
}
