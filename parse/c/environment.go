package c

import (
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/c/internal/cpp"
)

// This file finds the uses of errno and of the floating-point environment.

var (
	// exceptionWatchers read the exception flags, or may turn traps on.
	exceptionWatchers = strings.Fields(`fetestexcept fegetexceptflag fetestexceptflag fegetenv fesetenv fesetmode
		feholdexcept feupdateenv feenableexcept _FPU_SETCW _mm_getcsr _mm_setcsr _MM_GET_EXCEPTION_STATE
		_MM_SET_EXCEPTION_MASK __builtin_ia32_ldmxcsr __builtin_ia32_stmxcsr`)
	// libmObservers are the other names that can tell when a library function is called.
	libmObservers = strings.Fields(`EDOM FENV_ACCESS feclearexcept feraiseexcept fesetexceptflag fegetround fesetround
		fedisableexcept`)
	// strictPragmas start the pragmas that make exceptions count: the standard's, and clang's.
	strictPragmas = []string{"STDC FENV_ACCESS ON", "fenv_access ( on", "float_control ( except , on"}
)

func (l *lowerer) noteEnvironment(at int) {
	t := &l.tokens[at]
	watches := false
	if t.Kind == cpp.Pragma {
		var words []string
		for _, word := range l.tokens[at+1 : l.partner(at)] {
			words = append(words, word.Text)
		}
		text := strings.Join(words, " ")
		watches = slices.ContainsFunc(strictPragmas, func(start string) bool { return strings.HasPrefix(text, start) })
	} else if !t.Region.System {
		watches = isOrComesFrom(t, exceptionWatchers)
		l.observesLibm = l.observesLibm || isOrComesFrom(t, libmObservers)
		l.namesErrno = l.namesErrno || isOrComesFrom(t, []string{"errno"})
	}
	if watches {
		l.file.WatchesExceptions = true
		l.observesLibm = true
	}
}

func isOrComesFrom(t *cpp.Token, names []string) bool {
	return t.Kind == cpp.Identifier && slices.Contains(names, t.Text) ||
		t.From != nil && slices.Contains(names, t.From.Macro.Name)
}
