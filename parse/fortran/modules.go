package fortran

import (
	"fmt"
	"slices"
	"strings"

	"github.com/restructure/restructure/parse/fortran/internal/bail"
	"github.com/restructure/restructure/parse/fortran/internal/card"
	"github.com/restructure/restructure/parse/fortran/internal/cpp"
	"github.com/restructure/restructure/parse/fortran/internal/include"
	"github.com/restructure/restructure/parse/fortran/internal/syntax"
	"github.com/restructure/restructure/parse/ir"
)

func (s *scope) setAccess(members []*syntax.Member, public bool) {
	if len(members) == 0 {
		s.owner.access[""] = public
	}
	for _, member := range members {
		if member.Name != nil {
			s.owner.access[member.Name.Key] = public
		}
	}
}

func (s *scope) exports(key string) bool {
	if public, stated := s.access[key]; stated {
		return public
	}
	return s.access[""]
}

func (s *scope) checkModule() {
	if rest := s.unit.statements[s.executable:]; len(rest) > 1 {
		bail.Out(spanOf(rest[0]), "a module may not hold executable statements")
	}
}

func (s *scope) finishModule() {
	for _, sym := range s.order {
		if sym.isVariable() && !sym.is(foreign) {
			v := sym.variable()
			v.Symbol = s.linkName(s.unit.heading, sym.key, s)
			v.Type, s.file.Globals = s.exportedType(v.Type), append(s.file.Globals, v)
		}
	}
	for key := range s.symbols {
		s.file.Reserved[key] = true
	}
}

// exportedType avoids the module's constants, which its users may not be able to name.
func (s *scope) exportedType(t *ir.Type) *ir.Type {
	exported := *t
	if strings.Contains(t.Spelling, "(") {
		exported.Spelling = ""
	}
	folded := func(bound ir.Expr) ir.Expr {
		if value, ok := ir.IntValue(bound); ok && !ir.IsConfigurable(bound) {
			return s.impliedInt(value, ir.Span{})
		}
		return bound
	}
	if exported.Len, exported.Dims = folded(t.Len), nil; t.Kind == ir.Array {
		exported.Elem = s.exportedType(t.Elem)
	}
	for _, dim := range t.Dims {
		exported.Dims = append(exported.Dims, ir.Dim{Lower: folded(dim.Lower), Upper: folded(dim.Upper)})
	}
	return &exported
}

func (s *scope) useModule(use *syntax.Use) {
	s.file.Reserved[use.Module.Key] = true
	module := s.module(use)
	renamed := map[string]bool{}
	for _, rename := range use.Renames {
		remote := rename.Local.Key
		if rename.Remote != nil {
			remote = rename.Remote.Key
			s.owner.names[remote] = true
		}
		renamed[remote] = true
		if module != nil && module.symbols[remote] != nil {
			s.importSymbol(rename.Local.Key, s.renamed(module.symbols[remote], rename))
		} else {
			s.local(rename.Local).attrs |= foreign
		}
	}
	switch {
	case use.Only:
	case module == nil:
		s.unseen = true
	default:
		s.unseen = s.unseen || module.unseen
		s.unseenPrefixes = slices.Compact(slices.Sorted(slices.Values(append(s.unseenPrefixes, module.unseenPrefixes...))))
		for key, sym := range module.symbols {
			if !renamed[key] && module.exports(key) {
				s.importSymbol(key, sym)
			}
		}
	}
}

// renamed gives a variable that is known by another name a Var of that name,
// in the same place, so that new code spells it rightly.
func (s *scope) renamed(sym *symbol, rename *syntax.Rename) *symbol {
	if rename.Remote == nil || !sym.isVariable() {
		return sym
	}
	v := *sym.variable()
	alias := *sym
	v.Name, v.Unlistable, alias.v = s.text(rename.Local), v.Storage != nil, &v
	if s.weights[&v] = s.weights[sym.v]; v.Storage != nil {
		v.Storage.Vars = append(v.Storage.Vars, &v)
	}
	return &alias
}

// importSymbol lets a generic name win: it may stand for both of two imports.
func (s *scope) importSymbol(key string, sym *symbol) {
	if old := s.symbols[key]; old == nil || !old.is(generic) {
		s.symbols[key], s.owner.names[key] = sym, true
	}
}

// module returns nil for a module that is not in sight.
func (s *scope) module(use *syntax.Use) *scope {
	key := use.Module.Key
	if module := s.modules[key]; module != nil {
		return module
	}
	text, prefix := builtinModule(key)
	if text == "" || use.Nature != nil && use.Nature.Key != "INTRINSIC" {
		return nil
	}
	source := &ir.Source{Path: strings.ToLower(key), Text: []byte("      MODULE " + key + "\n" + text + "      END\n")}
	deck := card.NewDeck(&include.Finder{Main: source}, card.Form{})
	cpp.Raw(source, deck.Add)
	// The module has a reader of its own so that its constants are not configurable.
	r := *s.reader
	r.file = &ir.File{Source: source, Reserved: map[string]bool{}}
	module := r.declareUnit((&splitter{statements: deck.Statements()}).unit(syntax.BetweenUnits), nil, "")
	if module.completeDeclarations(); prefix != "" {
		module.unseenPrefixes = []string{prefix}
	}
	s.modules[key] = module
	return module
}

// builtinModule returns the declarations of a module that the compiler
// supplies, and the prefix of the names that they leave out.
func builtinModule(key string) (text, prefix string) {
	switch key {
	case "ISO_FORTRAN_ENV":
		return integers("INT8=1 INT16=2 INT32=4 INT64=8 REAL32=4 REAL64=8 REAL128=16 INPUT_UNIT=5 OUTPUT_UNIT=6 "+
			"ERROR_UNIT=0 IOSTAT_END=-1 IOSTAT_EOR=-2 IOSTAT_INQUIRE_INTERNAL_UNIT=5018 NUMERIC_STORAGE_SIZE=32 "+
			"CHARACTER_STORAGE_SIZE=8 FILE_STORAGE_SIZE=8 ATOMIC_INT_KIND=4 ATOMIC_LOGICAL_KIND=4 "+
			"INTEGER_KINDS(5)=[1,2,4,8,16] LOGICAL_KINDS(5)=[1,2,4,8,16] CHARACTER_KINDS(2)=[1,4]") +
			"      USE UNSEEN, ONLY: REAL_KINDS, COMPILER_VERSION, COMPILER_OPTIONS\n", "STAT_"
	case "ISO_C_BINDING":
		return integers("C_SIGNED_CHAR=1 C_SHORT=2 C_INT=4 C_LONG=8 C_LONG_LONG=8 C_SIZE_T=8 C_INTPTR_T=8 " +
			"C_PTRDIFF_T=8 C_INTMAX_T=8 C_INT8_T=1 C_INT16_T=2 C_INT32_T=4 C_INT64_T=8 C_FLOAT=4 C_DOUBLE=8 " +
			"C_FLOAT_COMPLEX=4 C_DOUBLE_COMPLEX=8 C_BOOL=1 C_CHAR=1"), "C_"
	case "OMP_LIB":
		return ompKinds() + ompRoutines(), "OMP_"
	case "OMP_LIB_KINDS":
		return ompKinds(), "OMP_"
	}
	return "", ""
}

func builtinHeader(name string) []byte {
	if name != "omp_lib.h" {
		return nil
	}
	return []byte(ompKinds() + ompRoutines())
}

// integers declares constants, on lines short enough for any line length.
func integers(definitions string) string {
	var text strings.Builder
	for definition := range strings.FieldsSeq(definitions) {
		fmt.Fprintf(&text, "      INTEGER, PARAMETER :: %s\n", definition)
	}
	return text.String()
}

func ompKinds() string {
	return integers("OPENMP_VERSION=201511 OMP_LOCK_KIND=4 OMP_NEST_LOCK_KIND=8 OMP_SCHED_KIND=4 OMP_SCHED_STATIC=1 " +
		"OMP_SCHED_DYNAMIC=2 OMP_SCHED_GUIDED=3 OMP_SCHED_AUTO=4 OMP_PROC_BIND_KIND=4 OMP_PROC_BIND_FALSE=0 " +
		"OMP_PROC_BIND_TRUE=1 OMP_PROC_BIND_MASTER=2 OMP_PROC_BIND_CLOSE=3 OMP_PROC_BIND_SPREAD=4 " +
		"OMP_LOCK_HINT_KIND=4 OMP_LOCK_HINT_NONE=0 OMP_LOCK_HINT_UNCONTENDED=1 OMP_LOCK_HINT_CONTENDED=2 " +
		"OMP_LOCK_HINT_NONSPECULATIVE=4 OMP_LOCK_HINT_SPECULATIVE=8")
}

// ompRoutines declares the routines of OpenMP 4.5.
func ompRoutines() string {
	var text strings.Builder
	for _, group := range [][2]string{
		{"INTEGER*4", "GET_NUM_THREADS GET_MAX_THREADS GET_THREAD_NUM GET_NUM_PROCS GET_THREAD_LIMIT " +
			"GET_MAX_ACTIVE_LEVELS GET_LEVEL GET_ACTIVE_LEVEL GET_ANCESTOR_THREAD_NUM GET_TEAM_SIZE GET_PROC_BIND " +
			"GET_NUM_PLACES GET_PLACE_NUM_PROCS GET_PLACE_NUM GET_PARTITION_NUM_PLACES GET_DEFAULT_DEVICE " +
			"GET_NUM_DEVICES GET_NUM_TEAMS GET_TEAM_NUM GET_INITIAL_DEVICE GET_MAX_TASK_PRIORITY TEST_NEST_LOCK"},
		{"LOGICAL*4", "IN_PARALLEL GET_DYNAMIC GET_NESTED IN_FINAL GET_CANCELLATION IS_INITIAL_DEVICE TEST_LOCK"},
		{"REAL*8", "GET_WTIME GET_WTICK"},
		{"PROCEDURE()", "SET_NUM_THREADS SET_DYNAMIC SET_NESTED SET_SCHEDULE GET_SCHEDULE SET_MAX_ACTIVE_LEVELS " +
			"INIT_LOCK DESTROY_LOCK SET_LOCK UNSET_LOCK INIT_NEST_LOCK DESTROY_NEST_LOCK SET_NEST_LOCK UNSET_NEST_LOCK"},
	} {
		for name := range strings.FieldsSeq(group[1]) {
			fmt.Fprintf(&text, "      %s, EXTERNAL :: OMP_%s\n", group[0], name)
		}
	}
	return text.String()
}
