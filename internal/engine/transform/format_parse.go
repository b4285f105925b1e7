package transform

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// maxWidth is the largest width or precision that Go's fmt package takes.
const maxWidth = 1_000_000

var errWidth = limit.Errorf("a format's width or precision may be %d", maxWidth)

// A Format is a parsed Go format string.
type Format struct {
	text   string
	pieces []piece
	// values is how many values the verbs need.
	values int
	err    error
}

// A piece is some literal text, then a verb unless that is 0.
type piece struct {
	literal          string
	flags            string
	width, precision number
	verb             rune
	value            int
}

// A number is a width or a precision. If it is a star, n is the position of the value that gives it.
type number struct {
	n         int
	set, star bool
}

// ParseFormat parses a format. A malformed one fails when it is used, and Err tells so beforehand.
func ParseFormat(text string) *Format {
	p := formatParser{Format: &Format{text: text}, rest: text}
	for p.rest != "" && p.err == nil {
		literal, rest, found := strings.Cut(p.rest, "%")
		next := piece{literal: literal}
		if p.rest = rest; found {
			p.err = p.verb(&next)
		}
		if found && len(p.pieces) == limit.Verbs {
			p.err = limit.Errorf("a format may have %d verbs", limit.Verbs)
		}
		p.pieces = append(p.pieces, next)
	}
	return p.Format
}

// Err returns why the format cannot print this many values, whatever they are.
func (f *Format) Err(values int) error {
	switch {
	case f.err != nil:
		return fmt.Errorf("the format %.200q is malformed: %w", f.text, f.err)
	case values < f.values:
		return fmt.Errorf("the format %.200q needs %d values, and has %d", f.text, f.values, values)
	}
	return nil
}

// Verbs returns, for each of this many values, the verbs that print it. A star counts as d.
func (f *Format) Verbs(values int) []string {
	verbs := make([]string, values)
	add := func(used bool, position int, verb rune) {
		if used && position < values && !strings.ContainsRune(verbs[position], verb) {
			verbs[position] += string(verb)
		}
	}
	for _, p := range f.pieces {
		add(p.width.star, p.width.n, 'd')
		add(p.precision.star, p.precision.n, 'd')
		add(p.verb != 0 && p.verb != '%', p.value, p.verb)
	}
	return verbs
}

type formatParser struct {
	*Format
	rest string
	next int
	// indexed says that an [n] has been read, and nothing has used it.
	indexed bool
}

// verb reads what follows a percent sign.
func (p *formatParser) verb(into *piece) (err error) {
	for ; p.rest != "" && strings.ContainsAny(p.rest[:1], "#0+- "); p.rest = p.rest[1:] {
		if !strings.Contains(into.flags, p.rest[:1]) {
			into.flags += p.rest[:1]
		}
	}
	if into.width, err = p.number(); err != nil {
		return err
	}
	if rest, ok := strings.CutPrefix(p.rest, "."); ok {
		if p.rest = rest; p.indexed {
			return errors.New("an index must come right before a verb or a *")
		}
		if into.precision, err = p.number(); err != nil {
			return err
		}
		into.precision.set = true
	}
	if !p.indexed {
		if err := p.index(); err != nil {
			return err
		}
	}
	verb, size := utf8.DecodeRuneInString(p.rest)
	switch {
	case size == 0:
		return errors.New("it ends in the middle of a verb; write %% for a percent sign")
	case !strings.ContainsRune("%vTtbcdoOqxXUeEfFgGs", verb):
		return fmt.Errorf("%%%c is not a verb; write %%%% for a percent sign", verb)
	case verb != '%':
		into.value = p.take()
	}
	into.verb, p.rest, p.indexed = verb, p.rest[size:], false
	return nil
}

// number reads a width or precision, if there is one.
func (p *formatParser) number() (number, error) {
	if err := p.index(); err != nil {
		return number{}, err
	}
	if rest, ok := strings.CutPrefix(p.rest, "*"); ok {
		p.rest = rest
		return number{n: p.take(), set: true, star: true}, nil
	}
	digits := p.digits()
	if digits == "" {
		return number{}, nil
	}
	if p.indexed && !p.afterPoint(digits) {
		return number{}, errors.New("an index must come right before a verb or a *")
	}
	n, err := strconv.Atoi(digits)
	if err != nil || n > maxWidth {
		return number{}, errWidth
	}
	return number{n: n, set: true}, nil
}

// afterPoint reports whether the digits just read are those of "%.[n]2f", which Go lets pass.
func (p *formatParser) afterPoint(digits string) bool {
	read := p.text[:len(p.text)-len(p.rest)-len(digits)]
	return strings.HasSuffix(read[:strings.LastIndexByte(read, '[')], ".")
}

func (p *formatParser) index() error {
	rest, ok := strings.CutPrefix(p.rest, "[")
	if !ok {
		return nil
	}
	p.rest = rest
	n, err := strconv.Atoi(p.digits())
	if p.rest, ok = strings.CutPrefix(p.rest, "]"); !ok || err != nil || n < 1 || n > maxWidth {
		return errors.New("an index must be [1] or higher")
	}
	p.next, p.indexed = n-1, true
	return nil
}

func (p *formatParser) digits() string {
	rest := strings.TrimLeft(p.rest, "0123456789")
	digits := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return digits
}

// take uses up the next value, and returns its position.
func (p *formatParser) take() int {
	p.next++
	p.values, p.indexed = max(p.values, p.next), false
	return p.next - 1
}
