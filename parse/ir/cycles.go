package ir

// GroupCycles wraps each loop made of jumps in a [Cycle], in place. A reader
// calls it last on every routine. Backward jumps that form no proper loop,
// because it is entered in the middle, stay as they are.
func GroupCycles(r *Routine) {
	g := cycleGrouper{jumps: CountJumps(r.Body)}
	if len(g.jumps) > 0 {
		r.Body = g.group(r.Body)
	}
}

// CountJumps returns how many jumps in list go to each label.
func CountJumps(list []Stmt) map[*Label]int {
	jumps := map[*Label]int{}
	Walk(list, func(s Stmt) bool {
		Targets(s, func(l *Label) { jumps[l]++ })
		return true
	})
	return jumps
}

type cycleGrouper struct {
	jumps map[*Label]int
	depth int
}

func (g *cycleGrouper) group(list []Stmt) []Stmt {
	lastJump := map[*Label]int{}
	for i, s := range list {
		if place, ok := s.(*LabelDef); ok && g.jumps[place.Label] > 0 {
			lastJump[place.Label] = -1
		} else if len(lastJump) > 0 {
			for label := range CountJumps(list[i : i+1]) {
				if _, placed := lastJump[label]; placed {
					lastJump[label] = i
				}
			}
		}
	}
	grouped := list[:0:0]
	for i := 0; i < len(list); i++ {
		if place, ok := list[i].(*LabelDef); ok && lastJump[place.Label] > i && g.depth < MaxNesting {
			if end := endOfCycle(list, i, lastJump); g.sealed(list[i+1 : end+1]) {
				grouped = append(grouped, g.cycle(place, list[i+1:end+1]))
				i = end
				continue
			}
		}
		g.descend(list[i])
		grouped = append(grouped, list[i])
	}
	return grouped
}

// endOfCycle returns the position of the last jump to the label at head, or of the end of an inner
// loop that holds that jump: such a loop is left by going straight on to the outer one's next iteration.
func endOfCycle(list []Stmt, head int, lastJump map[*Label]int) (end int) {
	for i := head; i == head || i <= end; i++ {
		if place, ok := list[i].(*LabelDef); ok {
			end = max(end, lastJump[place.Label])
		}
	}
	return end
}

func (g *cycleGrouper) cycle(head *LabelDef, rest []Stmt) *Cycle {
	first, last := head.At(), rest[len(rest)-1].At()
	c := &Cycle{Head: head.Label}
	c.Span = first.Span
	c.Pinned = rest[0].At().Pinned || last.Pinned || last.Span.Source != first.Span.Source
	c.Generated = rest[0].At().Generated
	if last.Span.Source == first.Span.Source {
		c.Span.End = last.Span.End
	}
	g.depth++
	c.Body = append([]Stmt{head}, g.group(rest)...)
	g.depth--
	return c
}

// sealed reports whether control can enter list only at its top.
func (g *cycleGrouper) sealed(list []Stmt) bool {
	inside, sealed := CountJumps(list), true
	Walk(list, func(s Stmt) bool {
		switch s := s.(type) {
		case *LabelDef:
			sealed = sealed && inside[s.Label] == g.jumps[s.Label]
		case *Entry:
			sealed = false
		}
		return sealed
	})
	return sealed
}

func (g *cycleGrouper) descend(s Stmt) {
	switch s := s.(type) {
	case *If:
		s.Then, s.Else = g.group(s.Then), g.group(s.Else)
	case *Loop:
		s.Body = g.group(s.Body)
	case *While:
		s.Body = g.group(s.Body)
	case *Switch:
		s.Body = g.group(s.Body)
	case *Block:
		s.Body = g.group(s.Body)
	case *OpenMP:
		s.Body = g.group(s.Body)
	}
}
