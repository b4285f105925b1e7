package validate

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A selector is one of a managed resource, with matchControllerRef: it picks among the resources of the same XR.
type selector struct {
	entry *program.Entry
	// kind is that of what it picks, if that is known.
	kind string
	// labels are those that it is known to ask for.
	labels []value.Member
}

// checkSelectors warns of the selectors in an entry's base or template that no resource of the pipeline can match.
func (s *step) checkSelectors(e *program.Entry) {
	if s.resources.firstUnknown != nil || s.resources.isPatchedAfter(s, e) {
		return
	}
	mayHaveOne := func(v value.Value) bool { return v.MayContain("matchControllerRef") && !v.Field("metadata").Exists() }
	for path, leaf := range leaves(s.entries[e.Index].base.Field("spec"), mayHaveOne) {
		if n := len(path); n >= 2 && path[n-1].Field == "matchControllerRef" && leaf.Bool() && strings.HasSuffix(path[n-2].Field, "Selector") {
			s.checkSelector(e, slices.Concat(value.Fields("spec"), path[:n-1]))
		}
	}
}

func (s *step) checkSelector(e *program.Entry, path value.Path) {
	state := &s.entries[e.Index]
	if state.writers.Overlaps(child(path, "matchControllerRef")) || s.maySet(e, child(path, "policy")) || s.isResolved(e, path) {
		return
	}
	sel := selector{entry: e}
	if field, _ := follow(state.self.root, path); field != nil {
		sel.kind = field.selects
	}
	if kind := child(path[:len(path)-1], "kind"); path[len(path)-1].Field == "resourceSelector" && !state.writers.Overlaps(kind) { // That of a Usage.
		named, _ := state.base.Get(kind)
		sel.kind = named.Str()
	}
	var asked []string
	labels, _ := state.base.Get(child(path, "matchLabels"))
	for _, m := range labels.Members() {
		// Crossplane and originLabels add labels of their own.
		if m.Value.Kind() == value.String && !strings.Contains(m.Key, "crossplane.io/") && !state.writers.Overlaps(child(path, "matchLabels", m.Key)) {
			sel.labels, asked = append(sel.labels, m), append(asked, m.Key+"="+m.Value.Str())
		}
	}
	if slices.ContainsFunc(s.steps, func(in *step) bool {
		return in.program != nil && (!s.spend(len(in.entries)*valueCost) || sel.mayPickFrom(in))
	}) {
		return
	}
	message := "the Composition has no other resource"
	if sel.kind != "" {
		message = "the Composition has no other " + sel.kind
	}
	place, suggestion := below(e.BasePlace, path).Field("matchControllerRef"), "compose one, or remove matchControllerRef to select from all existing resources"
	if len(asked) > 0 {
		message += " with the labels " + spelling.List(asked)
		place, suggestion = below(e.BasePlace, path).Field("matchLabels"), "add the labels to the intended resource, or remove matchControllerRef to select from all existing resources"
	}
	s.report(s.keyAt(place), UnmatchedSelector, message+", so this selector never matches", suggestion)
}

// isResolved reports whether the entry may set the field that a selector is for, or its reference, so that it goes unused.
func (s *step) isResolved(e *program.Entry, path value.Path) bool {
	parent, stem := path[:len(path)-1], strings.TrimSuffix(path[len(path)-1].Field, "Selector")
	return slices.ContainsFunc([]string{stem, strings.TrimSuffix(stem, "s")}, func(stem string) bool {
		return slices.ContainsFunc([]string{"", "s", "Ref", "Refs", "Id", "Ids", "Arn", "Arns"}, func(end string) bool { return s.maySet(e, child(parent, stem+end)) })
	})
}

// mayPickFrom reports whether a step may compose what the selector asks for, or give its labels to some resource.
func (sel selector) mayPickFrom(in *step) bool {
	for i := range in.program.Entries {
		e := &in.program.Entries[i]
		hasLabel := func(label value.Member) bool {
			path := value.Fields("metadata", "labels", label.Key)
			v, _ := in.entries[i].base.Get(path)
			return in.entries[i].writers.Overlaps(path) || v.Exists() && v.Text() == label.Value.Str()
		}
		switch kind := kinds.Of(in.entries[i].base).Kind; {
		case !e.Base.Exists():
			if slices.ContainsFunc(sel.labels, hasLabel) {
				return true
			}
		case e == sel.entry && e.ForEach == nil && sel.kind != kind:
		case sel.kind != "" && kind != "" && kind != sel.kind && !in.changesType(e.Patches):
		case !slices.ContainsFunc(sel.labels, func(label value.Member) bool { return !hasLabel(label) }):
			return true
		}
	}
	return false
}
