package explain

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/spelling"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A focus is the part of an explanation that was asked for.
type focus struct {
	resource string
	// field is empty for all fields.
	field value.Path
	// runs has those that were asked for, and those that wrote what they read.
	runs map[*run]bool
}

// Narrow keeps only what bears on a resource, a field, or that field of that resource. Either may be empty. The name
// of a forEach entry stands for all its items.
func (e *Explanation) Narrow(resource, field string) error {
	if resource == "" && field == "" {
		return nil
	}
	path, err := value.ParsePath(field)
	if err != nil {
		return fmt.Errorf("cannot parse the field path %q: %w", field, err)
	}
	e.focus = &focus{resource: resource, field: path, runs: map[*run]bool{}}
	for _, r := range e.runs {
		if e.wants(r.Resource) && (len(path) == 0 || r.bearsOn(path)) {
			e.focus.runs[r] = true
		}
	}
	e.addUpstream()
	if e.result.XR == nil {
		return nil // The reconcile failed, and what was asked for may lie past that.
	}
	if names := e.resourceNames(); resource != "" && !slices.Contains(names, resource) {
		return e.unknown(fmt.Sprintf("no resource is named %q", resource), resource, names)
	}
	if len(path) > 0 && len(e.focus.runs) == 0 && len(e.finals()) == 0 && len(e.idlers()) == 0 && !slices.ContainsFunc(e.steps, e.showsPartOf) {
		return e.unknown("nothing sets "+field, field, e.targets())
	}
	return nil
}

func (e *Explanation) unknown(message, word string, choices []string) error {
	return errors.New(e.secrecy.messages.Replace(message + "; " + spelling.Suggest(word, choices)))
}

func (e *Explanation) resourceNames() []string {
	names := maps.Clone(e.flows.loops)
	for name := range e.flows.nodes {
		names[name] = true
	}
	for _, c := range e.result.Composed {
		names[c.Name] = true
	}
	return slices.Sorted(maps.Keys(names))
}

func (e *Explanation) targets() []string {
	targets := map[string]bool{}
	for _, r := range e.runs {
		if e.wants(r.Resource) && r.ToFieldPath != "" {
			targets[r.ToFieldPath] = true
		}
	}
	return slices.Sorted(maps.Keys(targets))
}

// wants reports whether a resource was asked for. The empty name stands for the XR and the environment.
func (e *Explanation) wants(name string) bool {
	return e.focus == nil || e.focus.resource == "" || e.focus.resource == name || e.focus.resource == e.flows.node(name)
}

// bearsOn reports whether a run wrote a field, a part of it or over it, or would have.
func (r *run) bearsOn(field value.Path) bool {
	if len(r.Writes) == 0 {
		target, _ := value.ParsePath(r.ToFieldPath) // A malformed one is empty.
		return len(target) > 0 && target.Overlaps(field)
	}
	return slices.ContainsFunc(r.Writes, func(w compose.Write) bool {
		if !w.Path.Overlaps(field) {
			return false
		}
		part, _ := w.Value.Get(field[min(len(w.Path), len(field)):]) // What cannot be reached was not brought.
		return !r.Merged || part.Exists() || !field.IsPlain() || slices.ContainsFunc(field, isIndex)
	})
}

func isIndex(s value.Segment) bool { return s.Type == value.SegmentIndex }

// addUpstream adds the runs that wrote what those in focus read: earlier ones to the context, and any to the XR's
// status, which reaches its readers in the next reconcile.
func (e *Explanation) addUpstream() {
	var status spotSet
	for before := -1; before < len(e.focus.runs); {
		before = len(e.focus.runs)
		var context spotSet
		for _, r := range slices.Backward(e.runs) {
			if to := r.flow.to; to != nil && (context.meets(to) || status.meets(to)) {
				e.focus.runs[r] = true
			}
			for _, read := range r.flow.reads {
				switch {
				case !e.focus.runs[r]:
				case read.spot.under(rootContext):
					context.add(read.spot)
				case read.spot.under(rootXR, "status") && !status.meets(read.spot):
					status.add(read.spot)
					before = -1
				}
			}
		}
	}
}

// shown returns a section's runs that are in focus, and whether the section itself is.
func (e *Explanation) shown(s *step, sec *section) ([]*run, bool) {
	if e.focus == nil {
		return sec.runs, true
	}
	runs := slices.DeleteFunc(slices.Clone(sec.runs), func(r *run) bool { return !e.focus.runs[r] })
	switch {
	case len(runs) > 0 || e.baseValue(s, sec).Exists():
		return runs, true
	case e.focus.resource == "" || !e.wants(sec.name):
		return nil, false
	}
	// What became of a resource may be why it lacks the field.
	return nil, len(e.focus.field) == 0 || sec.outcome == nil || sec.outcome.Outcome != compose.OutcomeComposed
}

func (e *Explanation) showsPartOf(s *step) bool {
	return slices.ContainsFunc(s.sections, func(sec *section) bool {
		_, shown := e.shown(s, sec)
		return shown
	})
}

// baseValue returns what a section's base has for the field in focus.
func (e *Explanation) baseValue(s *step, sec *section) value.Value {
	if e.focus == nil || sec.outcome == nil || !sec.outcome.FromBase || !e.wants(sec.name) {
		return value.Value{}
	}
	return e.focus.get(s.entries[sec.place].Base)
}

func (f *focus) get(doc value.Value) value.Value {
	if len(f.field) == 0 {
		return value.Value{}
	}
	v, _ := doc.Get(f.field) // What cannot be reached is not there.
	return v
}

// A final is the value that the field in focus has in one document when the reconcile is over.
type final struct {
	document string
	spot     spot
	value    value.Value
}

func (e *Explanation) finals() []final {
	if e.focus == nil || e.err != nil {
		return nil
	}
	var finals []final
	add := func(document string, at spot, doc value.Value) {
		if v := e.focus.get(doc); v.Exists() {
			finals = append(finals, final{document, at.at(e.focus.field), v})
		}
	}
	written := map[plan.Location]bool{}
	for r := range e.focus.runs {
		written[r.To] = written[r.To] || e.wants(r.Resource)
	}
	context := valueOf(e.result.Context)
	if e.wants("") || written[plan.XR] {
		add("the XR", spot{rootXR}, valueOf(e.result.XR.Object))
	}
	if e.wants("") || written[plan.Environment] {
		add("the environment", environmentSpot, context.Field(plan.EnvironmentKey))
	}
	if e.wants("") || written[plan.Context] {
		add("the context", spot{rootContext}, context)
	}
	for _, c := range e.result.Composed {
		if e.wants(c.Name) {
			add(c.Name, e.flows.resource(c.Name), valueOf(c.Resource.Object))
		}
	}
	return finals
}
