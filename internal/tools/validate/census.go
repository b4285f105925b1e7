package validate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A candidate is what an XR chooses a Composition by.
type candidate struct {
	name      string
	composite kschema.GroupKind
	// labels are sorted, as key=value with commas between, which takes a tenth of the memory of a map.
	labels string
}

// A pending finding is reported if it holds, which may finish its wording. holds must not keep a document in memory.
type pending struct {
	finding *diagnostic.Diagnostic
	holds   func(*census) bool
}

// later is add for a pending finding.
func (c *checker) later(at diagnostic.Position, f *diagnostic.Diagnostic, holds func(*census) bool) {
	f.Position, c.pending = at, append(c.pending, pending{f, holds})
}

// A census has the Compositions of all files. A cluster may have more, so that it lacks one proves nothing.
type census struct {
	named  map[string][]*candidate
	ofKind map[kschema.GroupKind][]*candidate
}

// settle turns the pending findings that hold into findings.
func (r *result) settle() {
	all := &census{map[string][]*candidate{}, map[kschema.GroupKind][]*candidate{}}
	for i := range r.compositions {
		c := &r.compositions[i]
		all.named[c.name], all.ofKind[c.composite] = append(all.named[c.name], c), append(all.ofKind[c.composite], c)
	}
	for _, p := range r.pending {
		if p.holds(all) {
			r.Findings = append(r.Findings, p.finding)
		}
	}
}

// uncomposedNear returns the kind of an XRD that has no Composition and is near another kind, or the zero one.
func (all *census) uncomposedNear(defs *definitions, own kschema.GroupKind) kschema.GroupKind {
	for _, gk := range slices.Concat(defs.kinds.inGroup[own.Group], defs.kinds.named[own.Kind]) {
		if d := defs.ByKind[gk][0]; d.IsXRD && len(all.ofKind[d.Defines]) == 0 && isNear(own.Kind, gk.Kind) && (own.Group == gk.Group || isNear(own.Group, gk.Group)) {
			return d.Defines
		}
	}
	return kschema.GroupKind{}
}

// faultsReference words f, and reports true, if a name is that of a Composition for another kind, or a slip away from
// one for this kind.
func (all *census) faultsReference(f *diagnostic.Diagnostic, kind kschema.GroupKind, name string) bool {
	named := all.named[name]
	if slices.ContainsFunc(named, func(c *candidate) bool { return c.composite == kind }) {
		return false
	}
	for _, c := range all.ofKind[kind] {
		if isSlip(name, c.name) {
			f.Message, f.Label = fmt.Sprintf("none of the Compositions is named %.253q", name), didYouMean(c.name)
			break
		}
	}
	if len(named) > 0 && !named[0].composite.Empty() {
		f.Message = fmt.Sprintf("the Composition %.253q is for %.253s, so Crossplane rejects it for %s", name, named[0].composite, kind)
		f.Severity = diagnostic.Error
	}
	return f.Message != ""
}

// faultsSelector is faultsReference for labels that no Composition for the kind has, and that one has but for a slip.
func (all *census) faultsSelector(f *diagnostic.Diagnostic, kind kschema.GroupKind, selector labels.Set) bool {
	want := strings.Split(selector.String(), ",")
	for _, c := range all.ofKind[kind] {
		has := strings.Split(c.labels, ",")
		missing := slices.DeleteFunc(slices.Clone(want), func(label string) bool { return slices.Contains(has, label) })
		if len(missing) == 0 {
			return false
		}
		if i := slices.IndexFunc(has, func(label string) bool { return isSlip(missing[0], label) }); i >= 0 && len(missing) == 1 {
			f.Message = fmt.Sprintf("none of the Compositions for %s has the labels %.300s", kind.Kind, selector)
			f.Label = didYouMean(strings.Replace(has[i], "=", ": ", 1))
		}
	}
	return f.Message != ""
}
