package syntax

import "github.com/alecthomas/participle/v2/lexer"

// The shapes of statements, after their keyword. Statements that look alike
// share a shape, and the keyword tells them apart.
type (
	// Assignment is also a pointer assignment or a statement function.
	Assignment struct {
		Target  Operand `parser:"@@"`
		Pointer bool    `parser:"('=' | @'=>')"`
		Value   Expr    `parser:"@@"`
	}

	// Header follows IF, ELSE IF, SELECT CASE, CASE, WHERE, ALLOCATE and the like.
	Header struct {
		List *List `parser:"@@?"`
		Then bool  `parser:"@'THEN':Keyword?"`
		Name *Name `parser:"@@?"`
	}

	// ArithmeticIf is the three-way IF.
	ArithmeticIf struct {
		Value    Expr     `parser:"'(' @@ ')'"`
		Negative *Literal `parser:"@@ ','"`
		Zero     *Literal `parser:"@@ ','"`
		Positive *Literal `parser:"@@"`
	}

	// Do is any DO statement.
	Do struct {
		Terminal   *Literal `parser:"@@? ','?"`
		While      Expr     `parser:"( 'WHILE':Keyword '(' @@ ')'"`
		Concurrent *List    `parser:"| 'CONCURRENT':Keyword @@"`
		Index      *Name    `parser:"| @@ '='"`
		Lo         Expr     `parser:"  @@ ','"`
		Hi         Expr     `parser:"  @@"`
		Step       Expr     `parser:"  (',' @@)? )?"`
	}

	// Goto is an unconditional, a computed or an assigned GO TO.
	Goto struct {
		Label    *Literal `parser:"  @@"`
		Choices  *List    `parser:"| @@ ','?"`
		Selector Expr     `parser:"  @@"`
		Variable *Name    `parser:"| @@ ','?"`
		Possible *List    `parser:"  @@?"`
	}

	// AssignLabel is ASSIGN 10 TO I.
	AssignLabel struct {
		Label    *Literal `parser:"@@ 'TO':Keyword"`
		Variable *Name    `parser:"@@"`
	}

	// Items is a list without parentheses, as after CALL, PRINT or EQUIVALENCE.
	Items struct {
		Items []Expr `parser:"(@@ (',' @@)*)?"`
	}

	// Transfer is an input or output statement with a control list.
	Transfer struct {
		Control *List  `parser:"@@ ','?"`
		Items   []Expr `parser:"(@@ (',' @@)*)?"`
	}

	// TypeSpec names a type. Length is the 8 of REAL*8, or the list of CHARACTER*(N).
	TypeSpec struct {
		Pos, EndPos lexer.Position
		Name        string  `parser:"@Type"`
		Length      *Length `parser:"( '*' @@"`
		Params      *List   `parser:"| @@ )?"`
	}

	// Length follows an asterisk.
	Length struct {
		Digits *Literal `parser:"  @@"`
		List   *List    `parser:"| @@"`
	}

	// Declaration is a type declaration, or a PROCEDURE or ENUMERATOR statement.
	Declaration struct {
		Type       *TypeSpec    `parser:"@@"`
		Attributes []*Attribute `parser:"(',' @@?)* '::'?"`
		Entities   []*Entity    `parser:"@@ (',' @@)*"`
	}

	// Attribute stands before the "::" of a declaration, or after a heading.
	Attribute struct {
		Name   string    `parser:"@Keyword"`
		List   *List     `parser:"@@?"`
		Codims *Brackets `parser:"@@?"`
	}

	// Entity is one name of a declaration. Points is set if Value follows "=>", as the procedure of a binding does.
	Entity struct {
		Name   *Name     `parser:"@@"`
		Dims   *List     `parser:"@@?"`
		Codims *Brackets `parser:"@@?"`
		Length *Length   `parser:"('*' @@)?"`
		Points bool      `parser:"( ('=' | @'=>')"`
		Value  Expr      `parser:"  @@"`
		Data   []*Datum  `parser:"| '/' @@ (',' @@)* '/' )?"`
	}

	// Members follows COMMON, NAMELIST, SAVE, DIMENSION and other attributes. After TYPE, the one member is
	// the type's name, with its parameters as Dims.
	Members struct {
		Attributes []*Attribute `parser:"(',' @@)*"`
		List       *List        `parser:"@@? '::'?"`
		Members    []*Member    `parser:"(@@ ','?)*"`
	}

	// Member is a name, or between slashes a block, which may have no Name.
	Member struct {
		Block     bool      `parser:"  @'//' | @'/'"`
		BlockName *Name     `parser:"  @@? '/'"`
		Name      *Name     `parser:"| @@"`
		Dims      *List     `parser:"  @@?"`
		Codims    *Brackets `parser:"  @@?"`
	}

	// Generic is a GENERIC binding.
	Generic struct {
		Attributes []*Attribute `parser:"(',' @@)* '::'"`
		Name       *Name        `parser:"@@ '=>'"`
		Specifics  []*Name      `parser:"@@ (',' @@)*"`
	}

	// Guard follows TYPE IS and CLASS IS.
	Guard struct {
		Type *BareType `parser:"'(' @@ ')'"`
		Name *Name     `parser:"@@?"`
	}

	// QuietStop is a STOP or an ERROR STOP with QUIET=.
	QuietStop struct {
		Code  Expr `parser:"((?! ',') @@)?"`
		Quiet Expr `parser:"',' 'QUIET' '=' @@"`
	}

	// Implicit is an IMPLICIT statement other than IMPLICIT NONE.
	Implicit struct {
		Rules []*ImplicitRule `parser:"@@ (',' @@)*"`
	}

	// ImplicitRule gives letters a type. With only one list, the letters are
	// taken for the parameters of Type.
	ImplicitRule struct {
		Type    *TypeSpec `parser:"@@"`
		Letters *List     `parser:"@@?"`
	}

	// Data is a DATA statement.
	Data struct {
		Sets []*DataSet `parser:"(@@ ','?)+"`
	}

	// DataSet pairs objects with values.
	DataSet struct {
		Objects []Operand `parser:"@@ (',' @@)*"`
		Values  []*Datum  `parser:"'/' @@ (',' @@)* '/'"`
	}

	// Datum is a value, or if Repeated is set, a count and that value.
	Datum struct {
		First    Operand `parser:"@@"`
		Repeated Operand `parser:"('*' @@)?"`
	}

	// Heading is a SUBROUTINE, FUNCTION or ENTRY statement.
	Heading struct {
		Prefixes []string     `parser:"( @('RECURSIVE' | 'NON_RECURSIVE' | 'PURE' | 'IMPURE' | 'ELEMENTAL' | 'MODULE')"`
		Type     *TypeSpec    `parser:"| @@ )*"`
		Name     *Name        `parser:"Keyword @@"`
		Length   *Length      `parser:"('*' @@)?"`
		Params   *List        `parser:"@@?"`
		Suffixes []*Attribute `parser:"@@*"`
	}

	// Use is a USE statement.
	Use struct {
		Nature  *Name     `parser:"(',' @@)? '::'?"`
		Module  *Name     `parser:"@@ ','?"`
		Only    bool      `parser:"@('ONLY' ':')?"`
		Renames []*Rename `parser:"(@@ (',' @@)*)?"`
	}

	// Rename is Local => Remote, or just Local.
	Rename struct {
		Local  *Name `parser:"@@"`
		Remote *Name `parser:"('=>' @@)?"`
	}
)
