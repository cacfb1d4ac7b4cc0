package lower

// This file describes the parameter blocks of libgfortran 5, which gfortran 8 and later use.

// form is how a block holds a specifier.
type form uint8

const (
	// textFirst is a string's address and then its length; lengthFirst, the reverse.
	textFirst form = iota
	lengthFirst
	longValue
	// wordResult and longResult are the address of a 4-byte or an 8-byte number to set.
	wordResult
	longResult
)

// specifier is the bit that says that one is given, and its place.
type specifier struct {
	bit, offset int64
	form        form
}

// The part that all blocks share.
const (
	flagsAt, unitAt, fileNameAt, lineAt = 0, 4, 8, 16
	// The low bits of the flags come back as the number of a condition: see exits.
	outcomeMask = 3
	blockSize   = 640
)

var (
	commonSpecifiers = map[string]specifier{"iostat": {5, 40, wordResult}, "iomsg": {6, 24, lengthFirst}}
	exits            = map[string]struct{ bit, outcome int64 }{"err": {2, 1}, "end": {3, 2}, "eor": {4, 3}}
)

// What READ and WRITE add.
const (
	listDirectedBit, readsNamelistBit = 7, 8
	unitDescriptorAt, internalUnit    = 72, -1
)

// INQUIRE has a second word for the bits from 32 on.
const hasMoreFlagsBit, moreFlagsAt = 31, 376

var transferSpecifiers = map[string]specifier{
	"rec": {9, 48, longValue}, "size": {10, 56, longResult}, "fmt": {12, 80, textFirst}, "advance": {13, 96, lengthFirst},
	"unit": {14, 112, textFirst}, "nml": {15, 128, lengthFirst}, "pos": {17, 152, longValue},
	"blank": {19, 176, lengthFirst}, "decimal": {20, 192, textFirst}, "delim": {21, 208, lengthFirst},
	"pad": {22, 224, textFirst}, "round": {23, 240, lengthFirst}, "sign": {24, 256, textFirst},
}

var specifiersOf = map[string]map[string]specifier{
	"read": transferSpecifiers, "write": transferSpecifiers,
	"rewind": nil, "backspace": nil, "endfile": nil, "flush": nil,
	"close": {"status": {7, 48, textFirst}},
	"open": {
		"recl": {7, 48, longValue}, "file": {8, 56, lengthFirst}, "status": {9, 72, textFirst}, "access": {10, 88, lengthFirst},
		"form": {11, 104, textFirst}, "blank": {12, 120, lengthFirst}, "position": {13, 136, textFirst},
		"action": {14, 152, lengthFirst}, "delim": {15, 168, textFirst}, "pad": {16, 184, lengthFirst},
		"convert": {17, 200, textFirst}, "decimal": {18, 216, lengthFirst}, "encoding": {19, 232, textFirst},
		"round": {20, 248, lengthFirst}, "sign": {21, 264, textFirst}, "newunit": {23, 296, wordResult},
	},
	"inquire": {
		"exist": {7, 48, wordResult}, "opened": {8, 56, wordResult}, "number": {9, 64, wordResult}, "named": {10, 72, wordResult},
		"nextrec": {11, 80, longResult}, "recl": {12, 88, longResult}, "file": {14, 104, textFirst}, "access": {15, 120, lengthFirst},
		"form": {16, 136, textFirst}, "blank": {17, 152, lengthFirst}, "position": {18, 168, textFirst},
		"action": {19, 184, lengthFirst}, "delim": {20, 200, textFirst}, "pad": {21, 216, lengthFirst}, "name": {22, 232, textFirst},
		"sequential": {23, 248, lengthFirst}, "direct": {24, 264, textFirst}, "formatted": {25, 280, lengthFirst},
		"unformatted": {26, 296, textFirst}, "read": {27, 312, lengthFirst}, "write": {28, 328, textFirst},
		"readwrite": {29, 344, lengthFirst}, "pos": {13, 96, longResult}, "decimal": {33, 400, lengthFirst},
		"encoding": {34, 416, textFirst}, "round": {35, 432, lengthFirst}, "sign": {36, 448, textFirst},
		"size": {38, 472, longResult}, "stream": {40, 488, textFirst},
	},
}
