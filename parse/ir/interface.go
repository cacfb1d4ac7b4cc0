package ir

// Interface is what the declarations of a Fortran procedure promise, whether or not its body is in sight.
type Interface struct {
	// Params are the dummy arguments, with their types, intents and attributes; nil for an asterisk.
	// Bounds may be in terms of the procedure's own variables.
	Params []*Var
	// Result is nil for a subroutine.
	Result *Var
	// Pure procedures define nothing but their arguments, and do no input or output. They may read any global
	// variable, and may stop the program.
	Pure bool
	// Simple procedures are pure, and read nothing but their arguments either.
	Simple bool
	BindC  bool
}

// CallForm says how a [Call] is written, where that is more than a name and a list.
//
//	A + B                 Operator "+"
//	A = B                 Operator "="
//	CALL S(I)%SWING(10)   Binding "SWING", Object 0
//	CALL F(X, STEP=2)     Keywords "", "LAST", "STEP", where the second argument is [Absent]
type CallForm struct {
	// Operator stands between two Args or before one.
	Operator string
	// Binding, if not empty, follows Args[Object] and a percent sign. That argument is not in the list.
	Binding string
	Object  int
	// Keywords is nil, or has the keyword for each of Args that needs one when they are written in order.
	Keywords []string
}
