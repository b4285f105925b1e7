package validate

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A candidate is what an XR chooses a Composition by.
type candidate struct {
	name      string
	composite kschema.GroupKind
	// labels are sorted, as key=value with commas between, which takes a tenth of the memory of a map.
	labels string
}

// A pending finding is reported if isReal returns true, and that may set its message. isReal must not keep a document in memory.
type pending struct {
	finding *diagnostic.Diagnostic
	isReal  func(*compositionIndex) bool
}

// later is add for a pending finding.
func (c *checker) later(at diagnostic.Position, f *diagnostic.Diagnostic, isReal func(*compositionIndex) bool) {
	f.Position, c.pending = at, append(c.pending, pending{f, isReal})
}

// A compositionIndex has the Compositions of all files. A cluster may have more, so a missing one proves nothing.
type compositionIndex struct {
	named  map[string][]*candidate
	ofKind map[kschema.GroupKind][]*candidate
}

// resolvePending turns the pending findings that are real into findings.
func (r *result) resolvePending() {
	all := &compositionIndex{map[string][]*candidate{}, map[kschema.GroupKind][]*candidate{}}
	for i := range r.compositions {
		c := &r.compositions[i]
		all.named[c.name], all.ofKind[c.composite] = append(all.named[c.name], c), append(all.ofKind[c.composite], c)
	}
	for _, p := range r.pending {
		if p.isReal(all) {
			r.Findings = append(r.Findings, p.finding)
		}
	}
}

// similarWithoutComposition returns the kind of an XRD that has no Composition and is similar to another kind, or the zero one.
func (all *compositionIndex) similarWithoutComposition(defs *definitions, own kschema.GroupKind) kschema.GroupKind {
	for _, gk := range slices.Concat(defs.kinds.inGroup[own.Group], defs.kinds.named[own.Kind]) {
		if d := defs.ByKind[gk][0]; d.IsXRD && len(all.ofKind[d.Defines]) == 0 && isSimilar(own.Kind, gk.Kind) && (own.Group == gk.Group || isSimilar(own.Group, gk.Group)) {
			return d.Defines
		}
	}
	return kschema.GroupKind{}
}

// describeBadReference sets f's message and reports true if a name is that of a Composition for another kind, or a
// likely typo of one for this kind.
func (all *compositionIndex) describeBadReference(f *diagnostic.Diagnostic, kind kschema.GroupKind, name string) bool {
	named := all.named[name]
	if slices.ContainsFunc(named, func(c *candidate) bool { return c.composite == kind }) {
		return false
	}
	for _, c := range all.ofKind[kind] {
		if isTypo(name, c.name) {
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

// describeBadSelector is describeBadReference for labels that no Composition for the kind has, and that are a likely typo of one's.
func (all *compositionIndex) describeBadSelector(f *diagnostic.Diagnostic, kind kschema.GroupKind, selector labels.Set) bool {
	want := strings.Split(selector.String(), ",")
	for _, c := range all.ofKind[kind] {
		has := strings.Split(c.labels, ",")
		missing := slices.DeleteFunc(slices.Clone(want), func(label string) bool { return slices.Contains(has, label) })
		if len(missing) == 0 {
			return false
		}
		if i := slices.IndexFunc(has, func(label string) bool { return isTypo(missing[0], label) }); i >= 0 && len(missing) == 1 {
			f.Message = fmt.Sprintf("none of the Compositions for %s has the labels %.300s", kind.Kind, selector)
			f.Label = didYouMean(strings.Replace(has[i], "=", ": ", 1))
		}
	}
	return f.Message != ""
}

// checkChoice checks an XR's compositionRef, or else its compositionSelector.
func (c *checker) checkChoice(d *manifest.Document, xrd *manifest.Definition) {
	keys, kind, f := []string{"spec", "crossplane"}, xrd.Defines, finding(UnknownName, "", "")
	if xrd.Scope == manifest.ScopeLegacyCluster {
		keys = keys[:1]
	}
	place := program.Place(strings.Join(keys, "."))
	if name := d.Text(append(keys, "compositionRef", "name")...); name != "" {
		c.later(d.At(place, "compositionRef.name"), f, func(all *compositionIndex) bool { return all.describeBadReference(f, kind, name) })
	} else if selector, _, _ := unstructured.NestedStringMap(d.Object(), append(keys, "compositionSelector", "matchLabels")...); len(selector) > 0 {
		c.later(d.KeyAt(place, "compositionSelector"), f, func(all *compositionIndex) bool { return all.describeBadSelector(f, kind, selector) })
	}
}
