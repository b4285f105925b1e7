// Package redact keeps secret data out of what commands print. Secrets does so for a reconcile, and Sources for the
// lines that diagnostics quote.
package redact

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// Masked stands in for what is not shown.
const Masked = "<secret>"

// Secrets masks the secret data of one reconcile.
type Secrets struct {
	result *cluster.Result
	// indexes has one for the outermost reconcile, and one for each nested one.
	indexes func() []*index
	// numbers has the number that Value has given to each secret.
	numbers map[string]int
}

// New returns the secrets of a reconcile, which may have failed. They are found at their first use.
func New(result *cluster.Result) *Secrets { return Suspects{}.With(result) }

// With is New, with the suspects among the secret data.
func (s Suspects) With(result *cluster.Result) *Secrets {
	return &Secrets{result, sync.OnceValue(func() []*index { return newIndexes(result, s.literals) }), map[string]int{}}
}

// Text masks the secret data in a message, whole or cut short, and all that patches have made of it. Where it has the
// reason for a failure or a rejection that involves secret data, that reason is withheld.
func (s *Secrets) Text(message string) string {
	for _, x := range s.indexes() {
		message = x.reasons.Replace(message)
	}
	return s.index().derived.maskCut(message)
}

// Literal masks only the secret data itself, in a text such as an expression.
func (s *Secrets) Literal(text string) string { return s.index().data.Replace(text) }

// Diagnostics returns copies with Text applied, and without source lines that have secret data.
func (s *Secrets) Diagnostics(list ...*diagnostic.Diagnostic) (masked diagnostic.List) {
	for _, original := range list {
		d := *original
		d.Message, d.Label, d.Notes = s.Text(d.Message), s.Text(d.Label), nil
		for _, note := range original.Notes {
			d.Notes = append(d.Notes, s.Text(note))
		}
		if s.Text(d.Position.Source) != d.Position.Source {
			d.Position.Source = ""
		}
		masked = append(masked, &d)
	}
	return masked
}

// Error is Diagnostics for an error, which may be nil.
func (s *Secrets) Error(err error) error {
	if err == nil {
		return nil
	}
	return s.Diagnostics(diagnostic.Of(err)...)
}

// A Field is a path in a location. Resource is the composed resource's name, if the location is program.Resources.
type Field struct {
	In       program.Location
	Resource string
	Path     value.Path
}

// Child returns the field at a path below this one.
func (f Field) Child(path ...value.Segment) Field {
	f.Path = slices.Concat(f.Path, path)
	return f
}

// Value returns a copy of the JSON value of a field, with each secret replaced by a text such as "<secret 1>". Equal
// secrets get equal numbers, so a diff of two masked values still shows where they differ.
func (s *Secrets) Value(at Field, v any) any { return s.value(at, v, false) }

func (s *Secrets) value(at Field, v any, secret bool) any {
	switch v := v.(type) {
	case map[string]any:
		masked := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			isData := v["kind"] == secretKind && slices.Contains(dataKeys, key)
			masked[s.Text(key)] = s.value(at.Child(value.Segment{Field: key}), v[key], secret || isData)
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i := range v {
			masked[i] = s.value(at.Child(value.Segment{Type: value.SegmentIndex}), v[i], secret)
		}
		return masked
	}
	if text := fmt.Sprint(v); v == nil || !secret && s.Text(text) == text && !s.Covers(at) {
		return v
	}
	id := fmt.Sprintf("%#v", v)
	if s.numbers[id] == 0 {
		s.numbers[id] = len(s.numbers) + 1
	}
	return fmt.Sprintf("<secret %d>", s.numbers[id])
}

// Holds reports whether a value has secret data in it, as a key too.
func (s *Secrets) Holds(v value.Value) bool { return s.index().holds(v) }

// HoldsDerived reports whether a JSON value has secret data in it, or anything that patches have made of that.
func (s *Secrets) HoldsDerived(v any) bool {
	return s.index().derived.matches(fmt.Sprint(v))
}

// Covers reports whether a field is secret, lies within one that is, or holds one that is.
func (s *Secrets) Covers(f Field) bool {
	owner, name := s.result.Owner(f.Resource)
	return s.For(owner).index().covers(Field{f.In, name, f.Path})
}

// CoversTarget is Covers for what a flow writes.
func (s *Secrets) CoversTarget(f *flow.Flow) bool {
	return s.index().all || f.To != nil && s.index().flows.Covers(f.To)
}

// Hides reports whether a patch's values are secret. One that was skipped may have written its target's live value.
func (s *Secrets) Hides(f *flow.Flow, p *compose.PatchTrace) bool {
	return s.index().all || s.index().flows.Carries(f) || p.WasSkipped() && s.CoversTarget(f)
}
