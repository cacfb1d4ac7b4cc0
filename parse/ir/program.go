package ir

// Language names a source language. Only readers and writers look at it.
type Language uint8

const (
	Fortran Language = iota
	C
)

// File is one source file, read together with what it includes.
type File struct {
	Source   *Source
	Language Language
	// Routines holds every routine with a body, contained ones too, in order.
	Routines []*Routine
	// Globals are the variables declared outside routines.
	Globals []*Var
	// Types are the derived types of the modules that the file defines.
	Types []*Type
	// Includes lists each inclusion of another file, at any depth, in order.
	Includes []Include
	// Conditionals lists the #if groups of Source.
	Conditionals []Conditional
	// Anchors are the offsets in Source of the text that nothing may be moved across, such as a #define or a #pragma.
	Anchors []int
	// Reserved holds the names that new code must avoid everywhere: macros,
	// routines, blocks and globals. Fortran names are in upper case.
	Reserved map[string]bool
	// Macros holds the names of a Fortran file's macros, in their own case.
	Macros map[string]bool
	// NeedsPreprocessor is set if the text has preprocessor lines, or names its own file.
	NeedsPreprocessor bool
	// StackLocals is set if Fortran's big locals and temporaries are on the stack already, as under -frecursive.
	StackLocals bool
	// WideReals is -fdefault-real-8, and WideIntegers -fdefault-integer-8: a type without a kind is then larger.
	WideReals, WideIntegers bool
	// Naming says how Fortran's external names are spelled for the linker.
	Naming Naming
	// HasOpenMP is set if the input has parallel directives of its own.
	HasOpenMP bool
	// WatchesExceptions is set if a floating-point exception may trap or be tested, as
	// under -ffpe-trap or FENV_ACCESS. Then nothing may run that the original skips.
	WatchesExceptions bool
	// SignedWraps is -fwrapv, and AnyTypeAliases -fno-strict-aliasing.
	SignedWraps, AnyTypeAliases bool
	// Translations turn SGI's parallel directives into OpenMP's.
	Translations []Translation
	// DormantLines locates the dollar sign of each comment that -fopenmp would
	// turn into code, and that was read as a comment.
	DormantLines []Span
	// FreeForm is set for Fortran in free source form.
	FreeForm bool
	// Modules names the modules that the file defines, in lower case. A submodule is "ancestor@name".
	Modules []string
	// Uses lists the modules of other files that the file names, and those behind them that it took anything from.
	Uses []ModuleUse
	// LineLength is the last column of a Fortran statement; 0 means no limit.
	LineLength int
	// DebugLines says what the lines with a D in column 1 were read as.
	DebugLines DebugLines
	// Build differs between files that are compiled in other folders or with other flags. No text moves between them.
	Build string
	// StandardOnly is set if Fortran is to be compiled without GNU's extensions.
	StandardOnly bool
	// Standard is the year of the C dialect: 1989, 1999 or 2011.
	Standard int
	// Linkage holds what the declarations of a C name say to the linker, and
	// Aliases lists the names that are defined as others.
	Linkage  map[string]*Linkage
	Aliases  []string
	Warnings []*Diagnostic
}

// Linkage is what a code generator needs to know of a C function or global variable.
type Linkage struct {
	// Defined is set for a variable that has its storage in this file, and Inline
	// for a function whose body here is not its external definition.
	Defined, Inline bool
	// Kept names stay in the object even if nothing uses them.
	Kept, Weak, Constructor, Destructor bool
	// NoInline is set for a function whose calls must stay calls.
	NoInline bool
	// Alias is the name that this one stands for. Other files do not see one that is Static.
	Alias  string
	Static bool
	// Unsupported names an attribute whose meaning the tree does not carry.
	Unsupported string
}

// Include is one #include or INCLUDE line.
type Include struct {
	// Name is as written. Quoted is false if it stands in angle brackets.
	Name   string
	Quoted bool
	// From holds the line, and Source is the file that was found.
	From, Source *Source
	// Line is the directive, or a span within an INCLUDE line.
	Line Span
	// System is set for a system header. Pasted is set if the file's text has been put in place of the line.
	System, Pasted bool
}

// ModuleUse is a module that a file takes from another.
type ModuleUse struct {
	// Name is spelled as in [File.Modules].
	Name string
	// Source is the file that defines it, or nil if that is not in sight.
	Source *Source
	// Direct is set if the file itself names the module, in a USE or as the parent of a submodule.
	Direct bool
}

// DebugLines is a treatment of the Fortran lines that have a D in column 1.
type DebugLines uint8

const (
	RejectDebugLines DebugLines = iota
	DebugLinesAsCode
	DebugLinesAsComments
)

// Conditional is one #if group, from its first directive to its #endif.
type Conditional struct {
	Span Span
	// Test is a preprocessor expression that is true exactly when the group
	// selects the arm that was read, or none if none was.
	Test string
	// MayReturn is set if some arm, read or not, may hold a RETURN statement of Fortran.
	MayReturn bool
}

// RoutineKind tells program units apart.
type RoutineKind uint8

const (
	Procedure RoutineKind = iota
	MainProgram
	BlockData
)

// Routine is a subroutine, a function or a main program.
type Routine struct {
	// Name is spelled as in the source; Symbol is what callers resolve to.
	Name, Symbol string
	Kind         RoutineKind
	// Span runs from the first statement to the end of the last.
	Span Span
	// NameSpan and ParamsSpan locate the name and the parenthesised parameter
	// list in the heading. Without a list, ParamsSpan is empty and ends the name.
	NameSpan, ParamsSpan Span
	// DeclarationsEnd is the offset of a statement's start in the file's own Source
	// where a type declaration may be added, outside any #if group that does not
	// hold the whole routine. Without CanDeclare there is no such place, and with
	// DeclaresEarly some of the routine's own declarations come after it.
	DeclarationsEnd           int
	CanDeclare, DeclaresEarly bool
	// BodyStart is such an offset after all of a Fortran routine's declarations, and Closing its END or CONTAINS.
	BodyStart int
	Closing   Span

	// Params holds nil for an alternate-return asterisk.
	Params []*Var
	Result *Var
	// Type is that of a C function, as its definition gives it.
	Type *Type
	// Vars lists everything declared or used here, in order of appearance.
	Vars []*Var
	Body []Stmt
	// Host is the routine that contains this one and shares its variables.
	Host *Routine
	// Module names, in lower case, the module that holds the routine, or the ancestor of its submodule.
	Module string
	// Scope says what the names of a Fortran routine mean.
	Scope *Scope

	Recursive bool
	// Pure routines may hold neither directives nor saved variables.
	Pure bool
	// Elemental routines may be applied to each element of arrays; see [Call].
	Elemental bool
	// BindC is set by BIND(C). Separate routines implement an interface with the prefix MODULE, which fixes
	// their name and their arguments.
	BindC, Separate bool
	// Private routines can be called only from this file.
	Private bool
	// Escapes is set if the routine is used as a value in this file.
	Escapes bool
	// PresumesNoWrap is set if its loops have operations that [MarkWrapping] has left exact.
	PresumesNoWrap bool
	// DependsOnPlace is set if its text would mean something else in another place, as __LINE__ or #define does.
	DependsOnPlace bool
	// UsesModule is set if it has a USE statement.
	UsesModule bool
	// Unreadable routines had a syntax error; they have no Body.
	Unreadable bool
	// Names holds every name that means something here, so that new code avoids
	// them. Fortran names are in upper case.
	Names map[string]bool
	// Hidden holds the intrinsics, in lower case, and the C typedefs whose names
	// mean something else here.
	Hidden map[string]bool
	// Labels holds the statement numbers in use.
	Labels map[int]bool
	// WhyPinned explains the loops that are Pinned for a less usual cause.
	WhyPinned map[Stmt]string
	// SavedByFlag lists the local variables that only a compiler flag makes static.
	SavedByFlag []*Var
	// Hints are in the order of their directives.
	Hints []*Hint
}

// Pin forbids changes to a loop, for a cause that completes "it cannot be changed: ".
func (r *Routine) Pin(loop Stmt, why string) {
	if r.WhyPinned == nil {
		r.WhyPinned = map[Stmt]string{}
	}
	loop.At().Pinned, r.WhyPinned[loop] = true, why
}

// Class says where a block of storage lives and who else can see it.
type Class uint8

const (
	// Automatic storage belongs to one call of a routine.
	Automatic Class = iota
	// Static storage keeps its value between calls, and no other file names it.
	Static
	// Global storage is COMMON, a module's or an external C variable.
	Global
	// Reference storage is the caller's: a Fortran dummy argument.
	Reference
	// Indirect storage may lie anywhere that a pointer can reach: a Cray
	// pointee, a POINTER, or a name that may come from an unseen module.
	Indirect
)

// Storage is a block of memory. The routines of a file share one Storage for
// each COMMON block; EQUIVALENCE puts variables in the same one.
type Storage struct {
	// Name is set for a COMMON block; blank COMMON is "//".
	Name string
	// Symbol is a COMMON block's name to the linker. The storage of a module's variables has one too, but no Name.
	Symbol string
	Class  Class
	// Vars lists the variables placed here, from every routine.
	Vars []*Var
	// ThreadPrivate storage has a copy for each thread.
	ThreadPrivate bool
}

// Var is a named place in a block of storage, or a named constant.
type Var struct {
	Name string
	Type *Type
	Decl Span
	// Storage is nil for a named constant.
	Storage *Storage
	// Offset is in bytes from the start of Storage; negative if unknown.
	Offset int64
	// Symbol is the linker's name for a global, if that is not Name. A module's constants have one too.
	Symbol string
	// Align is an alignment that the declaration asks for, or 0.
	Align int64

	// Value is the definition of a named constant.
	Value Expr
	// Configurable constants may have another value when the output is compiled:
	// macros, included PARAMETERs, and constants defined from those.
	Configurable bool
	// IsRetired marks a macro that is undefined or defined anew later in its file.
	IsRetired bool
	// Premise, if set, tests that the variable's type, which a macro or a header names, is still wide enough.
	Premise Expr
	// Init lists the initial values of static storage, from DATA or an initializer.
	Init []Initializer

	// Reachable variables can be accessed without their name: their address is
	// taken, they are a TARGET, or a contained routine uses them.
	Reachable bool
	// Unlistable variables may not appear in a data-sharing clause, such as
	// those in a NAMELIST or used by the body of a statement function.
	Unlistable bool
	// Optional dummy arguments and allocatable arrays may be absent.
	Optional bool
	// Omittable is the OPTIONAL attribute itself.
	Omittable bool
	// Allocatable, Pointer, Target and Contiguous are Fortran's attributes of those names.
	Allocatable, Pointer, Target, Contiguous bool
	// PointerClass says where a Fortran POINTER itself lives. Its Storage stands for the target, and is Indirect.
	PointerClass Class
	// Selector is what a name of ASSOCIATE or SELECT TYPE stands for.
	Selector Expr
	// Intent is that of a dummy argument. A pointer's is about its association, and not about its target.
	Intent Intent
	// Address is the pointer variable of a Cray pointee.
	Address *Var

	// Local is set for the variables of a Fortran routine that are not saved.
	Local *Local

	// Temporary variables were made by a transformation. The writer turns Name
	// into one that is free, and declares them.
	Temporary bool
	// CopyOf, if set, is the one expression whose value a temporary holds, unless that is zero.
	CopyOf Expr
	// OnHeap temporaries are arrays that their [Block] allocates.
	OnHeap bool
	// Lasts marks a logical temporary that is true at first, and keeps its value between calls.
	Lasts bool
}

// Intent is what a routine declares that it does with a dummy argument.
type Intent uint8

const (
	NoIntent Intent = iota
	IntentIn
	IntentOut
	IntentInOut
)

// Initializer gives Count consecutive elements the same Value, starting Offset
// bytes into a variable.
type Initializer struct {
	Offset, Count int64
	Value         Expr
	// Field is set when the element is a bit-field.
	Field *Field
}

// NewVar returns a variable with storage of its own.
func NewVar(name string, t *Type, class Class) *Var {
	v := &Var{Name: name, Type: t}
	v.Storage = &Storage{Class: class, Vars: []*Var{v}}
	return v
}

// NewTemporary returns a variable for generated code, named after hint.
func NewTemporary(hint string, t *Type) *Var {
	v := NewVar(hint, t, Automatic)
	v.Temporary = true
	return v
}
