package launch

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/cmd/internal/gcc"
	"github.com/restructure/restructure/transform"
)

// This file learns from symbol tables what the objects whose source is not read may do to those whose source is.

// boundary is what the analysis of a link must know about the rest of the program.
type boundary struct {
	// IsLibrary is set if the rest may call the routines, or touch the storage.
	IsLibrary bool
	// Sealed lists routines of the rest that cannot.
	Sealed []string
	// Hazard says why there may be no threads, if that is so.
	Hazard string
}

type symbolSet map[string]bool

func (set symbolSet) add(lists ...[]string) {
	for _, symbol := range slices.Concat(lists...) {
		set[symbol] = true
	}
}

func (set symbolSet) hasAny(symbols []string) bool {
	return slices.ContainsFunc(symbols, func(symbol string) bool { return set[symbol] })
}

// hazardOf looks for the calls that rule out threads. A shared library's are its own business: MPI's fork, for one.
func hazardOf(l linkage) string {
	wanted := symbolSet{}
	for _, o := range l.objects {
		for _, symbol := range o.wants {
			_, inModule, _ := strings.Cut(symbol, "_MOD_")
			wanted[symbol], wanted[inModule] = wanted[symbol] || !o.isShared, wanted[inModule] || !o.isShared
		}
	}
	return transform.ThreadHazard(func(symbol string) bool { return wanted[symbol] })
}

// boundaryOf describes the objects of a link that are not among read.
func boundaryOf(args gcc.Args, l linkage, read map[*object]bool) boundary {
	b := boundary{IsLibrary: !l.isComplete() || exportsAll(args), Hazard: hazardOf(l)}
	given, named, shared := symbolSet{}, symbolSet{}, symbolSet{}
	for _, o := range l.objects {
		if read[o] {
			given.add(o.defines, o.data)
			named.add(o.wants, o.data)
		} else if o.isShared {
			shared.add(o.defines)
		}
	}
	leadsOut := false // into a shared library, which may need others that are not in sight
	for _, o := range l.objects {
		if read[o] {
			continue
		}
		b.IsLibrary = b.IsLibrary || given.hasAny(o.wants) || named.hasAny(o.data)
		if !o.isShared {
			leadsOut = leadsOut || shared.hasAny(o.wants)
			called := slices.DeleteFunc(slices.Clone(o.defines), func(symbol string) bool { return !named[symbol] })
			b.Sealed = append(b.Sealed, called...)
		}
	}
	if b.IsLibrary || leadsOut {
		b.Sealed = nil
	}
	return b
}

func exportsAll(args gcc.Args) bool {
	return args.Has("-shared", "-rdynamic", "-r") || mentions(args, "export-dynamic")
}

// mentions reports whether a flag, or what it passes on to the linker, holds one of the words.
func mentions(args gcc.Args, words ...string) bool {
	return slices.ContainsFunc(args, func(a gcc.Arg) bool {
		text := strings.Join(a.Words, " ")
		return a.Flag != "" && slices.ContainsFunc(words, func(word string) bool {
			return strings.Contains(text, word)
		})
	})
}

// mayRedirect reports whether a call may end up at another routine than the one of its name in the link.
func mayRedirect(args gcc.Args) bool {
	isInterposable := args.Has("-shared") && !mentions(args, "Bsymbolic")
	return isInterposable || mentions(args, "-wrap", "-defsym", "muldefs", "allow-multiple-definition")
}
