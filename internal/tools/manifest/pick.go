package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

var (
	// ErrNoComposition says that no candidate is for an XR's kind.
	ErrNoComposition = errors.New("no Composition is for")
	// ErrNoDefault says that an XR leaves the choice to its XRD, whose default is not among the candidates.
	ErrNoDefault = errors.New("the XRD's defaultCompositionRef")
)

// PickComposition returns the Composition that Crossplane would run for an XR or a claim: the one that its XRD enforces,
// that it refers to, that its selector matches, that its XRD has as the default, or the only one for its type. Where
// Crossplane would pick at random, it is an error. The error has no position, and lists the candidates.
func PickComposition(xr *unstructured.Unstructured, definitions *Definitions, candidates []*Composition) (*Composition, error) {
	gvk := xr.GroupVersionKind()
	xrd := definitions.Definition(gvk.GroupKind())
	if xrd != nil {
		gvk = xrd.Defines.WithVersion(cmp.Or(xrd.ReferenceableVersion(), gvk.Version))
	}
	ofKind := filter(candidates, func(c *Composition) bool { return c.CompositeType.GroupKind() == gvk.GroupKind() })
	if len(ofKind) == 0 {
		return nil, fmt.Errorf("%w %s%s", ErrNoComposition, describeType(gvk), listCandidates(candidates, func(c *Composition) string {
			return "for " + describeType(c.CompositeType)
		}))
	}
	ofType := filter(ofKind, func(c *Composition) bool { return c.CompositeType == gvk })
	if len(ofType) == 0 {
		why := "without the XRD, a Composition must be for the XR's own apiVersion"
		if xrd != nil {
			why = "a Composition must be for the XRD's referenceable version"
		}
		return nil, fmt.Errorf("%s, %q%s", why, gvk.GroupVersion(), listCandidates(ofKind, func(c *Composition) string {
			return "for " + c.CompositeType.GroupVersion().String()
		}))
	}

	choice, err := readChoice(xr, xrd)
	if err != nil {
		return nil, err
	}
	ofType = choice.revisions(ofType)
	matches, asks := choice.rule(gvk.Kind)
	describe := func(c *Composition) string { return describeLabels(c.Labels()) }
	switch fit := filter(ofType, matches); len(fit) {
	case 0:
		return nil, fmt.Errorf("%w, and no Composition matches%s", asks, listCandidates(ofType, describe))
	case 1:
		return fit[0], nil
	default:
		return nil, fmt.Errorf("%w, and %d Compositions match%s", asks, len(fit), listCandidates(fit, describe))
	}
}

// A choice is what an XR and its XRD say of its Composition.
type choice struct {
	enforced, reference, fallback string
	// selector is nil if there is none. An empty one still sets the XRD's default aside.
	selector labels.Set
	// revision is the one that the XR is pinned to.
	revision string
}

func readChoice(xr *unstructured.Unstructured, xrd *Definition) (choice, error) {
	// Crossplane's fields are under spec.crossplane since v2, where an XRD may use their old places for its own.
	places := [][]string{{"spec", "crossplane"}, {"spec"}}
	var c choice
	policy := ""
	if xrd != nil {
		c.enforced, c.fallback = xrd.Text("spec", "enforcedCompositionRef", "name"), xrd.Text("spec", "defaultCompositionRef", "name")
		policy = xrd.Text("spec", "defaultCompositionUpdatePolicy")
		if xrd.Scope == ScopeLegacyCluster {
			slices.Reverse(places)
		} else {
			places = places[:1]
		}
	}
	for _, place := range slices.Backward(places) {
		text := func(keys ...string) string {
			s, _, _ := unstructured.NestedString(xr.Object, slices.Concat(place, keys)...)
			return s
		}
		c.reference = cmp.Or(text("compositionRef", "name"), c.reference)
		c.revision = cmp.Or(text("compositionRevisionRef", "name"), c.revision)
		policy = cmp.Or(text("compositionUpdatePolicy"), policy)
		at := slices.Concat(place, []string{"compositionSelector"})
		if v, _, _ := unstructured.NestedFieldNoCopy(xr.Object, at...); v != nil {
			matchLabels, _, err := unstructured.NestedNullCoercingStringMap(xr.Object, append(at, "matchLabels")...)
			if err != nil {
				return c, fmt.Errorf("%s.matchLabels must be a map of strings", strings.Join(at, "."))
			}
			c.selector = labels.Merge(matchLabels, nil)
		}
	}
	if policy != "Manual" {
		c.revision = ""
	}
	return c, nil
}

// rule returns the strongest part of the choice, as a test and as the start of an error.
func (c choice) rule(kind string) (matches func(*Composition) bool, asks error) {
	named := func(name string) func(*Composition) bool {
		return func(c *Composition) bool { return c.CompositionName() == name }
	}
	switch {
	case c.enforced != "":
		return named(c.enforced), fmt.Errorf("the XRD's enforcedCompositionRef names %q", c.enforced)
	case c.reference != "":
		return named(c.reference), fmt.Errorf("the %s's compositionRef names %q", kind, c.reference)
	case c.selector != nil:
		selector := labels.SelectorFromValidatedSet(c.selector)
		noun := "labels"
		if len(c.selector) == 1 {
			noun = "label"
		}
		return func(c *Composition) bool { return selector.Matches(labels.Set(c.Labels())) },
			fmt.Errorf("the %s's compositionSelector asks for the %s %s", kind, noun, cmp.Or(describeLabels(c.selector), "{}"))
	case c.fallback != "":
		return named(c.fallback), fmt.Errorf("%w names %q", ErrNoDefault, c.fallback)
	}
	return func(*Composition) bool { return true }, fmt.Errorf("the %s has no compositionRef or compositionSelector", kind)
}

// revisions keeps one form of each Composition: the revision that the XR is pinned to, else the Composition itself, else
// its latest revision.
func (c choice) revisions(all []*Composition) []*Composition {
	rank := func(k *Composition) int64 {
		switch {
		case k.Kind() == xpv1.CompositionKind:
			return 1 << 61
		case k.Name() == c.revision:
			return 1 << 62
		}
		return k.Revision()
	}
	return filter(all, func(k *Composition) bool {
		return !slices.ContainsFunc(all, func(other *Composition) bool {
			return other.CompositionName() == k.CompositionName() && rank(other) > rank(k)
		})
	})
}

// Revision returns the number of a revision, or 0 for a Composition.
func (c *Composition) Revision() int64 {
	n, _, _ := unstructured.NestedInt64(c.Object(), "spec", "revision")
	return n
}

// CompositionName returns the Composition's name, or for a revision that of its Composition.
func (c *Composition) CompositionName() string {
	if c.Kind() == xpv1.CompositionKind {
		return c.Name()
	}
	return cmp.Or(c.Text("metadata", "labels", xpv1.LabelCompositionName), c.Name())
}

// ReferenceableVersion returns the version of an XRD that Compositions are for, or "" if it marks none.
func (d *Definition) ReferenceableVersion() string {
	for name, fields := range d.versions {
		if fields["referenceable"] == true {
			return name
		}
	}
	return ""
}

func describeLabels(set map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(set)) {
		pairs = append(pairs, key+": "+set[key])
	}
	return strings.Join(pairs, ", ")
}

func describeType(gvk schema.GroupVersionKind) string {
	return fmt.Sprintf("%s (%s)", gvk.Kind, gvk.GroupVersion())
}

func listCandidates(candidates []*Composition, detail func(*Composition) string) string {
	if len(candidates) == 0 {
		return ""
	}
	return "; the candidates are " + spelling.Describe(candidates, func(c *Composition) string {
		return fmt.Sprintf("%q (%s)", c.Name(), strings.TrimSuffix(c.At().String()+", "+detail(c), ", "))
	})
}

func filter[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool { return !keep(v) })
}
