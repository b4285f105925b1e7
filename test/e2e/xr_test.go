//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// apiVersion is that of the XRs and composed resources in testdata.
const apiVersion = "e2e.example.org/v1"

// composition returns the test's Composition for a kind of XR, with a step for
// each input. $NAME in an input stands for the scope's name.
func (s *scope) composition(kind string, inputs ...string) *object {
	s.Helper()
	c := parse(s, fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %s}
spec: {mode: Pipeline, compositeTypeRef: {apiVersion: %s, kind: %s}}
`, s.name, apiVersion, kind))
	for i, yaml := range inputs {
		input := parse(s, strings.ReplaceAll(yaml, "$NAME", s.name))
		input.SetAPIVersion("pt.fn.crossplane.io/v1beta1")
		input.SetKind("Resources")
		set(s, c, fmt.Sprintf("spec.pipeline[%d]", i), fields{
			"step": fmt.Sprint("step-", i), "functionRef": fields{"name": s.functionName}, "input": input.Object,
		})
	}
	return c
}

// compose creates the test's Composition.
func (s *scope) compose(kind string, inputs ...string) {
	s.Helper()
	s.publish(s.composition(kind, inputs...))
}

// publish creates or edits a Composition, and returns the name of its new
// revision once Crossplane has found that revision's functions.
func (s *scope) publish(c *object) (revision string) {
	s.Helper()
	c, token := c.DeepCopy(), newToken()
	labels := client.MatchingLabels{"e2e.example.org/edit": token} // Revisions inherit labels.
	c.SetLabels(labels)
	must(s, s.client.Apply(s.Context(), client.ApplyConfigurationFromUnstructured(c)))

	var found []object
	eventually(s, func() error {
		if found = s.selected(c.GetAPIVersion(), "CompositionRevision", labels); len(found) == 0 {
			return fmt.Errorf("the Composition %s has no new revision", c.GetName())
		}
		return nil
	})
	return s.awaitCondition(&found[0], "ValidPipeline", "True").GetName()
}

// edit replaces the steps of the XR's Composition, and has the XR reconciled with them.
func (s *scope) edit(xr *object, inputs ...string) {
	s.Helper()
	s.republish(xr, s.composition(xr.GetKind(), inputs...))
}

func (s *scope) republish(xr, composition *object) {
	s.Helper()
	s.await(xr, fields{machinery(xr) + ".compositionRevisionRef.name": s.publish(composition)})
	s.reconcile(xr)
}

// machinery returns the path of Crossplane's own fields in an XR or claim.
func machinery(xr *object) string {
	if strings.HasSuffix(xr.GetKind(), "Database") {
		return "spec"
	}
	return "spec.crossplane"
}

// newXR returns an XR or claim of the test's Composition.
func (s *scope) newXR(kind, name, spec string) *object {
	s.Helper()
	xr := parse(s, fmt.Sprintf(`{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: %s}`, apiVersion, kind, name, spec))
	set(s, xr, machinery(xr)+".compositionRef.name", s.name)
	return xr
}

// createXR creates an XR or claim with the scope's name.
func (s *scope) createXR(kind, spec string) *object {
	s.Helper()
	return s.submit(s.newXR(kind, s.name, spec))
}

// reconcile has Crossplane reconcile the XRs from start to end, twice, so that the
// function sees what it made the first time. A test can then say what did not happen.
func (s *scope) reconcile(xrs ...*object) {
	s.Helper()
	// The first round may be answered by a reconcile that was under way.
	for range 3 {
		s.reconcileOnce(xrs...)
	}
}

func (s *scope) reconcileOnce(xrs ...*object) {
	s.Helper()
	generations := make([]int64, len(xrs))
	for i, xr := range xrs {
		// This is a new generation with no effect: an XR that has a Composition ignores its selector.
		patch := &object{Object: fields{}}
		set(s, patch, machinery(xr)+".compositionSelector.matchLabels.token", newToken())
		generations[i] = s.merge(xr, patch).GetGeneration()
	}
	for i, xr := range xrs {
		s.awaitThat(xr, func(now *object) error {
			if seen, _ := field(condition(now, "Synced"), "observedGeneration").(int64); seen < generations[i] {
				return fmt.Errorf("generation %d is not reconciled", generations[i])
			}
			return nil
		})
	}
}

// resources returns those of the XR's composed resources that exist.
func (s *scope) resources(xr *object) composed {
	s.Helper()
	xr = s.get(xr)
	all := composed{}
	for _, ref := range list(xr, machinery(xr)+".resourceRefs") {
		ref.SetName(text(ref, "name"))
		ref.SetNamespace(text(ref, "namespace"))
		if xr.GetNamespace() != "" {
			ref.SetNamespace(xr.GetNamespace())
		}
		if o := s.find(ref); o != nil && o.GetDeletionTimestamp() == nil {
			all[o.GetAnnotations()["crossplane.io/composition-resource-name"]] = o
		}
	}
	return all
}

// awaitResources waits until the XR has exactly the named resources.
func (s *scope) awaitResources(xr *object, names ...string) (all composed) {
	s.Helper()
	s.awaitThat(xr, func(*object) error {
		all = s.resources(xr)
		if diff := cmp.Diff(slices.Sorted(slices.Values(names)), all.names()); diff != "" {
			return fmt.Errorf("resources: -want, +got:\n%s", diff)
		}
		return nil
	})
	return all
}

// settle waits for the named resources, and returns them once Crossplane has no more to do.
func (s *scope) settle(xr *object, names ...string) composed {
	s.Helper()
	s.awaitResources(xr, names...)
	s.reconcile(xr)
	return s.awaitResources(xr, names...)
}

// expectUntouched checks that nothing has deleted or written the resources
// since they were read: any write changes an object's resourceVersion.
func (s *scope) expectUntouched(before composed) {
	s.Helper()
	for name, o := range before {
		if diff := cmp.Diff(o.Object, s.get(o).Object); diff != "" {
			s.Errorf("%s was written: -before, +after:\n%s", name, diff)
		}
	}
}
