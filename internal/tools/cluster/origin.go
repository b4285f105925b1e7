package cluster

import (
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A target is the desired XR, or the desired composed resource of a name.
type target struct {
	xr       bool
	resource string
}

// at returns the target's value at a path, or nil.
func (t target) at(state *fnv1.State, path value.Path) *structpb.Value {
	resource := state.GetResources()[t.resource]
	if t.xr {
		resource = state.GetComposite()
	}
	if resource == nil {
		return nil
	}
	v := structpb.NewStructValue(resource.GetResource())
	for _, s := range path {
		if items := v.GetListValue().GetValues(); s.Type == value.SegmentIndex && int(s.Index) < len(items) {
			v = items[s.Index]
			continue
		}
		v = v.GetStructValue().GetFields()[s.Field]
	}
	return v
}

func (t target) writtenBy(p *compose.PatchTrace) bool {
	if t.xr {
		return p.Patch.To == program.XR
	}
	return p.Patch.To == program.Resource && p.Section.Resource == t.resource
}

// An origin is a part of the Composition that a value came from.
type origin struct {
	position diagnostic.Position
	// label says which part it is: "this patch".
	label string
	// patch is nil for a base or a whole step.
	patch *compose.PatchTrace
}

// origins returns what made a target's value at a path, latest first and never
// nothing. An object or a list may have several. For a field that is missing it
// is what should have had it.
func (r *Result) origins(t target, path value.Path) []origin {
	var found []origin
	for _, s := range slices.Backward(r.Steps) {
		if s.Skipped() {
			continue
		}
		own, complete := r.traceOrigins(s, t, path)
		if found = append(found, own...); complete {
			return found
		}
		before, after := t.at(s.Request.GetDesired(), path), t.at(s.Response.GetDesired(), path)
		if len(own) == 0 && !proto.Equal(before, after) {
			return append(found, origin{position: r.Composition.KeyAt(s.Place), label: fmt.Sprintf("step %q", s.Name)})
		}
	}
	switch {
	case len(found) > 0:
		return found
	case len(path) > 0:
		return r.origins(t, path[:len(path)-1])
	}
	return []origin{{position: r.Composition.KeyAt("spec.pipeline"), label: "the pipeline"}}
}

// traceOrigins returns the origins within one step, and whether they account
// for all of the value.
func (r *Result) traceOrigins(s *StepRun, t target, path value.Path) (found []origin, complete bool) {
	if s.Trace == nil {
		return nil, false
	}
	entry := lastEntry(s.Trace, t)
	if entry != nil && entry.Outcome == compose.OutcomeKept {
		return []origin{{position: r.Composition.KeyAt(s.InputPlace(), entry.Place), label: "this entry, which keeps the resource as it is"}}, true
	}
	for _, p := range slices.Backward(slices.Collect(s.Trace.Patches())) {
		if !t.writtenBy(p) || !t.xr && p.Patch.Template != nil { // An entry's template counts as its base.
			continue
		}
		if slices.ContainsFunc(p.Writes, func(w compose.Write) bool { return covers(w, path) }) {
			return append(found, r.patchOrigin(s, p, path)), true
		}
		if slices.ContainsFunc(p.Writes, func(w compose.Write) bool { return w.Path.HasPrefix(path) }) {
			found = append(found, r.patchOrigin(s, p, nil))
		}
	}
	if entry == nil {
		return found, false
	}
	place, rest, label := entry.Entry.BasePlace, path, "this "+entry.Entry.BasePlace.Path()[len(entry.Place.Path())].Field
	if template := entry.Entry.Template; template != nil {
		template, rest = compose.Locate(template, entry.Patches, path)
		place = template.Place
	}
	if _, _, ok := r.Composition.Find(s.InputPlace(), place, program.Place(rest.String())); ok || len(found) == 0 {
		found = append(found, origin{position: r.Composition.InInput(s.Step, place, rest...), label: label})
	}
	return found, true
}

// lastEntry returns the last entry that made the target anew, if any did.
func lastEntry(trace *compose.Trace, t target) *compose.Section {
	for _, e := range slices.Backward(trace.Sections) {
		if !t.xr && e.Resource == t.resource && (e.FromBase || e.Outcome == compose.OutcomeKept) {
			return e
		}
	}
	return nil
}

// covers reports whether a write made all that is at a path. A merge leaves
// what it does not bring, and where it appends is not known, so it is taken to
// have made any item of its lists.
func covers(w compose.Write, path value.Path) bool {
	if !path.HasPrefix(w.Path) {
		return false
	}
	if !w.Merged {
		return true
	}
	rest := path[len(w.Path):]
	if i := slices.IndexFunc(rest, func(s value.Segment) bool { return s.Type == value.SegmentIndex }); i >= 0 {
		v, err := w.Value.Get(rest[:i])
		return err == nil && v.Exists()
	}
	v, err := w.Value.Get(rest)
	return err == nil && v.Exists() && !v.IsContainer()
}

// patchOrigin returns a patch, or the part of its template that gave a path.
func (r *Result) patchOrigin(s *StepRun, p *compose.PatchTrace, path value.Path) origin {
	o := origin{position: r.Composition.KeyAt(s.InputPlace(), p.Patch.Place), label: "this patch", patch: p}
	if p.Patch.Template != nil {
		part, rest := compose.Locate(p.Patch.Template, p.Strings, path[min(len(path), len(p.Patch.Target.Segments)):])
		o.position, o.label = r.Composition.InInput(s.Step, part.Place, rest...), "this template"
	}
	if p.Via != "" {
		o.label += fmt.Sprintf(", used on line %d", r.Composition.KeyAt(s.InputPlace(), p.Via).Line)
	}
	return o
}

// skippedPatch returns the last patch that would have written a path, had it not been skipped.
func (r *Result) skippedPatch(t target, path value.Path) (origin, bool) {
	for _, s := range slices.Backward(r.Steps) {
		for _, p := range slices.Backward(slices.Collect(s.Trace.Patches())) {
			if t.writtenBy(p) && p.WasSkipped() && p.Patch.Target.Err == nil && p.Patch.Target.Segments.HasPrefix(path) {
				return r.patchOrigin(s, p, nil), true
			}
		}
	}
	return origin{}, false
}

// Origin returns the line of the Composition that gives a composed resource its value at a path, or should have.
func (r *Result) Origin(resource string, path value.Path) diagnostic.Position {
	t := target{resource: resource}
	if o, ok := r.skippedPatch(t, path); ok && t.at(r.desired(), path) == nil {
		return o.position
	}
	return r.origins(t, path)[0].position
}
