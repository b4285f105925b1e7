package compose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

// An unknown is why a value or an answer is not known. Every reader meets the same one, by whatever route: as a read
// that finds nothing, as a mark, or as the doubt of its scope. effects.go has what it does, and reasons.go its words.
type unknown struct {
	at site
	// reads are those that found nothing, or the first few of many.
	reads []missingRead
	// reason says why, where no read does.
	reason string
	// cause is the first unknown of those that have led to this one, if any have.
	cause *unknown

	// waitsFor has the resources that have yet to give the value, and ordinary says that nothing else is missing.
	waitsFor []awaited
	ordinary bool
	// marked says that it was met as a mark, for which no default stands in.
	marked bool
	// required says that it is only a Required source that is missing. Unlike other unknowns, that removes no field.
	required bool
	// failed is set for a variable whose evaluation has failed, which is fatal to whatever reads it.
	failed *failure
	// reported says that a result tells of it already.
	reported bool
}

// A missingRead is a read that found nothing.
type missingRead struct {
	expr.Missing
	// node is the place of the program's node that it belongs to, which was at work at a site.
	node program.Place
	at   site
}

// maxReads bounds the reads that one unknown lists.
const maxReads = 16

// An awaited is a composed resource, or all the items of a loop.
type awaited struct {
	Name   string `json:"name"`
	IsLoop bool   `json:"loop,omitempty"`
}

// maxAwaited bounds what one unknown waits for, as marks hand that on.
const maxAwaited = 64

// String makes an unknown fit for a mark. Results use run.explain.
func (u *unknown) String() string { return string(u.at.place) + " is not known" }

func (u *unknown) root() *unknown { return cmp.Or(u.cause, u) }

// placeWithin returns where the unknown arose if that is within a place, and else that place.
func (u *unknown) placeWithin(outer program.Place) program.Place {
	if u.at.place.Within(outer) {
		return u.at.place
	}
	return outer
}

// awaits reports whether the value cannot be known until a resource exists, so that holding that back would never end.
func (u *unknown) awaits(res *resource) bool {
	return slices.Contains(u.waitsFor, awaited{Name: res.Name}) ||
		res.loop != nil && slices.Contains(u.waitsFor, awaited{Name: res.loop.Name, IsLoop: true})
}

func (u *unknown) await(more ...awaited) {
	for _, a := range more {
		if len(u.waitsFor) < maxAwaited && !slices.Contains(u.waitsFor, a) {
			u.waitsFor = append(u.waitsFor, a)
		}
	}
}

func (s scope) unknownBecause(place program.Place, reason string) *unknown {
	s.charge(resultCost)
	return &unknown{at: s.siteAt(place), reason: reason}
}

// unknownAbsence makes an unknown of an absence, for a reader that needs a value.
func (s scope) unknownAbsence(place program.Place, absent absence) *unknown {
	if absent.unknown != nil {
		return absent.unknown
	}
	return s.unknownBecause(place, absent.String())
}

// unknownReads returns the unknown of an expression. It fails if that has read a variable that does.
func (s *scope) unknownReads(e *program.Expression, reads []expr.Missing) (*unknown, error) {
	u := s.unknownBecause(e.Place, "")
	u.ordinary = true
	for _, read := range reads {
		mark, isMark := read.Mark.(*unknown)
		switch {
		case isMark && mark.failed != nil:
			return nil, mark.failed
		case isMark && read.Variable == expr.Vars:
			s.absorb(u, mark)
			continue
		case isMark:
			s.charge(segmentCost * len(mark.waitsFor))
			u.await(mark.waitsFor...)
			// That items and required are not known yet is no more than a missing field.
			byName := read.Variable == expr.Items || read.Variable == expr.Required
			u.marked = u.marked || !byName || mark.marked
			u.ordinary = u.ordinary && read.Variable == expr.Items
			u.cause = cmp.Or(u.cause, mark.root())
		case read.Variable == expr.Self:
			u.await(awaited{Name: s.res.Name})
		case read.Variable == expr.Resources:
			u.await(awaited{Name: read.Name})
		case read.Variable == expr.Items && s.loops.items.Field(read.Name).Exists():
			u.await(awaited{Name: read.Name, IsLoop: true})
		default:
			u.ordinary = false
		}
		u.reads = append(u.reads, missingRead{read, s.nodeOf(e.Place), u.at})
	}
	return u, nil
}

// join returns the unknown of what depends on two, either of which may be nil. It changes neither.
func (r *run) join(a, b *unknown) *unknown {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	r.charge(resultCost)
	both := &unknown{at: a.at, ordinary: true}
	r.absorb(both, a)
	r.absorb(both, b)
	return both
}

// absorb adds to an unknown all that another one is missing. What waiting will not fix comes first.
func (r *run) absorb(u, other *unknown) {
	r.charge(segmentCost * (len(other.reads) + len(other.waitsFor)))
	if u.ordinary && !other.ordinary {
		u.reads = slices.Concat(other.reads, u.reads)
	} else {
		u.reads = append(u.reads, other.reads...)
	}
	u.reads = u.reads[:min(len(u.reads), maxReads)]
	u.await(other.waitsFor...)
	u.reason, u.cause = cmp.Or(u.reason, other.reason), cmp.Or(u.cause, other.cause)
	u.ordinary, u.marked = u.ordinary && other.ordinary, u.marked || other.marked
}

// unknownPath returns the unknown of a field path that meets a mark.
func (s scope) unknownPath(path *program.Path, mark *unknown) *unknown {
	u := s.unknownBecause(s.patch.Place, "")
	u.reads, u.cause, u.waitsFor, u.marked = []missingRead{{Missing: expr.Missing{Read: brief(path.Text), Mark: mark}}}, mark.root(), mark.waitsFor, true
	return u
}

// An absence is why a source has no value. Unless it is unknown, that is an answer.
type absence struct {
	kind absenceKind
	// It is the absence of the field or key source, or else of the expression's value.
	source     string
	expression *program.Expression
	unknown    *unknown
}

type absenceKind uint8

const (
	missingField absenceKind = iota
	emptyOptional
	nullValue
	missingDetail
	noResource
)

func (a absence) reason() Reason {
	if a.kind == noResource {
		return Reason{CodeNoResource, a.String()}
	}
	return Reason{CodeNoSource, a.String()}
}

// String describes an absence that is not unknown.
func (a absence) String() string {
	if a.expression != nil {
		a.source = quote(a.expression)
	}
	switch a.kind {
	case emptyOptional:
		return brief(a.source) + " gives no value"
	case nullValue:
		return cmp.Or(brief(a.source), "the value") + " is null, but a value is needed"
	case missingDetail:
		return fmt.Sprintf("the resource's connection details have no key %.253q", a.source)
	case noResource:
		return notYet
	default:
		return brief(a.source) + " is not set"
	}
}
