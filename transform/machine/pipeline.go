package machine

// Class groups the instructions that a processor treats alike.
type Class uint8

const (
	Nop Class = iota
	ALU
	Shift
	CondMove
	Branch
	Load
	Store
	Multiply
	MultiplyLong
	Divide
	DivideLong
	FromHiLo
	ToFloat
	FromFloat
	FloatLoad
	FloatStore
	// The classes from here on run in the floating-point unit. Each slow one in
	// single precision is followed by its twin in double.
	FloatMove
	FloatCompare
	FloatAdd
	FloatMultiply
	Madd
	DivideSingle
	DivideDouble
	SqrtSingle
	SqrtDouble
	RecipSingle
	RecipDouble
	RsqrtSingle
	RsqrtDouble
	numClasses
)

// Unit is something of which a cycle has only so many.
type Unit uint8

const (
	Issue Unit = iota
	Memory
	Integer
	Float
	Shifter
	Brancher
	IntegerStore
	HiLo
	Adder
	Multiplier
	Divider
	NumUnits
)

// UnitNames says what each unit is, for reports.
var UnitNames = [NumUnits]string{
	"instruction issue", "memory references", "integer operations", "floating-point operations", "shifts", "branches",
	"integer stores", "the integer multiplier", "the adder", "the multiplier", "the divider",
}

// Use holds a unit for some cycles.
type Use struct {
	Unit   Unit
	Cycles int
}

// Timing gives the cycles from the issue of an instruction to that of one that uses its result.
type Timing struct {
	Latency int
	Uses    []Use
}

// Pipeline is what the back end knows of a processor.
type Pipeline struct {
	Capacity [NumUnits]int
	Timings  [numClasses]Timing
	// AddressDelay is added to the latency of a value used in an address. FlagDelay
	// is that of a floating-point comparison that an integer instruction tests.
	AddressDelay, FlagDelay int
	// BankBytes, if set, is the distance from one bank of floating-point data to the other.
	BankBytes int64
	// MaddsPerCycle is the peak that reports compare with.
	MaddsPerCycle int
}

func takes(latency int, units ...Unit) Timing {
	t := Timing{Latency: latency, Uses: []Use{{Issue, 1}}}
	for _, unit := range units {
		t.Uses = append(t.Uses, Use{unit, 1})
	}
	return t
}

func (t Timing) holding(unit Unit, cycles int) Timing {
	t.Uses = append(t.Uses, Use{unit, cycles})
	return t
}

// r8000 has its issue rules, and the latencies of floating-point loads, sums and
// madds, from SGI's "MIPSpro 64-Bit Porting and Transition Guide". The rest are
// assumed, after Hsu, "Designing the TFP microprocessor", 1994. HiLo is held until
// two instructions after the result is fetched, as the architecture asks.
var r8000 = &Pipeline{
	Capacity: [NumUnits]int{
		Issue: 4, Memory: 2, Integer: 2, Float: 2, Shifter: 1, Brancher: 1, IntegerStore: 1, HiLo: 1,
	},
	AddressDelay: 1, FlagDelay: 8, BankBytes: 8, MaddsPerCycle: 2,
	Timings: [numClasses]Timing{
		Nop: takes(1), ALU: takes(1, Integer), Shift: takes(1, Integer, Shifter), CondMove: takes(1, Integer),
		Branch: takes(1, Integer, Brancher), Load: takes(1, Memory), Store: takes(1, Memory, IntegerStore),
		Multiply: takes(4, Integer).holding(HiLo, 7), MultiplyLong: takes(6, Integer).holding(HiLo, 9),
		Divide: takes(40, Integer).holding(HiLo, 43), DivideLong: takes(40, Integer).holding(HiLo, 43),
		FromHiLo: takes(1, Integer), ToFloat: takes(1, Integer), FromFloat: takes(8, Integer),
		FloatLoad: takes(0, Memory), FloatStore: takes(1, Memory),
		FloatMove: takes(1, Float), FloatCompare: takes(1, Float),
		FloatAdd: takes(4, Float), FloatMultiply: takes(4, Float), Madd: takes(4, Float),
		DivideSingle: takes(14).holding(Float, 11), DivideDouble: takes(20).holding(Float, 17),
		SqrtSingle: takes(14).holding(Float, 11), SqrtDouble: takes(23).holding(Float, 20),
		RecipSingle: takes(8).holding(Float, 5), RecipDouble: takes(14).holding(Float, 11),
		RsqrtSingle: takes(8).holding(Float, 5), RsqrtDouble: takes(17).holding(Float, 14),
	},
}

// r10000 has the figures of GCC's description of it. The processor reorders
// instructions itself; code is scheduled as if it did not.
var r10000 = &Pipeline{
	Capacity: [NumUnits]int{
		Issue: 4, Memory: 1, Integer: 2, Float: 2, Shifter: 1, HiLo: 1, Adder: 1, Multiplier: 1, Divider: 1,
	},
	FlagDelay: 2, MaddsPerCycle: 1,
	Timings: [numClasses]Timing{
		Nop: takes(1), ALU: takes(1, Integer), Shift: takes(1, Integer, Shifter), CondMove: takes(1, Integer, Shifter),
		Branch: takes(1, Integer, Shifter), Load: takes(2, Memory), Store: takes(1, Memory),
		Multiply:     takes(6).holding(Integer, 6).holding(HiLo, 9),
		MultiplyLong: takes(10).holding(Integer, 10).holding(HiLo, 13),
		Divide:       takes(35).holding(Integer, 35).holding(HiLo, 38),
		DivideLong:   takes(67).holding(Integer, 67).holding(HiLo, 70),
		FromHiLo:     takes(1, Integer), ToFloat: takes(3, Integer), FromFloat: takes(2, Float, Multiplier),
		FloatLoad: takes(3, Memory), FloatStore: takes(1, Memory), FloatMove: takes(2, Float, Multiplier),
		FloatCompare: takes(2, Float, Adder), FloatAdd: takes(2, Float, Adder),
		FloatMultiply: takes(2, Float, Multiplier), Madd: takes(4, Float, Adder, Multiplier),
		DivideSingle: takes(12, Float).holding(Divider, 14), DivideDouble: takes(19, Float).holding(Divider, 21),
		SqrtSingle: takes(18, Float).holding(Divider, 20), SqrtDouble: takes(33, Float).holding(Divider, 35),
		RecipSingle: takes(12, Float).holding(Divider, 14), RecipDouble: takes(19, Float).holding(Divider, 21),
		RsqrtSingle: takes(30, Float).holding(Divider, 20), RsqrtDouble: takes(52, Float).holding(Divider, 35),
	},
}

// PipelineOf returns nil for a processor that the back end has no table for.
func PipelineOf(name string) *Pipeline {
	switch name {
	case "r8000":
		return r8000
	case "r10000":
		return r10000
	}
	return nil
}
