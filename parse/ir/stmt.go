package ir

// Stmt is a statement. Its span starts after any label and ends with its last
// token; that of a compound statement includes the closing statement, even a
// terminal statement that several DO loops share.
type Stmt interface {
	At() *Node
	stmt()
}

// Label is a target of jumps. One with neither Number nor Name is implied by a
// loop or made by a transformation, and the writer numbers it if it must.
type Label struct {
	Number int
	Name   string
}

// BranchKind tells Fortran's multi-way jumps apart.
type BranchKind uint8

const (
	// BySign picks one of three targets for a negative, zero or positive value.
	BySign BranchKind = iota
	// ByPosition picks the target with that number, or falls through.
	ByPosition
	// ByAddress jumps to the label that the value holds. Targets lists all that it may.
	ByAddress
)

type (
	// Assign stores Value in Target. Compound is as for [Update].
	Assign struct {
		Node
		Target, Value Expr
		Compound      bool
	}

	// Eval evaluates an expression for its effects, as CALL does.
	Eval struct {
		Node
		X Expr
	}

	// If runs one of two lists. Cond is true when it is not zero. ELSE IF is an
	// If alone in Else, with Chained set; a Short one has no THEN or braces.
	If struct {
		Node
		Cond           Expr
		Then, Else     []Stmt
		Short, Chained bool
	}

	// Loop is a counted loop. Lo, Hi and Step are evaluated once; a nil Step is
	// 1. Afterwards Index holds the first value that was not run. The terminal
	// statement of a labelled DO, with its [LabelDef], ends the innermost Body.
	Loop struct {
		Node
		Index        *Var
		Lo, Hi, Step Expr
		Body         []Stmt
		// Next ends an iteration and Done follows the loop. They are the targets
		// of CYCLE and EXIT, have no [LabelDef], and are nil when unused.
		Next, Done *Label
		// Terminal is the label that closes a labelled DO; Name the construct name.
		Terminal *Label
		Name     string
	}

	// While is any other loop: DO WHILE, and all of C's. It runs Init once, then
	// Cond, Body and Post in turn. Next stands before Post. A nil Cond is true.
	While struct {
		Node
		Init, Post []Stmt
		Cond       Expr
		Body       []Stmt
		// TestLast skips the first evaluation of Cond.
		TestLast   bool
		Next, Done *Label
		Terminal   *Label
		Name       string
		// WrapsIndex is set if the header has parentheses or a keyword around what it first assigns.
		WrapsIndex bool
		// Locals are declared by Init.
		Locals []*Var
	}

	// Cycle is a loop made of jumps. It has no text of its own. Body starts with
	// the [LabelDef] of Head and ends with the last statement that jumps back to it;
	// from outside, only Head is jumped to. [GroupCycles] makes these.
	Cycle struct {
		Node
		Head *Label
		Body []Stmt
	}

	// LabelDef puts a label before the next statement. Its span is the label's.
	LabelDef struct {
		Node
		Label *Label
	}

	// Goto is every one-way jump, including EXIT, CYCLE, break and continue.
	Goto struct {
		Node
		Target *Label
	}

	// Branch is a multi-way jump.
	Branch struct {
		Node
		Kind    BranchKind
		Value   Expr
		Targets []*Label
	}

	// Switch jumps to the first of Cases that matches Value, else to Default,
	// else to Done. Their [LabelDef]s are in Body, and control falls from one to the
	// next: each arm of SELECT CASE ends with an [Expanded] jump to Done.
	Switch struct {
		Node
		Value         Expr
		Cases         []Case
		Default, Done *Label
		Body          []Stmt
	}

	// Return leaves the routine. Value is a C result or the number of an
	// alternate return, and may be nil.
	Return struct {
		Node
		Value Expr
	}

	// Stop ends the program.
	Stop struct {
		Node
		Code Expr
		// Failure marks ERROR STOP.
		Failure bool
	}

	// Continue does nothing.
	Continue struct{ Node }

	// Entry is another way into the routine.
	Entry struct {
		Node
		Name, Symbol string
		Params       []*Var
		Result       *Var
	}

	// IO is an input or output statement, or PAUSE. Verb is in lower case.
	// PRINT and the short READ are given "unit" and "fmt" specifiers.
	IO struct {
		Node
		Verb  string
		Specs []IOSpec
		// Items are written by "read" and read otherwise. A NAMELIST group adds
		// its variables here.
		Items []Expr
	}

	// Declaration is a statement that does nothing where it stands and must not
	// be written twice, such as FORMAT or DATA. Label and Format belong to a
	// FORMAT, which has no [LabelDef].
	Declaration struct {
		Node
		Label  *Label
		Format string
	}

	// Declare brings Var to life, with the value Init if that is not nil. One C
	// declaration of several variables is one Declare.
	Declare struct {
		Node
		Vars  []*Var
		Inits []Expr
	}

	// Block is a scope. Its automatic Locals are made anew on each entry.
	Block struct {
		Node
		Locals []*Var
		// Status, if set, is 0 just if the Locals that are on the heap could be
		// allocated. Without it a failure ends the program.
		Status *Var
		Body   []Stmt
		// Array is set if the block stands for an array statement.
		Array *ArrayStatement
	}

	// OpenMP is a directive and the statements that it governs. Construct is in
	// lower case and says "for" in both languages: "parallel for simd".
	OpenMP struct {
		Node
		Construct string
		Clauses   []Clause
		Body      []Stmt
	}

	// CountThreads sets Var to the number of threads that a parallel region
	// would get, which is 1 without OpenMP.
	CountThreads struct {
		Node
		Var *Var
	}

	// Opaque is a statement that is not modelled. It may read and write its
	// Operands and anything that an unknown routine may, jump to Targets, and
	// run its Bodies any number of times.
	Opaque struct {
		Node
		What     string
		Operands []Expr
		Targets  []*Label
		Bodies   [][]Stmt
		// Masked is set for a WHERE, a FORALL or a DO CONCURRENT.
		Masked *Masked
		// Starts are those of the Operands that are the first values of a FORALL's indexes.
		Starts []Expr
		// Status is the last of the Operands, if that is the STAT= of an ALLOCATE.
		Status Expr
		// Message is its ERRMSG=.
		Message Expr
		// Copies is set for an ALLOCATE that has SOURCE=.
		Copies bool
		// Action, if set, says all that the statement does, to the objects in Bindings.
		Action   Action
		Bindings []Binding
		// Meaning, if set, spells the statement out for a code generator.
		Meaning Stmt
		// Transparent ones, for a code generator, just evaluate Operands as array
		// lengths and run Bodies once. ReturnsTwice marks one that calls setjmp.
		Transparent, ReturnsTwice bool
	}

	// Verbatim stands in an [Edit] for the text of the statement being replaced,
	// with Edits of its own applied. It appears at most once.
	Verbatim struct {
		Node
		Stmt  Stmt
		Edits []Edit
	}
)

// Case matches the values from Lo to Hi. A nil bound is open.
type Case struct {
	Lo, Hi Expr
	Label  *Label
}

// IOSpec is one specifier, with its Name in lower case. An asterisk has neither
// Value nor Label. The Label of "fmt" is a FORMAT; any other is jumped to.
type IOSpec struct {
	Name  string
	Value Expr
	Label *Label
	// Defined is set if the statement may store into Value.
	Defined bool
	// Group names a NAMELIST.
	Group string
}

// Clause is one clause of a directive, with its Name in lower case.
type Clause struct {
	Name string
	// Modifier is a schedule kind or a reduction operator, which is spelled as
	// in C: "+", "*", "max", "min", "&&", "||", "&", "|", "^", or "eqv", "neqv".
	Modifier string
	Vars     []*Var
	Arg      Expr
	// HasSection is set if only a part of one of Vars is meant.
	HasSection bool
}

// Edit replaces the text of Old, which is not Pinned, by New.
type Edit struct {
	Old Stmt
	New []Stmt
	// Note says what was done, for the [Marker] comment. It is empty when New
	// only puts a directive before Old.
	Note string
	// Assumes lists what New rests on and no guard tests.
	Assumes []Assumption
	// Borrows lists, in order, the members of the COMMON blocks that New uses and only other routines declare.
	Borrows []*Var
}

func (*Assign) stmt()       {}
func (*Eval) stmt()         {}
func (*If) stmt()           {}
func (*Loop) stmt()         {}
func (*While) stmt()        {}
func (*Cycle) stmt()        {}
func (*LabelDef) stmt()     {}
func (*Goto) stmt()         {}
func (*Branch) stmt()       {}
func (*Switch) stmt()       {}
func (*Return) stmt()       {}
func (*Stop) stmt()         {}
func (*Continue) stmt()     {}
func (*Entry) stmt()        {}
func (*IO) stmt()           {}
func (*Declaration) stmt()  {}
func (*Declare) stmt()      {}
func (*Block) stmt()        {}
func (*OpenMP) stmt()       {}
func (*CountThreads) stmt() {}
func (*Opaque) stmt()       {}
func (*Verbatim) stmt()     {}
