package hazards

import (
	"fmt"
	"strings"
)

// dress adds to a finished kernel the hazards that suit any routine.
func (b *builder) dress(k *routine) {
	oddEnd := b.chance(14)
	// What is lost where declarations end oddly is most often the repair of a big local.
	if b.isFortran() && (b.chance(8) || oddEnd && b.chance(50)) {
		b.addBigLocal(k)
	}
	switch {
	case oddEnd:
		b.endDeclarationsOddly(k)
	case b.isFortran() && b.chance(4):
		b.includeSentinel(k)
	}
}

// include makes a file, and returns the line that includes it.
func (b *builder) include(text string) string {
	name := b.unique("inc") + ".h"
	b.program.includes[name] = text
	return fmt.Sprintf(spelled(b, "      INCLUDE '%s'\n", "#include \"%s\"\n"), name)
}

// endDeclarationsOddly puts the last declaration and the first statement together where nothing can go between.
func (b *builder) endDeclarationsOddly(k *routine) {
	declaration := k.statement("%s kfirst", spelled(b, "integer", "int"))
	statement := k.statement("kfirst = %d", b.between(1, 9))
	var ending string
	switch b.IntN(4) {
	case 0:
		b.has("declarations end in an include")
		ending = b.include(declaration + statement)
	case 1:
		b.has("declarations end in an #if")
		k.file = spelled(b, preprocessed, k.file)
		test := pick(b, "#if 1", "#ifndef NEVER", "#ifdef NEVER", "#if defined(NEVER) || 2 > 1")
		otherwise := declaration + k.statement("kfirst = 0")
		ending = test + "\n" + declaration + statement + "#else\n" + otherwise + "#endif\n"
	case 2:
		b.has("declarations end in a ; line")
		ending = strings.TrimRight(declaration, ";\n") + "; " + strings.TrimLeft(statement, " ")
	default:
		ending = b.include(declaration) + statement
	}
	k.atStart(func() {
		k.body += ending
		k.call("near", b.widened("kfirst"), b.real(0))
	})
}

// includeSentinel includes a comment that -fopenmp would turn into code.
func (b *builder) includeSentinel(k *routine) {
	comment := pick(b, "C     KOLD = 5", "C$$$  KOLD = 5")
	if b.risks("C$ comment in an include") {
		k.file = sentinels
		comment = pick(b, "C$    KOLD = 5", "c$    kold = kold + 1", "*$    KOLD = 7", "!$    KOLD = 2",
			"C$    Revised in 1987")
	}
	line := b.include(comment + "\n")
	if b.chance(25) {
		line = b.include(line)
	}
	k.local(integer, "kold")
	k.atStart(func() {
		k.do("kold = 1")
		k.body += line
		k.call("near", b.widened("kold"), b.real(0))
	})
}
