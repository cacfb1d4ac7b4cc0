package transform

import "github.com/restructure/restructure/parse/ir"

// Spellings are the lines by which a user vouches for what cannot be proved. Each %s is a variable, or a list.
type Spellings struct {
	Concurrent, ConcurrentCall, Permutation, Private string
	// NoRecurrence is "" for a language that lacks it.
	NoRecurrence string
	// Sized is no line, but an item of Private's list: an array, and then its length.
	Sized string
}

// SpellingsFor returns those of a file's language and source form.
func SpellingsFor(file *ir.File) Spellings {
	if file.Language == ir.C {
		return Spellings{
			Concurrent:     "#pragma concurrent",
			ConcurrentCall: "#pragma concurrent call",
			Permutation:    "#pragma permutation(%s)",
			Private:        "#pragma private(%s)",
			Sized:          "%s[%s]",
		}
	}
	assert := "C*$* ASSERT "
	if file.FreeForm {
		assert = "!*$* ASSERT "
	}
	return Spellings{
		Concurrent:     assert + "DO (CONCURRENT)",
		ConcurrentCall: assert + "CONCURRENT CALL",
		Permutation:    assert + "PERMUTATION (%s)",
		Private:        assert + "PRIVATE (%s)",
		NoRecurrence:   assert + "NO RECURRENCE (%s)",
		Sized:          "%s(%s)",
	}
}
