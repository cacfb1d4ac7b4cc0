package ir

import (
	"bytes"
	"regexp"
	"sort"
	"strconv"
)

// lineMarker says that the line after the one at offset is presumed to be that line of that path.
type lineMarker struct {
	offset, line int
	path         string
}

var markerPattern = regexp.MustCompile(`^[ \t]*#[ \t]*(?:line[ \t]+)?([0-9]+)(?:[ \t]+("(?:[^"\\]|\\.)*"))?`)

// Presumed returns the file and the line of the start of a span, as the line markers above it have them.
func (s Span) Presumed() (path string, line int) {
	if s.Source == nil {
		return "", 0
	}
	s.Source.markersOnce.Do(s.Source.findMarkers)
	markers := s.Source.markers
	i := sort.Search(len(markers), func(i int) bool { return markers[i].offset >= s.Start })
	if i == 0 {
		return s.Source.Path, s.Line()
	}
	own, _ := s.Source.Position(markers[i-1].offset)
	return markers[i-1].path, markers[i-1].line + max(s.Line()-own-1, 0)
}

func (s *Source) findMarkers() {
	path, offset := s.Path, 0
	for text := range bytes.Lines(s.Text) {
		if bytes.IndexByte(text, '#') >= 0 {
			if match := markerPattern.FindSubmatch(text); match != nil {
				if name, err := strconv.Unquote(string(match[2])); err == nil {
					path = name
				}
				line, _ := strconv.Atoi(string(match[1]))
				s.markers = append(s.markers, lineMarker{offset, line, path})
			}
		}
		offset += len(text)
	}
}
