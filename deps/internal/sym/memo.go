package sym

// memo maps the ids of atoms and conditions to small numbers. Most hold a few entries
// and are soon dropped, which is where the built-in map is slowest.
type memo struct {
	// slots is an open-addressed table. Each holds an id above its number, or 0.
	slots []uint64
	count int
}

const numberBits = 26

// slot returns where id is, or would go.
func (m *memo) slot(id int) *uint64 {
	const golden = 0x9E3779B97F4A7C15
	for i := int(uint64(id) * golden >> 33); ; i++ {
		if s := &m.slots[i&(len(m.slots)-1)]; *s == 0 || *s>>numberBits == uint64(id) {
			return s
		}
	}
}

func (m *memo) get(id int) (number int, ok bool) {
	if m.slots == nil {
		return 0, false
	}
	s := *m.slot(id)
	return int(s & (1<<numberBits - 1)), s != 0
}

func (m *memo) put(id, number int) {
	if 4*m.count >= 3*len(m.slots) {
		m.grow()
	}
	s := m.slot(id)
	if *s == 0 {
		m.count++
	}
	*s = uint64(id)<<numberBits | uint64(number)
}

func (m *memo) grow() {
	old := m.slots
	m.slots = make([]uint64, max(2*len(old), 8))
	for _, s := range old {
		if s != 0 {
			*m.slot(int(s >> numberBits)) = s
		}
	}
}

// list is a slice that grows without copying.
type list[V any] struct {
	first  []V
	chunks []*[chunkSize]V
	length int
}

const chunkSize = 16

// add returns the position of a new value, counted from 1.
func (l *list[V]) add(value V) int {
	if l.length < chunkSize {
		l.first = append(l.first, value)
	} else {
		if l.length%chunkSize == 0 {
			l.chunks = append(l.chunks, new([chunkSize]V))
		}
		l.chunks[len(l.chunks)-1][l.length%chunkSize] = value
	}
	l.length++
	return l.length
}

func (l *list[V]) at(position int) V {
	i := position - 1
	if i < chunkSize {
		return l.first[i]
	}
	return l.chunks[i/chunkSize-1][i%chunkSize]
}
