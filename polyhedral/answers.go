package polyhedral

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"sync/atomic"
)

// This file remembers answers. A program's loops are much alike, and each is analysed again after every rewrite, so
// most systems have been met before. An answer costs a [Budget] what it first did, so no result depends on the memory.

// answer is the outcome of [Feasible] or [Shadow]. It never changes once it is among the answers.
type answer struct {
	question string
	steps    int
	feasible bool
	shadow   []Constraint
}

// answers holds, for each hash of a question, the latest answer.
var (
	answers  [1 << 16]atomic.Pointer[answer]
	hashSeed = maphash.MakeSeed()
)

// appendSystem spells out constraints for a question.
func appendSystem(question []byte, constraints []Constraint) []byte {
	for i := range constraints {
		c := &constraints[i]
		for column, coef := range c.Coefs {
			if coef != 0 {
				question = binary.AppendUvarint(question, uint64(column+2))
				question = binary.AppendVarint(question, coef)
			}
		}
		question = binary.AppendVarint(appendFlag(question, c.Equality), c.Const)
	}
	return question
}

func appendFlag(question []byte, flag bool) []byte {
	if flag {
		return append(question, 1)
	}
	return append(question, 0)
}

// recall returns the answer to a question, which work gives if it is not remembered.
func recall(question []byte, budget *Budget, work func(*solver) answer) (*answer, error) {
	if budget == nil {
		budget = NewBudget(math.MaxInt)
	}
	place := &answers[maphash.Bytes(hashSeed, question)%uint64(len(answers))]
	if known := place.Load(); known != nil && known.question == string(question) && known.steps <= budget.left {
		budget.left -= known.steps
		return known, nil
	}
	found, before := new(answer), budget.left
	if err := solve(budget, func(s *solver) { *found = work(s) }); err != nil {
		return &answer{feasible: true}, err
	}
	found.question = string(question)
	found.steps = before - budget.left
	place.Store(found)
	return found, nil
}
