//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// admit asks the API server whether it would create the object.
func (s *scope) admit(o *object) error {
	if o.GetName() == "" {
		o.SetName(s.name)
	}
	o.SetNamespace(s.name)
	return s.client.Create(s.Context(), o, client.DryRunAll, client.FieldValidation("Strict"))
}

func testInputCRD(t *testing.T, p *plane) {
	s := p.parallel(t)
	crds, err := filepath.Glob(root + "/package/input/*.yaml")
	must(t, err)
	s.define(crds...)
	input := func(yaml string) *object {
		return list(s.composition("App", yaml), "spec.pipeline")[0]
	}
	admitInput := func(step *object) error {
		return s.admit(&object{Object: field(step, "input").(map[string]any)})
	}
	eventually(t, func() error { return admitInput(input(pair)) })

	for name, dir := range examples(t) {
		for _, step := range list(parse(t, readFile(t, dir+"/composition.yaml")), "spec.pipeline") {
			if text(step, "functionRef.name") != functionName {
				continue
			}
			if err := admitInput(step); err != nil {
				t.Errorf("step %s of the example %s is refused: %v", text(step, "step"), name, err)
			}
		}
	}

	const patches = `patches: [{type: %s, fromFieldPath: a, toFieldPath: name}]`
	for list, tc := range map[string]struct{ input, belongs, stranger string }{
		"resources[0].patches[0].type":               {`resources: [{name: a, ` + patches + `}]`, "PatchSet", "FromNowhere"},
		"patchSets[0].patches[0].type":               {`patchSets: [{name: a, ` + patches + `}]`, "ToContextFieldPath", "PatchSet"},
		"environment.patches[0].type":                {`environment: {` + patches + `}`, "ToEnvironmentFieldPath", "PatchSet"},
		"writeConnectionSecretToRef.patches[0].type": {`writeConnectionSecretToRef: {` + patches + `}`, "FromCompositeFieldPath", "ToCompositeFieldPath"},
	} {
		if err := admitInput(input(fmt.Sprintf(tc.input, tc.belongs))); err != nil {
			t.Errorf("%s must take %s: %v", list, tc.belongs, err)
		}
		if err := admitInput(input(fmt.Sprintf(tc.input, tc.stranger))); !kerrors.IsInvalid(err) || !strings.Contains(err.Error(), list) {
			t.Errorf("%s must refuse %s, but the answer is: %v", list, tc.stranger, err)
		}
	}
}

// testOperatingDoc has the API server check the manifests in the manual.
func testOperatingDoc(t *testing.T, p *plane) {
	s := p.parallel(t)
	blocks := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(t, root+"/docs/operating.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("docs/operating.md has no manifests")
	}
	for _, block := range blocks {
		for _, o := range parseAll(t, block[1]) {
			if err := s.admit(o); err != nil {
				t.Errorf("%s %s is refused: %v", o.GetKind(), o.GetName(), err)
			}
		}
	}
}
