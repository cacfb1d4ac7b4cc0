package cycles

import (
	"strings"
	"testing"
)

func TestIssueRules(t *testing.T) {
	for _, test := range []struct {
		why, code string
		// addresses are those of the references to floating-point data, and want is the cycle of the last instruction.
		addresses []int64
		want      int
	}{
		{"a load feeds an operation of its own cycle", "ldc1 $f0,0($4); add.d $f1,$f0,$f0", []int64{0}, 0},
		{"a sum takes four cycles", "add.d $f1,$f0,$f0; sdc1 $f1,0($4)", []int64{0}, 4},
		{"an address takes a cycle more", "daddiu $4,$4,8; ld $2,0($4)", nil, 2},
		{"two integer operations fill a cycle", "move $2,$3; move $4,$5; move $6,$7", nil, 1},
		{"a division holds its unit", "div.d $f0,$f4,$f5; div.d $f1,$f4,$f5; mov.d $f2,$f4", nil, 17},
		{"a delay slot ends the cycle", "bne $2,$3,0; nop; nop", nil, 1},
		{"a branch waits for a comparison", "c.lt.d $f0,$f1; bc1t 0", nil, flagDelay},
		{"the product comes through HI and LO", "dmult $2,$3; mflo $4", nil, 6},
		{"opposite banks never stall", strings.Repeat("sdc1 $f0,0($4); ", 6) + "sdc1 $f0,0($4)", []int64{0, 8, 16, 24, 32, 40, 48}, 3},
		{"one bank does", strings.Repeat("sdc1 $f0,0($4); ", 6) + "sdc1 $f0,0($4)", []int64{0, 16, 32, 48, 64, 80, 96}, 5},
	} {
		p, addresses := &processor{now: flagDelay, ready: map[string]int{}}, test.addresses
		for text := range strings.SplitSeq(test.code, "; ") {
			name, operands, _ := strings.Cut(text, " ")
			in, address := decode(name, operands), int64(0)
			if in.isBanked {
				address, addresses = addresses[0], addresses[1:]
			}
			p.run(in, address)
		}
		if got := p.now - flagDelay; got != test.want {
			t.Errorf("%s: cycle %d, want %d", test.why, got, test.want)
		}
	}
}
