//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const strictXRD, strictCRDs = "testdata/strict-xrd.yaml", "testdata/strict-crds.yaml"

// A verdict is what becomes of a write.
type verdict string

const (
	stored  verdict = "stored"
	dropped verdict = "dropped" // The rest of the object is stored.
	refused verdict = "refused" // None of it is.
)

// A write is a patch of one value to the XR, or to a composed resource of a kind.
type write struct {
	kind, path    string
	before, value string // before is written first, if it is set.
	want          verdict
}

// testVerdicts holds what `patchwork render` says of a write against what the
// API server does with it.
func testVerdicts(t *testing.T, p *plane) {
	t.Parallel()
	for name, w := range map[string]write{
		"XRValid":            {path: "status.count", value: "3", want: stored},
		"XRValidListMap":     {path: "status.ports", value: "[{name: a, port: 1}, {name: b, port: 1}]", want: stored},
		"XRUndeclared":       {path: "status.undeclared", value: "a", want: refused},
		"XRUndeclaredDeep":   {path: "status.ports", value: "[{name: a, undeclared: 1}]", want: refused},
		"XRMistyped":         {path: "status.count", value: "three", want: refused},
		"XRFraction":         {path: "status.count", value: "1.5", want: refused},
		"XROverMaximum":      {path: "status.count", value: "11", want: refused},
		"XRNotInEnum":        {path: "status.phase", value: "Sideways", want: refused},
		"XRRepeatedInSet":    {path: "status.zones", value: "[a, a]", want: refused},
		"XRRepeatedKey":      {path: "status.ports", value: "[{name: a, port: 1}, {name: a, port: 2}]", want: refused},
		"XRRuleKept":         {path: "status.range", value: "{min: 1, max: 2}", want: stored},
		"XRRuleBroken":       {path: "status.range", value: "{min: 2, max: 1}", want: refused},
		"XRTransitionFirst":  {path: "status.epoch", value: "1", want: stored},
		"XRTransitionKept":   {path: "status.epoch", before: "2", value: "3", want: stored},
		"XRTransitionBroken": {path: "status.epoch", before: "2", value: "1", want: refused},
		"XRLabel":            {path: "metadata.labels.added", value: "a", want: dropped},
		"XRSpec":             {path: "spec.added", value: "a", want: dropped},

		"Valid":                  {kind: "Split", path: "spec.count", value: "3", want: stored},
		"Undeclared":             {kind: "Split", path: "spec.undeclared", value: "a", want: refused},
		"Mistyped":               {kind: "Split", path: "spec.count", value: "three", want: refused},
		"LacksRequired":          {kind: "Split", path: "spec.owner", value: "{room: a}", want: refused},
		"RepeatedInSet":          {kind: "Split", path: "spec.zones", value: "[a, a]", want: refused},
		"TransitionKept":         {kind: "Split", path: "spec.region", before: "eu", value: "eu", want: stored},
		"TransitionBroken":       {kind: "Split", path: "spec.region", before: "eu", value: "us", want: refused},
		"Subresource":            {kind: "Split", path: "status.count", value: "3", want: dropped},
		"SubresourceOverMaximum": {kind: "Split", path: "status.count", value: "11", want: dropped},
		"SubresourceUndeclared":  {kind: "Split", path: "status.undeclared", value: "a", want: refused},
		"NoSubresource":          {kind: "Whole", path: "status.count", value: "3", want: stored},
		"NoSubresourceInvalid":   {kind: "Whole", path: "status.count", value: "11", want: refused},
	} {
		t.Run(name, func(t *testing.T) {
			s := p.parallel(t)
			composition := s.composition("Strict", w.input())
			s.publish(composition)

			xr, observed := s.newXR("Strict", s.name, `{}`), composed{}
			xr.SetNamespace(s.name)
			if w.before != "" {
				s.submit(xr)
				s.patch(xr, `spec: {canary: before, value: `+w.before+`}`)
				s.reconcile(xr)
				s.patch(xr, `spec: {crossplane: {compositionSelector: null}}`) // Left by reconcile; render would check it.
				xr, observed = s.get(xr), s.resources(xr)
			}
			change := parse(t, `spec: {canary: after, value: `+w.value+`}`)
			maps.Copy(xr.Object["spec"].(fields), change.Object["spec"].(fields))

			predicted, predictedValue := w.predict(t, xr, composition, observed)
			if w.before == "" {
				s.submit(xr)
			} else {
				s.merge(xr, change)
			}
			actual, actualValue := w.observe(s, xr)

			if actual != w.want || predicted != actual {
				t.Fatalf("want %s: on the API server it is %s, and render says %s", w.want, actual, predicted)
			}
			if diff := gocmp.Diff(actualValue, predictedValue); diff != "" {
				t.Errorf("%s: -stored, +rendered:\n%s", w.path, diff)
			}
		})
	}
}

// canary is a field that is valid, and written along with the write.
func (w write) canary() string {
	if w.kind == "" {
		return "status.canary"
	}
	return "spec.canary"
}

func (w write) input() string {
	patchType, input := "FromCompositeFieldPath", `resources: [{name: r, base: {apiVersion: e2e.example.org/v1, kind: `+w.kind+`}, patches: %s}]`
	if w.kind == "" {
		patchType, input = "ToCompositeFieldPath", `environment: {patches: %s}`
	}
	return fmt.Sprintf(input, fmt.Sprintf(`[
  {type: %[1]s, expression: "xr.spec.?canary", toFieldPath: %[2]s},
  {type: %[1]s, expression: "xr.spec.?value", toFieldPath: %[3]s}]`, patchType, w.canary(), w.path))
}

// predict returns render's verdict, and the value that it prints if it accepts the object.
func (w write) predict(t *testing.T, xr, composition *object, observed composed) (verdict, any) {
	file := func(name string, o *object) string {
		b, err := yaml.Marshal(o.Object)
		must(t, err)
		return writeFile(t, name, string(b))
	}
	args := []string{"render", file("xr.yaml", xr), file("composition.yaml", composition), "--xrd", strictXRD, "--crds", strictCRDs}
	for _, o := range observed {
		args = append(args, "--observed-resources", file("observed.yaml", o))
	}
	stdout, stderr, err := try(t, patchwork(t), args...)

	reported := strings.Contains(stderr, w.path) && strings.Contains(stderr, "composition.yaml:")
	if err != nil {
		if !reported {
			t.Fatalf("render failed without naming the field and its patch: %v\n%s", err, stderr)
		}
		return refused, nil
	}
	printed := parseAll(t, stdout)
	value := field(printed[slices.IndexFunc(printed, func(o *object) bool { return o.GetKind() == cmp.Or(w.kind, "Strict") })], w.path)
	if reported {
		return dropped, value
	}
	return stored, value
}

// observe returns the API server's verdict, and the value that it has if it accepted the object.
func (w write) observe(s *scope, xr *object) (v verdict, value any) {
	eventually(s, func() error {
		target := s.get(xr)
		if w.kind != "" {
			target = s.resources(xr)["r"]
		}
		if target != nil && text(target, w.canary()) == "after" {
			if v, value = stored, field(target, w.path); value == nil {
				v = dropped
			}
			return nil
		}
		// A rejection shows only in an event, which quotes the API server.
		for _, e := range s.selected("v1", "Event", client.InNamespace(s.name)) {
			if message := text(&e, "message"); text(&e, "type") == "Warning" && !strings.HasPrefix(message, "Pipeline step") && strings.Contains(message, w.path) {
				v = refused
				return nil
			}
		}
		return errors.New("the write is neither stored nor refused")
	})
	return v, value
}
