package ir

// Local describes a local variable of Fortran, as far as that decides where the compiler puts it.
type Local struct {
	// Bytes is its size, or an estimate where the type has none. It is 0 if the size is only known at run time.
	Bytes int64
	// MayVary is set if a name from another file sizes it, which may be a constant or a variable.
	MayVary bool
	// IsActive is set for a derived type that each call initializes or frees, which SAVE would stop.
	IsActive bool
	// IsNamed is set if any statement but its own declarations names it. The compiler gives the others no room.
	IsNamed bool
	// SizesAnother is set if a declaration asks for its size or its bounds.
	SizesAnother bool
	// IsInBlock is set for a variable of a BLOCK construct.
	IsInBlock bool
	// SavePoint is an empty span, in any source, at which a SAVE of it may be added. It is zero if there is none.
	SavePoint Span
	// Shape locates its bounds, inside their parentheses, if they can be edited.
	// With SharesShape they are those of a DIMENSION attribute.
	Shape       Span
	SharesShape bool
}
