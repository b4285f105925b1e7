package validate

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// at returns where the value at a place in the step's input is.
func (s *step) at(place program.Place) diagnostic.Position {
	return s.doc.At(s.source.InputPlace(), place)
}

// keyAt returns where the key of a place in the step's input is.
func (s *step) keyAt(place program.Place) diagnostic.Position {
	return s.doc.KeyAt(s.source.InputPlace(), place)
}

// within returns where a byte of the text at a place is. YAML's styles differ in white space, so it counts the other
// characters. Where an escape upsets that, it gives the start of the text.
func (s *step) within(place program.Place, offset func(text string) int) diagnostic.Position {
	start := s.at(place)
	_, n, ok := s.doc.Find(s.source.InputPlace(), place)
	if !ok || n.Kind != yaml.ScalarNode {
		return start
	}
	cut := min(offset(n.Value), len(n.Value))
	before := []rune(strings.Join(strings.Fields(n.Value[:cut]), ""))
	atEnd := strings.TrimSpace(n.Value[cut:]) == ""

	at := start
	switch {
	case n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		at = s.lineAfter(at)
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		at.Column++
	}
	for range len(n.Value) + 1 { // No text has more lines than that.
		for _, r := range runesFrom(at) {
			switch {
			case unicode.IsSpace(r):
			case len(before) == 0:
				return at
			case r != before[0]:
				return start
			default:
				before = before[1:]
			}
			if at.Column++; atEnd && len(before) == 0 {
				return at
			}
		}
		at = s.lineAfter(at)
	}
	return start
}

func runesFrom(at diagnostic.Position) []rune {
	line := []rune(at.Source)
	return line[min(at.Column-1, len(line)):]
}

func (s *step) lineAfter(at diagnostic.Position) diagnostic.Position {
	return s.doc.File.Position(&yaml.Node{Line: at.Line + 1, Column: 1})
}
