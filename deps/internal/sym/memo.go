package sym

// memo maps the ids of atoms and conditions to values. Most hold a few entries
// and are soon dropped, which is where the built-in map is slowest.
type memo[V any] struct {
	// slots is an open-addressed table of positions in entries, counted from 1.
	slots   []int32
	entries []memoEntry[V]
}

type memoEntry[V any] struct {
	id    int
	value V
}

// slot returns where id is, or would go.
func (m *memo[V]) slot(id int) *int32 {
	const golden = 0x9E3779B97F4A7C15
	for i := int(uint64(id) * golden >> 33); ; i++ {
		if s := &m.slots[i&(len(m.slots)-1)]; *s == 0 || m.entries[*s-1].id == id {
			return s
		}
	}
}

func (m *memo[V]) get(id int) (value V, ok bool) {
	if m.slots != nil {
		if s := *m.slot(id); s != 0 {
			return m.entries[s-1].value, true
		}
	}
	return value, false
}

func (m *memo[V]) put(id int, value V) {
	if len(m.entries) == cap(m.entries) {
		m.grow()
	}
	if s := m.slot(id); *s != 0 {
		m.entries[*s-1].value = value
	} else {
		m.entries = append(m.entries, memoEntry[V]{id, value})
		*s = int32(len(m.entries))
	}
}

func (m *memo[V]) grow() {
	size := max(2*len(m.entries), 4)
	m.slots = make([]int32, 2*size)
	m.entries = append(make([]memoEntry[V], 0, size), m.entries...)
	for i, e := range m.entries {
		*m.slot(e.id) = int32(i + 1)
	}
}
