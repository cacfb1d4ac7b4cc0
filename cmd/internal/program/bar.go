package program

import (
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	barWidth  = 30
	clearLine = "\r\x1b[K"
)

// Bar shows on a terminal how many files are done. A nil Bar shows nothing.
type Bar struct {
	mutex       sync.Mutex
	terminal    io.Writer
	label       string
	done, total int
}

// NewBar returns nil if there is no terminal, or only one file.
func NewBar(terminal io.Writer, label string, total int) *Bar {
	if terminal == nil || total < 2 {
		return nil
	}
	b := &Bar{terminal: terminal, label: label, total: total}
	b.draw()
	return b
}

// Step counts one more file, and clears the line after the last.
func (b *Bar) Step() {
	if b != nil {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		b.done++
		b.draw()
	}
}

func (b *Bar) draw() {
	if b.done == b.total {
		io.WriteString(b.terminal, clearLine)
		return
	}
	filled := strings.Repeat("=", barWidth*b.done/b.total)
	fmt.Fprintf(b.terminal, "%s%s [%-*s] %d/%d", clearLine, b.label, barWidth, filled, b.done, b.total)
}
