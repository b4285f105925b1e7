package explain

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A focus is the part of an explanation that was asked for.
type focus struct {
	resource string
	// field is empty for all fields.
	field value.Path
	// patches has those that were asked for, and those that wrote what they read.
	patches map[*patch]bool
}

// Narrow keeps only what affects a resource, a field, or that field of that resource. Either may be empty. The name
// of a forEach entry stands for all its items.
func (e *Explanation) Narrow(resource, field string) error {
	if resource == "" && field == "" {
		return nil
	}
	path, err := value.ParsePath(field)
	if err != nil {
		return fmt.Errorf("cannot parse the field path %q: %w", field, err)
	}
	e.focus = &focus{resource: resource, field: path, patches: map[*patch]bool{}}
	for _, p := range e.patches {
		if e.wants(p.Section.Resource) && (len(path) == 0 || p.affects(path)) {
			e.focus.patches[p] = true
		}
	}
	e.addUpstream()
	e.addDefinitions()
	if e.failed() {
		return nil // What was asked for may lie past the failure.
	}
	if names := e.resourceNames(); resource != "" && !slices.Contains(names, resource) {
		return e.notFound(fmt.Sprintf("no resource is named %q", resource), resource, names)
	}
	showsAny := false
	for step := range e.result.Steps {
		showsAny = showsAny || e.showsPartOf(step)
	}
	if len(path) > 0 && !showsAny && len(e.finalValues()) == 0 && len(e.unusedWriters()) == 0 {
		return e.notFound("nothing sets "+field, field, e.targets())
	}
	return nil
}

func (e *Explanation) notFound(message, word string, choices []string) error {
	return errors.New(e.secrets.Text(message + "; " + spelling.Suggest(word, choices)))
}

func (e *Explanation) resourceNames() []string {
	names := e.flows.Names()
	for _, c := range e.result.Composed {
		names = append(names, c.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (e *Explanation) targets() []string {
	targets := map[string]bool{}
	for _, p := range e.patches {
		if target := p.Patch.Target; e.wants(p.Section.Resource) && target != nil && target.Text != "" && (p.Patch.Template == nil || p.Patch.To != program.Nowhere) {
			targets[target.Text] = true
		}
	}
	return slices.Sorted(maps.Keys(targets))
}

// wants reports whether a resource was asked for. The empty name stands for the XR and the environment.
func (e *Explanation) wants(name string) bool {
	return e.focus == nil || e.focus.resource == "" || e.focus.resource == name || e.focus.resource == e.flows.Group(name)
}

// affects reports whether a patch wrote a field, a part of it or over it, or would have.
func (p *patch) affects(field value.Path) bool {
	if len(p.Writes) == 0 {
		return targetsField(p.Patch, field)
	}
	return slices.ContainsFunc(p.Writes, func(w compose.Write) bool {
		if !w.Path.Overlaps(field) {
			return false
		}
		part, _ := w.Value.Get(field[min(len(w.Path), len(field)):]) // What cannot be reached was not brought.
		return !w.Merged || part.Exists() || slices.ContainsFunc(field, func(s value.Segment) bool { return s.Type != value.SegmentField })
	})
}

func targetsField(p *program.Patch, field value.Path) bool {
	return p.Target != nil && len(p.Target.Segments) > 0 && p.Target.Segments.Overlaps(field)
}

var (
	contextRoot = flow.At(program.Context, nil)
	statusRoot  = flow.At(program.XR, value.Fields("status"))
)

// addUpstream adds the patches that wrote what those in focus read: earlier ones to the context, and any to the XR's
// status, which reaches its readers in the next reconcile.
func (e *Explanation) addUpstream() {
	var status value.Tree[bool]
	for again := true; again; {
		again = false
		var context value.Tree[bool]
		for _, p := range slices.Backward(e.patches) {
			if p.flow == nil {
				continue
			}
			if to := p.flow.To; to != nil && (context.Overlaps(to) || status.Overlaps(to)) {
				e.focus.patches[p] = true
			}
			for _, from := range e.flows.Origins(p.flow) {
				switch {
				case !e.focus.patches[p]:
				case from.HasPrefix(contextRoot):
					context.Put(from.Address, true)
				case from.HasPrefix(statusRoot) && !status.Overlaps(from.Address):
					status.Put(from.Address, true)
					again = true
				}
			}
		}
	}
}

// addDefinitions adds the vars and the parts of matrices that the patches in focus read, directly or through others.
func (e *Explanation) addDefinitions() {
	type use struct {
		*flow.Flow
		// resource is empty for what all the items share.
		resource string
	}
	used := map[use]bool{}
	var follow func(reader *flow.Flow, resource string)
	follow = func(reader *flow.Flow, resource string) {
		for _, from := range reader.From {
			for _, f := range e.flows.Definitions(from) {
				u := use{Flow: f}
				if f.Role == program.RoleVariable && f.Entry != nil {
					u.resource = resource
				}
				if !used[u] {
					used[u] = true
					follow(f, resource)
				}
			}
		}
	}
	for p := range e.focus.patches {
		if p.flow != nil {
			follow(p.flow, p.Section.Resource)
		}
	}
	for _, p := range e.patches {
		if used[use{Flow: p.flow}] || used[use{p.flow, p.Section.Resource}] {
			e.focus.patches[p] = true
		}
	}
}

func isMatrix(s *compose.Section) bool { return s.Entry != nil && s.Place != s.Entry.Place }

// shown returns a section's patches that are in focus, and whether the section itself is.
func (e *Explanation) shown(section *compose.Section) (patches []*patch, _ bool) {
	for _, trace := range section.Patches {
		if p := e.byTrace[trace]; e.focus == nil || e.focus.patches[p] {
			patches = append(patches, p)
		}
	}
	switch {
	case e.focus == nil || len(patches) > 0 || len(e.constantsOf(section)) > 0:
		return patches, true
	case e.focus.resource == "" || !e.wants(section.Resource):
		return nil, false
	}
	// What became of a resource may be why it lacks the field.
	return nil, len(e.focus.field) == 0 || section.Outcome != compose.OutcomeComposed && !isMatrix(section)
}

func (e *Explanation) showsPartOf(step int) bool {
	return slices.ContainsFunc(e.sections(step), func(section *compose.Section) bool {
		_, shown := e.shown(section)
		return shown
	})
}

// A constant is a part of a base or a template that has no expression. It is at a path below a place.
type constant struct {
	place program.Place
	below value.Path
	value value.Value
}

// constantsOf returns what a section's base or template has as it is for the field in focus.
func (e *Explanation) constantsOf(section *compose.Section) []constant {
	if e.focus == nil || len(e.focus.field) == 0 || !section.FromBase || !e.wants(section.Resource) {
		return nil
	}
	t := cmp.Or(section.Entry.Template, &program.Template{Place: section.Entry.BasePlace, Constant: section.Entry.Base})
	return constantsIn(compose.Locate(t, section.Patches, e.focus.field))
}

// constantsIn returns the constant at a path in a template, or with no path all that it has.
func constantsIn(t *program.Template, path value.Path) (all []constant) {
	if v, _ := t.Constant.Get(path); v.Exists() { // What cannot be reached is not there.
		return []constant{{t.Place, path, v}}
	}
	for i := 0; len(path) == 0 && i < len(t.Members); i++ {
		all = append(all, constantsIn(t.Members[i].Value, nil)...)
	}
	return all
}

func (f *focus) get(doc value.Value) value.Value {
	if len(f.field) == 0 {
		return value.Value{}
	}
	v, _ := doc.Get(f.field) // What cannot be reached is not there.
	return v
}

// A finalValue is the value that the field in focus has in one document when the reconcile is over.
type finalValue struct {
	document string
	field    redact.Field
	value    value.Value
}

func (e *Explanation) finalValues() (finals []finalValue) {
	if e.focus == nil || e.failed() {
		return nil
	}
	add := func(document string, at redact.Field, doc any) {
		whole, _ := value.FromInterface(doc) // It is decoded JSON.
		if v := e.focus.get(whole); v.Exists() {
			finals = append(finals, finalValue{document, at, v})
		}
	}
	written := map[program.Location]bool{}
	for p := range e.focus.patches {
		written[p.Patch.To] = written[p.Patch.To] || e.wants(p.Section.Resource)
	}
	for _, doc := range []struct {
		in    program.Location
		value any
	}{{program.XR, e.result.XR.Object}, {program.Environment, e.result.Context[program.EnvironmentKey]}, {program.Context, e.result.Context}} {
		if e.wants("") || written[doc.in] {
			add("the "+doc.in.String(), redact.Field{In: doc.in, Path: e.focus.field}, doc.value)
		}
	}
	for _, c := range e.result.Composed {
		if e.wants(c.Name) {
			add(c.Name, redact.Field{In: program.Resources, Resource: c.Name, Path: e.focus.field}, c.Resource.Object)
		}
	}
	return finals
}
