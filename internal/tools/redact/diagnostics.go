package redact

import (
	"errors"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const withheld = "the reason is withheld, as it could quote secret data"

// Error returns the reconcile's error with no secret in it.
func (s *Secrets) Error(err error) error {
	if fatal, ok := errors.AsType[*cluster.FatalError](err); ok {
		message, last := s.Text(fatal.Message), len(s.result.Steps)-1
		// The function knows only of the secrets that it has seen in its own step.
		if trace := s.result.Steps[last].Trace; trace != nil && trace.Failure != nil && slices.ContainsFunc(s.result.Flows().Flows, func(f *flow.Flow) bool {
			return f.Step == last && s.flows.IsTainted(f) && trace.Failure.Place.Within(f.Place)
		}) {
			message = string(trace.Failure.Place) + ": " + withheld
		}
		return &cluster.FatalError{Position: withoutSource(fatal.Position), Step: fatal.Step, Message: message}
	}
	if err == nil {
		return nil
	}
	list := WithoutSource(err)
	for _, d := range list {
		d.Message = s.Text(d.Message)
	}
	return list
}

// Findings returns the writes that the API server would drop or refuse, with no secret in them.
func (s *Secrets) Findings() []cluster.Finding {
	findings := slices.Clone(s.result.Findings)
	for i := range findings {
		f := &findings[i]
		path, _ := value.ParsePath(f.Field) // With no path the whole object counts.
		at := flow.At(program.XR, path)
		if f.Resource != "" {
			at = s.result.Flows().Resource(f.Resource, path)
		}
		if (f.Refused || f.Given) && s.Covers(at) {
			f.Reason = withheld
		}
		f.Resource, f.Field, f.Reason, f.Origins = s.Text(f.Resource), s.Text(f.Field), s.Text(f.Reason), slices.Clone(f.Origins)
		for j, o := range f.Origins {
			f.Origins[j] = cluster.Origin{Position: withoutSource(o.Position), What: s.Text(o.What)}
		}
	}
	return findings
}

// WithoutSource takes the quoted lines out of an error from reading files, as any of them could be a Secret's.
func WithoutSource(err error) (list diagnostic.List) {
	for _, d := range diagnostic.Of(err) {
		bare := *d
		bare.Position = withoutSource(d.Position)
		list = append(list, &bare)
	}
	return list
}

func withoutSource(p diagnostic.Position) diagnostic.Position {
	p.Source = ""
	return p
}
