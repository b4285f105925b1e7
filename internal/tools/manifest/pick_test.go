package manifest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPickComposition(t *testing.T) {
	composition := func(kind, metadata, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: apiextensions.crossplane.io/v1, kind: %s, metadata: {%s}, spec: {%s compositeTypeRef: {apiVersion: e.org/v1, kind: App}}}\n", kind, metadata, spec)
	}
	xrd := func(version, spec string) string {
		return fmt.Sprintf("---\n{apiVersion: apiextensions.crossplane.io/%s, kind: CompositeResourceDefinition, spec: {%s group: e.org, names: {kind: App}, versions: [{name: v0}, {name: v1, referenceable: true}]}}\n", version, spec)
	}
	revision := func(n int) string {
		return composition("CompositionRevision", fmt.Sprintf("name: a-%d, labels: {crossplane.io/composition-name: a}", n), fmt.Sprintf("revision: %d,", n))
	}
	a, b := composition("Composition", "name: a, labels: {t: a}", ""), composition("Composition", "name: b, labels: {t: b}", "")
	const app, selectB = "apiVersion: e.org/v1, kind: App, ", "compositionSelector: {matchLabels: {t: b}}"
	cases := map[string]struct {
		reason, xr, docs, want string
		none                   bool
	}{
		"Only":          {reason: "The only one fits.", xr: app, docs: a, want: "a"},
		"Several":       {reason: "Crossplane would pick at random.", xr: app, docs: a + b, want: `the App has no compositionRef or compositionSelector, and 2 Compositions match; the candidates are "a" (f:3:1, t: a), "b" (f:5:1, t: b)`},
		"OtherKind":     {reason: "None is for the kind.", xr: "apiVersion: e.org/v1, kind: DB", docs: a, none: true, want: `no Composition is for DB (e.org/v1); the candidates are "a" (f:3:1, for App (e.org/v1))`},
		"SelectorV1":    {reason: "Without an XRD either spelling counts.", xr: app + "spec: {" + selectB + "}", docs: a + b, want: "b"},
		"SelectorV2":    {reason: "Without an XRD either spelling counts.", xr: app + "spec: {crossplane: {" + selectB + "}}", docs: a + b, want: "b"},
		"OwnField":      {reason: "In v2 the old place is the XRD's own.", xr: app + "spec: {" + selectB + "}", docs: a + xrd("v2", ""), want: "a"},
		"Reference":     {reason: "A reference beats a selector.", xr: app + "spec: {compositionRef: {name: a}, " + selectB + "}", docs: a + b, want: "a"},
		"Enforced":      {reason: "The enforced one beats a reference.", xr: app + "spec: {compositionRef: {name: a}}", docs: a + b + xrd("v1", "enforcedCompositionRef: {name: b},"), want: "b"},
		"Default":       {reason: "The default is for an XR that says nothing.", xr: app, docs: a + b + xrd("v2", "defaultCompositionRef: {name: b},"), want: "b"},
		"EmptySelector": {reason: "Any selector sets the default aside.", xr: app + "spec: {compositionSelector: {}}", docs: a + xrd("v1", "defaultCompositionRef: {name: b},"), want: "a"},
		"Claim":         {reason: "A claim of any version gets its XR's.", xr: "apiVersion: e.org/v0, kind: Claim, spec: {" + selectB + "}", docs: a + b + xrd("v1", "claimNames: {kind: Claim},"), want: "b"},
		"Latest":        {reason: "Of revisions the latest runs.", xr: app + "spec: {compositionRef: {name: a}, compositionRevisionRef: {name: a-1}}", docs: revision(2) + revision(1), want: "a-2"},
		"Pinned":        {reason: "A manual policy keeps the revision.", xr: app + "spec: {compositionUpdatePolicy: Manual, compositionRevisionRef: {name: a-1}}", docs: a + revision(1), want: "a-1"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			f, err := Parse("f", strings.NewReader("{"+tc.xr+"}\n"+tc.docs))
			if err != nil {
				t.Fatal(err)
			}
			var candidates []*Composition
			for _, d := range filter(f.Documents, (*Document).IsComposition) {
				c, _ := d.Composition()
				candidates = append(candidates, c)
			}
			xr, _ := f.Documents[0].Resource()
			picked, err := PickComposition(xr, NewDefinitions(f.Documents...), candidates)
			got := message(err)
			if err == nil {
				got = picked.Name()
			}
			if diff := cmp.Diff([]any{tc.want, tc.none}, []any{got, errors.Is(err, ErrNoComposition)}); diff != "" {
				t.Errorf("%s\nPickComposition(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
