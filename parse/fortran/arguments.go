package fortran

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

// This file lowers the arguments of a call, and matches them with dummies by position and by keyword.

// actual is an actual argument. Its value is nil if it is absent.
type actual struct {
	keyword string
	value   ir.Expr
	// written is the expression as it was parsed, and isByValue marks %VAL.
	written   syntax.Expr
	isByValue bool
}

func (s *scope) actuals(list []syntax.Expr, isFunction bool) []actual {
	args := make([]actual, len(list))
	for i, item := range list {
		arg := &args[i]
		if named, ok := item.(*syntax.Named); ok {
			arg.keyword, item = s.text(named.Name), named.Value
		}
		if star, ok := item.(*syntax.Star); ok && star.Label != nil && !isFunction {
			arg.value = &ir.LabelRef{Typed: s.typed(item, s.types.integer), Label: s.useLabel(star.Label, jumpRole)}
		} else if passing, ok := item.(*syntax.Passing); ok && passing.How != "LOC" {
			if arg.value = s.expr(passing.X); passing.How == "VAL" {
				arg.value, arg.isByValue = &ir.Paren{Typed: s.typed(item, arg.value.Type()), X: arg.value}, true
			}
		} else {
			arg.value, arg.written = s.expr(item), item
		}
	}
	return args
}

// reuse lets the next lowering of each argument take the first one's result, or nested calls would take ages.
func (s *scope) reuse(args []actual) {
	for _, arg := range args {
		if arg.written != nil {
			s.lowered[arg.written] = arg.value
		}
	}
}

func (arg actual) isAbsent() bool   { return arg.value == nil }
func (arg actual) hasKeyword() bool { return arg.keyword != "" }

// associate puts the arguments of a call in the order of the dummies, and reports whether they match those in number.
func (sp *specific) associate(c *invocation) ([]actual, bool) {
	args, taken := make([]actual, len(sp.dummies)), -1
	if sp.object != nil && sp.passed >= 0 && c.operator == "" {
		if taken = sp.passed; taken >= len(args) {
			return nil, false
		}
		args[taken].value = sp.object
	}
	for i, arg := range c.args {
		if arg.hasKeyword() {
			i = sp.position(strings.ToUpper(arg.keyword))
		} else if 0 <= taken && taken <= i {
			i++
		}
		if i < 0 || i >= len(args) || args[i].value != nil {
			return nil, false
		}
		args[i] = arg
	}
	for i, arg := range args {
		if dummy := sp.dummies[i]; arg.value == nil && (dummy == nil || !dummy.is(optional)) {
			return nil, false
		}
	}
	return args, true
}

// position returns the index of the dummy with a key, or -1.
func (x *explicitInterface) position(key string) int {
	return slices.IndexFunc(x.dummies, func(dummy *symbol) bool { return dummy != nil && dummy.key == key })
}

// subroutineDummies names the arguments of the standard's intrinsic subroutines.
var subroutineDummies = map[string]string{
	"CPU_TIME": "TIME", "DATE_AND_TIME": "DATE TIME ZONE VALUES", "MVBITS": "FROM FROMPOS LEN TO TOPOS",
	"RANDOM_NUMBER": "HARVEST", "RANDOM_SEED": "SIZE PUT GET", "SYSTEM_CLOCK": "COUNT COUNT_RATE COUNT_MAX",
	"MOVE_ALLOC": "FROM TO STAT ERRMSG", "GET_COMMAND": "COMMAND LENGTH STATUS",
	"GET_COMMAND_ARGUMENT":     "NUMBER VALUE LENGTH STATUS",
	"GET_ENVIRONMENT_VARIABLE": "NAME VALUE LENGTH STATUS TRIM_NAME",
	"EXECUTE_COMMAND_LINE":     "COMMAND WAIT EXITSTAT CMDSTAT CMDMSG",
}

// inStandardOrder orders the arguments of an intrinsic subroutine, up to the last that is present.
func inStandardOrder(key string, written []actual) (args []actual, ok bool) {
	dummies := strings.Fields(subroutineDummies[key])
	for i, arg := range written {
		if arg.hasKeyword() {
			i = slices.Index(dummies, strings.ToUpper(arg.keyword))
		}
		if i < 0 {
			return nil, false
		}
		args = append(args, make([]actual, max(i+1-len(args), 0))...)
		args[i] = arg
	}
	return args, true
}

func (s *scope) addArgument(call *ir.Call, arg actual, dummy *symbol) {
	value, isByValue := arg.value, arg.isByValue
	switch {
	case value == nil:
		value = &ir.Absent{Typed: ir.Typed{Node: unwritten(call.Node), T: ir.UnknownType}}
	case dummy == nil || isByValue:
	case dummy.is(byValue):
		value, isByValue = &ir.Paren{Typed: ir.Typed{Node: *value.At(), T: value.Type()}, X: value}, true
	case dummy.is(pointer | target):
		expose(value)
	}
	call.Args = append(call.Args, value)
	if isByValue || call.ByValue != nil {
		call.ByValue = append(call.ByValue, make([]bool, len(call.Args)-len(call.ByValue))...)
		call.ByValue[len(call.Args)-1] = isByValue
	}
}

func isNamed(e syntax.Expr) bool {
	_, named := e.(*syntax.Named)
	return named
}
