package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A creator says why the API server would not create an object of some type.
type creator func(context.Context, *unstructured.Unstructured) []apiserver.Problem

// checkXR checks a document against its XRD, if it is an XR or a claim. Of equally near XRDs, one has to take it.
func (c *checker) checkXR(ctx context.Context, d *manifest.Document) {
	gvk := d.GroupVersionKind()
	if gvk.Group == "" || d.Object()["sops"] != nil { // SOPS has encrypted its values.
		return
	}
	nearest := c.definitions.Nearest(gvk.GroupKind(), d.File.Name)
	if len(nearest) == 0 {
		if near := c.definitions.similarKind(gvk.GroupKind()); !near.Empty() && c.definitions.ByKind[near][0].IsXRD {
			f, field := likelyTypo("none of the XRDs defines", gvk.GroupKind(), near)
			c.add(d.At(field), f)
		}
		return
	}
	var best *checker
	for _, declared := range slices.Backward(nearest) {
		if !declared.IsXRD {
			return
		}
		def, file := c.definitions.load(declared)
		if def == nil {
			continue
		}
		try := newChecker(c.definitions)
		try.isPatch, try.mayChange = c.isPatch, c.mayChange
		if try.checkAgainst(ctx, d, def, file); best == nil || len(try.Findings) < len(best.Findings) {
			best = try
		}
		if len(best.Findings) == 0 {
			break
		}
	}
	if best != nil {
		c.merge(&best.result)
	}
}

func (c *checker) checkAgainst(ctx context.Context, d *manifest.Document, xrd *manifest.Definition, file *definitionFile) {
	gvk := d.GroupVersionKind()
	if f := unserved(xrd, gvk.Version); f != nil {
		c.add(d.At("apiVersion"), certainIf(true, f))
		return
	}
	if isPlaceholder(gvk.Version) {
		return
	}
	create, err := file.creator(xrd, gvk)
	t, typeErr := file.objectType(xrd, gvk)
	if err := cmp.Or(err, typeErr); err != nil {
		c.add(d.At("apiVersion"), unusable(gvk.Kind, err))
		return
	}
	c.XRs++
	// A fixture for an observed resource has as little as its test needs.
	isPart := c.isPatch || d.Object()["status"] != nil || d.Name() == "" && d.Text("metadata", "generateName") == "" ||
		d.Text("metadata", "annotations", "crossplane.io/composition-resource-name") != ""
	for _, p := range create(ctx, &unstructured.Unstructured{Object: d.Object()}) {
		v := jsondiff.At(d.Value, p.Path)
		_, isObject := v.(map[string]any)
		ofWhole := v == nil || isObject && !p.Malformed // It is about what is missing, or a rule on several fields.
		if isPart && ofWhole || isFilledInLater(p, v) || xrd.IsV1Field(p.Path) {
			continue
		}
		c.reportProblem(d, t, p)
	}
	if !c.isPatch && !c.mayChange && xrd.Text("spec", "enforcedCompositionRef", "name") == "" {
		c.checkChoice(d, xrd)
	}
}

func (c *checker) reportProblem(d *manifest.Document, t *objectType, p apiserver.Problem) {
	at := d.KeyAtPath(p.Path)
	if isSecret(p.Path) && !p.QuotesNoValue {
		p.Message = "its schema does not allow this value"
	}
	reason := strings.TrimPrefix(fmt.Sprintf("%.300s: %.1000s", p.Path, p.Message), ": ")
	f := certainIf(true, finding(InvalidXR, fmt.Sprintf("the API server would reject this %s: %s", d.Kind(), reason), ""))
	switch _, bad := follow(t.root, p.Path); {
	case bad != nil && bad.wrongType: // The value that holds it has a problem of its own.
		return
	case bad != nil && p.Malformed && len(bad.parent.fields) == 0:
		f = finding(InvalidXR, fmt.Sprintf("the XRD declares no fields in %.300s, so kubectl rejects this one, and server-side apply drops it", bad.path[:bad.at]),
			"declare it, or set x-kubernetes-preserve-unknown-fields")
	case bad != nil && p.Malformed:
		f.Label = bad.suggestField(t.root)
	default:
		_ = c.unlessChanged(f) // It changes f itself.
	}
	c.add(at, f)
}

func (f *definitionFile) creator(def *manifest.Definition, gvk kschema.GroupVersionKind) (creator, error) {
	return f.creators.Get(typeKey{def, gvk}, func() (creator, error) {
		t, err := def.Type(gvk)
		if err != nil {
			return nil, err
		}
		e, err := apiserver.NewEndpoint(t)
		if err != nil {
			return nil, err
		}
		return e.Creator()
	})
}
