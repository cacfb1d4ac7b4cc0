package ir

// Definition is what a code generator needs to know of a derived type, beyond its fields. All its Types share one.
type Definition struct {
	// Name and Module are in lower case. Module is "" unless a module itself declares the type.
	Name, Module string
	// Parent is the type that it extends, or nil.
	Parent *Type
	// Bindings lists those that an object's dynamic type selects, the inherited ones first.
	Bindings []BoundProcedure
	// These are set if the type itself, or an ancestor, binds a final procedure, an assignment, or input or output.
	HasFinal, HasAssignment, HasTransfers bool
}

// BoundProcedure is a specific binding. Symbol is "" if it is deferred. It may be too if the file neither defines nor
// extends the type.
type BoundProcedure struct{ Name, Symbol string }
