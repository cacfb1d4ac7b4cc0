package splice

import "strings"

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
