package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/spelling"
)

const (
	// maxProblems is how many problems are collected, and shownProblems how many of them a result lists.
	maxProblems   = 1000
	shownProblems = 100
)

// A Problem is one reason why an input is refused.
type Problem struct {
	// Place is a field path into the input. It may lead to a field that is missing, and is empty for the whole input.
	Place string
	// AtKey says that the place's last key is wrong, not its value.
	AtKey bool
	// Entry is the name of the entry or patch set that holds the place, if any.
	Entry   string
	Message string
	// Suggestion is the nearest valid spelling, if one is near.
	Suggestion string
}

func (p Problem) String() string {
	text := Describe(cmp.Or(p.Place, "input"), p.Entry) + ": " + p.Message
	if p.Suggestion != "" {
		text += fmt.Sprintf("; did you mean %q?", p.Suggestion)
	}
	return text
}

// Describe returns a place with the name of what it is for, as all messages give it.
func Describe(place, name string) string {
	if name == "" {
		return place
	}
	return fmt.Sprintf("%s (%.253q)", place, name)
}

// Problems is the error of an input that is refused. It is in the order of the places.
type Problems []Problem //nolint:errname // Tools show it as a list, more often than they return it.

func (ps Problems) Error() string {
	if len(ps) == 1 {
		return "invalid input: " + ps[0].String()
	}
	var b strings.Builder
	fmt.Fprintf(&b, "invalid input, with %d problems:", len(ps))
	for _, p := range ps[:min(len(ps), shownProblems)] {
		b.WriteString("\n" + p.String())
	}
	if len(ps) > shownProblems {
		fmt.Fprintf(&b, "\nand %d more", len(ps)-shownProblems)
	}
	return b.String()
}

// A place is a position in the input. It becomes text only if it is needed.
type place struct {
	parent *place
	key    string
	index  int
}

func (p *place) field(key string) *place { return &place{parent: p, key: key, index: -1} }
func (p *place) item(index int) *place   { return &place{parent: p, index: index} }

func (p *place) String() string {
	var scratch [96]byte
	return string(p.append(scratch[:0]))
}

func (p *place) append(b []byte) []byte {
	if p == nil {
		return b
	}
	b = p.parent.append(b)
	key := p.key[:min(len(p.key), 253)]
	switch {
	case p.index >= 0:
		return append(strconv.AppendInt(append(b, '['), int64(p.index), 10), ']')
	case strings.Contains(key, "."):
		return append(append(append(b, '['), key...), ']')
	case len(b) > 0:
		b = append(b, '.')
	}
	return append(b, key...)
}

// root is the place of the whole input.
var root *place

// A report collects the problems of an input, of which being too much work is one.
type report struct {
	problems Problems
	budget   limit.Budget
	stopped  bool
	// covered has the places whose problem explains any other at or below them.
	covered map[string]bool
}

func (r *report) full() bool { return r.stopped || len(r.problems) >= maxProblems }

// afford charges for a part of the input that is about to be compiled, and returns whether to go on.
func (r *report) afford(at *place, cost int) bool {
	if r.budget.Spend(cost) != nil {
		r.errorf(at, "%v", limit.Errorf("compiling an input may cost about a second of work"))
		r.stopped = true
	}
	return !r.stopped
}

func (r *report) add(at *place, p Problem) {
	if !r.covers(at) {
		p.Place = at.String()
		r.problems = append(r.problems, p)
	}
}

// covers reports whether a problem at a place would add nothing.
func (r *report) covers(at *place) bool {
	return r.full() || at != nil && (r.covered[at.String()] || r.covers(at.parent))
}

// cover says that whatever else is wrong at a place follows from a problem that is already reported.
func (r *report) cover(at *place) {
	if r.covered == nil {
		r.covered = map[string]bool{}
	}
	if !r.full() {
		r.covered[at.String()] = true
	}
}

// withdraw takes back the problem at a place, as it has turned out to follow from another.
func (r *report) withdraw(at *place) {
	if place := at.String(); !r.full() {
		r.problems = slices.DeleteFunc(r.problems, func(p Problem) bool { return p.Place == place })
	}
}

func (r *report) errorf(at *place, format string, args ...any) {
	r.add(at, Problem{Message: fmt.Sprintf(format, args...)})
}

// require reports a missing field unless it is present, and returns whether it is.
func (r *report) require(present bool, parent *place, key string) bool {
	if !present {
		r.add(parent.field(key), Problem{Message: "is required"})
	}
	return present
}

// unknown reports a word that is not among the valid ones, and returns the nearest that is.
func (r *report) unknown(at *place, what, word string, valid []string) string {
	if r.full() {
		return ""
	}
	p := Problem{Message: fmt.Sprintf("unknown %s %.253q", what, word), AtKey: what == "field", Suggestion: spelling.Nearest(word, valid)}
	if p.Suggestion == "" {
		p.Message += "; the choices here are " + spelling.List(valid)
	}
	r.add(at, p)
	return p.Suggestion
}

// comparePlaces orders places as text, but their indexes as numbers.
func comparePlaces(a, b string) int {
	return slices.CompareFunc(strings.Split(a, "["), strings.Split(b, "["), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.IndexByte(a, ']'), strings.IndexByte(b, ']')), strings.Compare(a, b))
	})
}

// bytes estimates the memory that the problems hold.
func (ps Problems) bytes() int {
	size := 0
	for _, p := range ps {
		size += 80 + len(p.Place) + len(p.Message)
	}
	return size
}
