//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// crdEntry composes a CRD of the test's own. The settings are lines of the entry.
func crdEntry(name, shortName string, settings ...string) string {
	return fmt.Sprintf(`
- name: %s
  %s
  base:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.$NAME.example.org}
    spec:
      group: $NAME.example.org
      scope: Namespaced
      names: {kind: Widget, plural: widgets, shortNames: [%s]}
      versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
`, name, strings.Join(settings, "\n  "), shortName)
}

// thingEntry composes an ordinary resource, whose fate shows that Crossplane has acted.
func thingEntry(name string, settings ...string) string {
	return fmt.Sprintf("\n- name: %s\n  %s\n  base: {apiVersion: e2e.example.org/v1, kind: ClusterThing}\n", name, strings.Join(settings, "\n  "))
}

const (
	ifWanted      = "condition: xr.spec.wanted"
	deleteAsUsual = "lifecycle: {delete: Delete}"
)

// A composedCRD is an XR with a CRD, an object of that CRD, and an ordinary resource.
type composedCRD struct{ xr, crd, widget, thing *object }

func (s *scope) composeCRD() composedCRD {
	s.compose("Platform", "resources:"+crdEntry("definition", "a", ifWanted)+thingEntry("thing", ifWanted))
	xr := s.createXR("Platform", `{wanted: true}`)
	made := s.settle(xr, "definition", "thing")
	widget := s.create(`{apiVersion: ` + s.name + `.example.org/v1, kind: Widget, metadata: {name: precious}}`)
	return composedCRD{xr: xr, crd: made["definition"], widget: widget, thing: made["thing"]}
}

func testCRDSurvives(t *testing.T, p *plane) {
	t.Parallel()
	deleteXR := func(policy metav1.DeletionPropagation) func(*scope, composedCRD) {
		return func(s *scope, c composedCRD) {
			s.delete(c.xr, client.PropagationPolicy(policy))
			s.awaitGone(c.xr)
			s.awaitGone(c.thing)
			// The collector has dealt with the CRD once it has removed the XR from its owners.
			s.await(c.crd, fields{"metadata.ownerReferences[0].uid": string(c.crd.GetUID()), "metadata.ownerReferences[1]": nil})
		}
	}
	for name, threaten := range map[string]func(*scope, composedCRD){
		"FalseCondition": func(s *scope, c composedCRD) {
			s.patch(c.xr, `spec: {wanted: false}`)
			s.awaitGone(c.thing)
			s.reconcile(c.xr)
		},
		"EntryRemoved": func(s *scope, c composedCRD) {
			s.edit(c.xr, "resources:"+thingEntry("another"))
			s.awaitGone(c.thing)
		},
		"Renamed": func(s *scope, c composedCRD) {
			s.edit(c.xr, "resources:"+crdEntry("renamed", "a")+thingEntry("thing"))
			s.awaitCondition(c.xr, "Synced", "False", "definition")
			s.edit(c.xr, "resources:"+thingEntry("thing"))
			s.awaitCondition(c.xr, "Synced", "True")
		},
		"Background": deleteXR(metav1.DeletePropagationBackground),
		"Foreground": deleteXR(metav1.DeletePropagationForeground),
	} {
		t.Run(name, func(t *testing.T) {
			s := p.parallel(t)
			c := s.composeCRD()
			threaten(s, c)
			s.expect(c.crd, fields{"spec": field(c.crd, "spec")})
			s.expectUntouched(composed{"the widget": c.widget})

			s.deleteKept(c.xr, c.crd)
		})
	}
}

// deleteKept deletes a kept resource as the manual says, and checks that it stays deleted. Without the pause, a
// reconcile that has observed the resource could apply it after it is gone.
func (s *scope) deleteKept(xr, kept *object) {
	s.Helper()
	if s.find(xr) == nil {
		s.delete(kept)
		s.awaitGone(kept)
		return
	}
	s.patch(xr, `metadata: {annotations: {crossplane.io/paused: "true"}}`)
	s.awaitCondition(xr, "Synced", "False", "paused")
	s.delete(kept)
	s.awaitGone(kept)

	s.patch(xr, `metadata: {annotations: {crossplane.io/paused: null}}`)
	s.reconcile(xr)
	s.awaitCondition(xr, "Synced", "True")
	if s.find(kept) != nil {
		s.Errorf("%s %s was created again", kept.GetKind(), kept.GetName())
	}
}

// testCRDDeleted asks for the deletion of a CRD that was protected until then.
func testCRDDeleted(t *testing.T, p *plane) {
	t.Parallel()
	deletable := "resources:" + crdEntry("definition", "a", ifWanted, deleteAsUsual)
	t.Run("FalseCondition", func(t *testing.T) {
		s := p.parallel(t)
		c := s.composeCRD()
		s.patch(c.xr, `spec: {wanted: false}`)
		s.settle(c.xr, "definition")
		s.edit(c.xr, deletable)
		s.awaitGone(c.crd)
	})
	t.Run("WithTheXR", func(t *testing.T) {
		s := p.parallel(t)
		c := s.composeCRD()
		s.edit(c.xr, deletable)
		s.get(c.widget)
		s.delete(c.xr)
		s.awaitGone(c.crd)
	})
}

func testCRDUpdates(t *testing.T, p *plane) {
	t.Parallel()
	for policy, want := range map[string]string{"Create": "before", "CreateReplace": "after"} {
		t.Run(policy, func(t *testing.T) {
			s := p.parallel(t)
			input := func(shortName string) string {
				return "crds: " + policy + "\nresources:" + crdEntry("definition", shortName)
			}
			s.compose("Platform", input("before"))
			xr := s.createXR("Platform", `{}`)
			crd := s.settle(xr, "definition")["definition"]

			s.edit(xr, input("after"))
			s.awaitCondition(xr, "Synced", "True")
			spec := crd.DeepCopy()
			set(t, spec, "spec.names.shortNames", []string{want})
			s.expect(crd, fields{"spec": field(spec, "spec")})
		})
	}
}

func testUpdateSkip(t *testing.T, p *plane) {
	t.Parallel()
	const (
		skip   = "  lifecycle: {update: Skip}\n"
		makes  = "resources:\n- name: once\n  base: {apiVersion: e2e.example.org/v1, kind: Thing, metadata: {labels: {a: b}}, spec: {version: $VERSION, rules: [{port: 80}], empty: {}}}\n  patches: [{fromFieldPath: spec.size}]\n"
		amends = "resources:\n- name: once\n  patches: [{fromFieldPath: spec.size, toFieldPath: spec.later}]\n"
		other  = "resources:\n- name: always\n  base: {apiVersion: e2e.example.org/v1, kind: Thing}\n  patches: [{fromFieldPath: spec.size}]\n"
	)
	for name, tc := range map[string]struct {
		steps []string
		later any
	}{
		"OneStep":         {steps: []string{makes + skip + strings.TrimPrefix(other, "resources:\n")}},
		"BeforeAnother":   {steps: []string{makes + skip, other}},
		"AfterAnother":    {steps: []string{other, makes + skip}},
		"InTheSecondStep": {steps: []string{makes, amends + skip + strings.TrimPrefix(other, "resources:\n")}, later: "small"},
		"InBothSteps":     {steps: []string{makes + skip, amends + skip + strings.TrimPrefix(other, "resources:\n")}, later: "small"},
	} {
		t.Run(name, func(t *testing.T) {
			s := p.parallel(t)
			steps := func(version string) (inputs []string) {
				for _, step := range tc.steps {
					inputs = append(inputs, strings.ReplaceAll(step, "$VERSION", version))
				}
				return inputs
			}
			s.compose("App", steps("v1")...)
			xr := s.createXR("App", `{size: small}`)
			made := s.settle(xr, "once", "always")

			// Others write to it too.
			s.patch(made["once"], `spec: {lateInitialized: true}`)
			s.makeReady(made["once"], `{id: one}`)
			before := s.get(made["once"])

			s.patch(xr, `spec: {size: large}`)
			s.edit(xr, steps("v2")...)
			s.expect(made["always"], fields{"spec.size": "large"})
			s.expectUntouched(composed{"once": before})
			s.expect(before, fields{
				"metadata.labels.a": "b", "spec.version": "v1", "spec.size": "small", "spec.later": tc.later,
				"spec.rules": []any{fields{"port": int64(80)}}, "spec.empty": fields{}, "spec.lateInitialized": true,
			})
		})
	}
}

func testOriginLabels(t *testing.T, p *plane) {
	s := p.parallel(t)
	s.compose("Platform", "originLabels: true\nresources:"+crdEntry("definition", "a", "condition: xr.spec.crd")+thingEntry("thing")+`
- name: wrapper
  base:
    apiVersion: kubernetes.crossplane.io/v1alpha2
    kind: Object
    spec:
      forProvider:
        manifest: {apiVersion: v1, kind: ConfigMap, metadata: {generateName: wrapped-}}
`)
	xr := s.createXR("Platform", `{crd: true}`)
	another := s.submit(s.newXR("Platform", s.name+"-another", `{crd: false}`))
	for _, made := range []composed{s.settle(xr, "definition", "thing", "wrapper"), s.settle(another, "thing", "wrapper")} {
		// This is what provider-kubernetes would do.
		s.submit(&object{Object: field(made["wrapper"], "spec.forProvider.manifest").(map[string]any)})
	}

	got := map[string][]string{}
	for kind, apiVersion := range map[string]string{
		"CustomResourceDefinition": "apiextensions.k8s.io/v1", "ClusterThing": apiVersion, "Object": "kubernetes.crossplane.io/v1alpha2", "ConfigMap": "v1",
	} {
		for _, o := range s.selected(apiVersion, kind, client.MatchingLabels{"pt.fn.crossplane.io/kind": "Platform", "pt.fn.crossplane.io/name": s.name}) {
			got[kind] = append(got[kind], o.GetLabels()["pt.fn.crossplane.io/resource"])
		}
	}
	want := map[string][]string{"CustomResourceDefinition": {"definition"}, "ClusterThing": {"thing"}, "Object": {"wrapper"}, "ConfigMap": {"wrapper"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
