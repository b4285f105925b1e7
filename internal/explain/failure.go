package explain

import (
	"errors"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/manifest"
	"github.com/function-patchwork/function-patchwork/internal/render"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const withheld = "the reason is withheld, as it could quote secret data"

// Err returns why the reconcile failed, or nil.
func (e *Explanation) Err() error {
	if fatal, ok := errors.AsType[*render.FatalError](e.err); ok {
		s, message := e.steps[len(e.result.Steps)-1], e.secrecy.messages.Replace(fatal.Message)
		at, place := fatal.Position, s.trace().FailedAt
		if place != "" {
			at = e.in.Composition.KeyAt(s.InputPlace(), place)
		}
		if slices.ContainsFunc(e.flows.all, func(f *flow) bool { return f.step == s && e.secrecy.flows[f] && within(place, f.place) }) {
			message = fmt.Sprintf("%s: %s", place, withheld)
		}
		return &render.FatalError{Position: withoutSource(at), Step: fatal.Step, Message: message}
	}
	if placed, ok := errors.AsType[*manifest.Error](e.err); ok {
		return &manifest.Error{Position: withoutSource(placed.Position), Message: e.secrecy.messages.Replace(placed.Message)}
	}
	if e.err != nil {
		return errors.New(e.secrecy.messages.Replace(e.err.Error()))
	}
	return nil
}

// Findings returns the writes that the API server would drop or refuse.
func (e *Explanation) Findings() []render.Finding {
	findings := slices.Clone(e.result.Findings)
	for i := range findings {
		f := &findings[i]
		at := spot{rootXR}
		if f.Resource != "" {
			at = e.flows.resource(f.Resource)
		}
		path, _ := value.ParsePath(f.Field) // With no path the whole object counts.
		if (f.Refused || f.Given) && e.secrecy.covers(at.at(path)) {
			f.Reason = withheld
		}
		scrub := e.secrecy.messages.Replace
		f.Resource, f.Field, f.Reason, f.Origins = scrub(f.Resource), scrub(f.Field), scrub(f.Reason), slices.Clone(f.Origins)
		for j, o := range f.Origins {
			f.Origins[j] = render.Origin{Position: withoutSource(o.Position), What: scrub(o.What)}
		}
	}
	return findings
}

// WithoutSource takes the quoted lines out of an error from reading files, as any of them could be a Secret's.
func WithoutSource(err error) error {
	if errs, ok := errors.AsType[manifest.Errors](err); ok {
		bare := make(manifest.Errors, len(errs))
		for i, e := range errs {
			bare[i] = &manifest.Error{Position: withoutSource(e.Position), Message: e.Message}
		}
		return bare
	}
	if e, ok := errors.AsType[*manifest.Error](err); ok {
		return WithoutSource(manifest.Errors{e})
	}
	return err
}

func withoutSource(p manifest.Position) manifest.Position {
	p.Source = ""
	return p
}
