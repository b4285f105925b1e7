package program

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

const (
	// maxProblems is how many problems are collected, and shownProblems how many of them a result lists.
	maxProblems   = 1000
	shownProblems = 100
)

// A Problem is one reason why an input is rejected.
type Problem struct {
	// Place may be that of a field that is missing.
	Place Place
	// InText is where in the string at that place the problem is, if that is known.
	InText *expr.Error
	// AtKey says that the place's last key is wrong, not its value.
	AtKey bool
	// Entry is the name of the entry or patch set that holds the place, if any.
	Entry   string
	Message string
	// Suggestion is the nearest valid spelling, if one is near.
	Suggestion string
}

func (p Problem) String() string {
	text := cmp.Or(p.Place, "input").Named(p.Entry) + ": " + p.Message
	if p.InText != nil {
		text = p.Place.Named(p.Entry) + ": " + p.InText.Error()
	}
	if p.Suggestion != "" {
		text += fmt.Sprintf("; did you mean %q?", p.Suggestion)
	}
	return text
}

// Problems is the error of an input that is rejected. It is in the order of the places.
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

// A report collects the problems of an input, of which being too much work is one.
type report struct {
	problems Problems
	budget   limit.Budget
	stopped  bool
	// covered has the places whose problem explains any other at or below them.
	covered map[Place]bool
}

func (r *report) full() bool { return r.stopped || len(r.problems) >= maxProblems }

// spend charges for a part of the input that is about to be compiled, and returns whether to go on.
func (r *report) spend(at *cursor, cost int) bool {
	if r.budget.Spend(cost) != nil {
		r.errorf(at, "%v", limit.Errorf("compiling an input may cost about a second of work"))
		r.stopped = true
	}
	return !r.stopped
}

func (r *report) add(at *cursor, p Problem) {
	if !r.covers(at) {
		p.Place = at.place()
		r.problems = append(r.problems, p)
	}
}

// problem adds one that has its place already, unless it is a repeat of the last.
func (r *report) problem(p Problem) {
	if n := len(r.problems); !r.full() && (n == 0 || r.problems[n-1].Place != p.Place || r.problems[n-1].Message != p.Message) {
		r.problems = append(r.problems, p)
	}
}

// covers reports whether a problem at a place would add nothing.
func (r *report) covers(at *cursor) bool {
	return r.full() || at != nil && (r.covered[at.place()] || r.covers(at.parent))
}

// cover says that whatever else is wrong at a place follows from a problem that is already reported.
func (r *report) cover(at *cursor) {
	if r.covered == nil {
		r.covered = map[Place]bool{}
	}
	if !r.full() {
		r.covered[at.place()] = true
	}
}

// withdraw takes back the problem at a place, because it has turned out to follow from another.
func (r *report) withdraw(at *cursor) {
	if place := at.place(); !r.full() {
		r.problems = slices.DeleteFunc(r.problems, func(p Problem) bool { return p.Place == place })
	}
}

func (r *report) errorf(at *cursor, format string, args ...any) {
	r.add(at, Problem{Message: fmt.Sprintf(format, args...)})
}

// reject reports an error, which may be one in an expression.
func (r *report) reject(at *cursor, atKey bool, err error) {
	p := Problem{Message: err.Error(), AtKey: atKey}
	if p.InText, _ = errors.AsType[*expr.Error](err); p.InText != nil {
		p.Message = p.InText.Err.Error()
	}
	r.add(at, p)
}

// require reports a missing field unless it is present, and returns whether it is.
func (r *report) require(present bool, parent *cursor, key string) bool {
	if !present {
		r.add(parent.field(key), Problem{Message: "is required"})
	}
	return present
}

// unknown reports a word that is not among the valid ones, and returns the nearest that is.
func (r *report) unknown(at *cursor, what, word string, valid []string) string {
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

// bytes estimates the memory that the problems hold.
func (ps Problems) bytes() int {
	size := 0
	for _, p := range ps {
		size += 128 + len(p.Place) + len(p.Message)
	}
	return size
}
