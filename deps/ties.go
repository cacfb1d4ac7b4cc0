package deps

import "slices"

// maxLookBack bounds the earlier accesses that one access is compared with.
const maxLookBack = 40

// Ties returns the dependences inside one iteration, from each access to the
// nearest one before it. They illustrate a verdict, and are not complete.
func (l *Loop) Ties() (ties []*Dependence) {
	l.ask(func(p *prover) {
		for _, group := range p.groups() {
			if isWritten(group) && group[0].effect == 0 {
				ties = append(ties, p.ties(group)...)
			}
		}
	})
	return ties
}

func (p *prover) ties(group []*access) (ties []*Dependence) {
	for i, sink := range group {
		for _, source := range slices.Backward(group[max(i-maxLookBack, 0):i]) {
			if source.stmt == sink.stmt || !source.write && !sink.write {
				continue
			}
			if holds := p.coincides(source, sink); p.possible(holds) && p.table.Steps <= p.deadline {
				ties = append(ties, p.newDependence(source, sink, holds))
				break
			}
		}
	}
	return ties
}
