package migrate

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReformattingLosesNoText(t *testing.T) {
	// defaultData has a document reformatted.
	const defaults = "  environment:\n    defaultData: {a: 1}\n"
	const configMap = "  resources:\n  - name: a\n    base: {apiVersion: v1, kind: ConfigMap}\n"
	base := func(fields string) string {
		return "  resources:\n  - name: a\n    base:\n      apiVersion: v1\n      kind: ConfigMap\n" + fields
	}
	cases := map[string]struct{ reason, spec, want string }{
		"Nothing": {reason: "What has only moved is not left out.", spec: defaults + "    patches: [{fromFieldPath: a}]\n" + configMap},
		"Converted": {
			reason: "Nor is what has another form now.",
			spec: "  mode: Resources\n  environment: {environmentConfigs: [{ref: {name: a}}]}\n" +
				"  resources:\n  - {name: '', extra: 1, base: {kind: A}, patches: [{fromFieldPath: a, policy: {mergeOptions: {appendSlice: true, deep: true}}}]}\n",
			want: "# spec.resources[0].extra: 1\n# spec.resources[0].patches[0].policy.mergeOptions.deep: true\n",
		},
		"FieldInFlow": {
			reason: "A line cannot be half commented out.",
			spec:   "  resources:\n  - name: a\n    base: {spec: {size: '1'}, apiVersion: v1, kind: ConfigMap}\n",
			want:   "# spec.resources[0].base.spec: {size: '1'}\n",
		},
		"FieldWithComments": {
			reason: "Comments go with it, in order, and a # in a string is none.",
			spec:   defaults + base("      # Why.\n      script: | # How.\n        # Not one.\n        run\n      data: {a: 'b # c'} # Stays.\n"),
			want:   "# Why.\n# spec.resources[0].base.script: |\n#   # Not one.\n#   run\n# How.\n",
		},
		"Patch": {
			reason: "A patch goes whole.",
			spec:   defaults + configMap + "    patches:\n    - fromFieldPath: data.a\n    # Why.\n    - fromFieldPath: spec.a\n      toFieldPath: spec.b\n",
			want:   "# Why.\n# spec.resources[0].patches[1]:\n#   fromFieldPath: spec.a\n#   toFieldPath: spec.b\n",
		},
		"PatchOfSet": {
			reason: "So does that of a set.",
			spec:   defaults + "  patchSets: [{name: s, patches: [{fromFieldPath: spec.a}]}]\n" + configMap + "    patches: [{type: PatchSet, patchSetName: s}]\n",
			want:   "# spec.patchSets[0].patches[0]: {fromFieldPath: spec.a}\n",
		},
		"Alias": {
			reason: "Its anchor may be gone too.",
			spec:   defaults + base("      one: &v [x]\n      two: *v\n"),
			want:   "# spec.resources[0].base.one: &v [x]\n# spec.resources[0].base.two: &v [x]\n",
		},
		"Merged": {
			reason: "A merge key is no field.",
			spec:   defaults + base("      <<: [{immutable: true, one: x}]\n"),
			want:   "# spec.resources[0].base.one: x\n",
		},
		"Overridden": {
			reason: "Kubernetes reads only the last, but the author wrote both.",
			spec:   defaults + base("      data: {a: b}\n      data: {a: c}\n      one: x\n"),
			want:   "# spec.resources[0].base.data: {a: b}\n# spec.resources[0].base.one: x\n",
		},
		"NoEquivalent": {
			reason: "Undeclared fields are not all that is left out.",
			spec:   "  functions: [{name: f}]\n  environment:\n    defaultData: {a: 1, b: null}\n    policy: {resolve: Always}\n" + configMap,
			want:   "# spec.functions: [{name: f}]\n# spec.environment.defaultData.b: null\n# spec.environment.policy: {resolve: Always}\n",
		},
		"CommentOfMovedKey": {
			reason: "Its key is gone, though the value is not.",
			spec:   "  environment:\n    # For tests.\n    defaultData: {a: 1}\n" + configMap,
			want:   "# For tests.\n",
		},
		"AfterBlankLine": {
			reason: "A last string may keep its blank lines.",
			spec:   defaults + base("      one: x\n      data:\n        a: |+\n          b\n\n"),
			want:   "# spec.resources[0].base.one: x\n",
		},
		"LineBreaks": {
			reason: "No text may end its comment.",
			spec:   defaults + base("      \"a\\nb: c\": \"d\\u2028e: f\"\n"),
			want:   "# ? |-\n#   spec.resources[0].base['a\n#   b: c']\n# : \"d\\Le: f\"\n",
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			text, diagnostics := migrateText(t, head+tc.spec)
			if !strings.Contains(diagnostics.Error(), "reformatted") || text == "" {
				t.Fatalf("want it reformatted, got %v", diagnostics)
			}
			_, got, _ := strings.Cut(text, "# Left out of the native Composition:\n")
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
