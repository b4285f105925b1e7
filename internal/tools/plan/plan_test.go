package plan

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

var update = flag.Bool("update", false, "rewrite the plans in testdata")

// A scenario edits testdata/platform.yaml. Its plan is in testdata/plans.txtar, under its name.
type scenario struct {
	reason string
	// before and after have pairs of texts and their replacements: for what the cluster has, and then for what is applied.
	before, after []string
	// only keeps, of what is applied, the documents that have this text.
	only string
	// state edits the cluster's objects. from takes the older files in its place.
	state  func([]*object) []*object
	from   bool
	source fleet.Source
}

func without(kinds ...string) func([]*object) []*object {
	return func(objects []*object) []*object {
		return slices.DeleteFunc(objects, func(u *object) bool { return slices.Contains(kinds, u.GetKind()) })
	}
}

func withoutDBSecret(objects []*object) []*object {
	return slices.DeleteFunc(objects, func(u *object) bool { return u.GetKind() == "Secret" && u.GetName() == "db" })
}

// merged returns an edit that merges some YAML into each object of a kind.
func merged(t *testing.T, kind, patch string) func([]*object) []*object {
	return func(objects []*object) []*object {
		for _, u := range objects {
			if u.GetKind() == kind {
				u.Object = apiserver.ThreeWay(u.Object, nil, parse(t, "patch", patch)[0].Object())
			}
		}
		return objects
	}
}

func all(edits ...func([]*object) []*object) func([]*object) []*object {
	return func(objects []*object) []*object {
		for _, edit := range edits {
			objects = edit(objects)
		}
		return objects
	}
}

func untracked(objects []*object) []*object {
	for _, u := range objects {
		u.SetManagedFields(nil)
	}
	return objects
}

func byHand(objects []*object) []*object {
	for _, u := range objects {
		unstructured.RemoveNestedField(u.Object, "spec", "crossplane", "resourceRefs")
		owners := u.GetOwnerReferences()
		if len(owners) == 1 {
			owners[0].UID = ""
			u.SetOwnerReferences(owners)
		}
		if u.GetKind() != "Vault" {
			u.SetUID("")
		}
	}
	return objects
}

// withRevision adds a revision app-1 of the Composition app.
func withRevision(objects []*object) []*object {
	u := objects[slices.IndexFunc(objects, func(u *object) bool { return u.GetKind() == "Composition" && u.GetName() == "app" })].DeepCopy()
	u.SetKind("CompositionRevision")
	u.SetName("app-1")
	u.SetLabels(map[string]string{"crossplane.io/composition-name": "app", "channel": "stable"})
	_ = unstructured.SetNestedField(u.Object, int64(1), "spec", "revision")
	return append(objects, u)
}

func scenarios(t *testing.T) map[string]scenario {
	const (
		pinned       = "spec: {crossplane: {compositionUpdatePolicy: Manual, compositionRevisionRef: {name: app-1}}}"
		defaulted    = "spec: {rules: [{days: 7, prefix: logs, enabled: true}]}"
		backups      = "      - name: backups\n"
		userPatch    = `        - {expression: "required.admin[0].data.password.lowerAscii()", toFieldPath: spec.login}` + "\n"
		composition  = "metadata: {name: app}"
		environment  = "apiVersion: apiextensions.crossplane.io/v1beta1\nkind: EnvironmentConfig"
		netPatch     = "        - {type: ToCompositeFieldPath, fromFieldPath: status.vpc}\n"
		requirement  = "      requiredResources:\n      - {name: admin, apiVersion: v1, kind: Secret, nameExpression: \"'admin'\", namespaceExpression: \"'system'\"}\n"
		searchIsLast = "spec: {size: 20}\n"
	)
	versioning := []string{"versioning: false", "versioning: true"}
	entry := func(text string) []string { return []string{backups, "      - " + text + "\n" + backups} }
	// The App "checkout" composes an EnvironmentConfig, from which the Nets of all Apps take a field.
	shared := slices.Concat(entry(`{name: shared, condition: "xr.metadata.name == 'checkout'", base: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: zones}, data: {zone: a}}}`),
		[]string{"      resources:\n      - name: vpc\n", "      requiredResources: [{name: zones, apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, nameExpression: \"'zones'\", namespaceExpression: \"'shop'\"}]\n      resources:\n      - name: vpc\n",
			"        - {fromFieldPath: spec.cidr}\n", "        - {expression: \"required.zones[0].data.zone\", toFieldPath: spec.zone}\n"})
	asConfigMap := []string{"apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig", "v1, kind: ConfigMap"}
	// Another function has put the password of "db" in a field.
	dsn, noDSN := []string{"kind: User}", "kind: User, spec: {dsn: 'sql://" + password + "'}}"}, []string{"sql://" + password, "none"}
	return map[string]scenario{
		"nothing":        {reason: "What a provider has added is no change."},
		"field set":      {reason: "XRs with the same change are shown together.", after: versioning},
		"field removed":  {reason: "A field that Crossplane has applied goes.", after: []string{"acl: private, ", ""}},
		"values differ":  {reason: "XRs whose values differ are still one group.", after: []string{"{fromFieldPath: spec.size}", "{expression: xr.spec.size * 2, toFieldPath: spec.size}"}},
		"list item":      {reason: "An item put first shifts no other, whatever defaults that has.", after: []string{"rules: [", "rules: [{days: 1}, "}, state: merged(t, "Bucket", defaulted)},
		"default":        {reason: "A default in a list that is replaced whole is not removed.", state: merged(t, "Bucket", defaulted)},
		"field of item":  {reason: "A field that the older Composition set there is.", after: []string{", prefix: logs", ""}, state: merged(t, "Bucket", defaulted)},
		"default or not": {reason: "Without the older Composition there is no telling the two apart.", state: all(merged(t, "Bucket", defaulted), without("Composition"))},
		"rename":         {reason: "A renamed entry deletes its resource.", after: []string{"name: bucket", "name: files"}},
		"external name":  {reason: "It stands out.", after: []string{"kind: Cache}", "kind: Cache, metadata: {annotations: {crossplane.io/external-name: other}}}"}},
		"condition":      {reason: "A field that the XR's file drops is removed.", after: []string{"cache: true, ", ""}},
		"items":          {reason: "A loop gains and loses items.", after: []string{"[in, out]", "[in, dead]"}},
		"kept":           {reason: "A protected resource is not deleted.", after: []string{backups, backups + "        condition: \"false\"\n"}},
		"kind":           {reason: "Another kind leaves the old object behind.", after: []string{"kind: Cache", "kind: Redis"}},
		"version":        {reason: "Another version is the same object.", after: []string{"cloud.example.org/v1, kind: Cache", "cloud.example.org/v2, kind: Cache"}},
		"environment":    {reason: "An EnvironmentConfig bears on the XRs that ask for it.", after: []string{"north", "south"}, only: environment},
		"XRD default":    {reason: "A new default reaches the XRs that lack the field.", after: []string{"cache: {type: boolean}", "cache: {type: boolean, default: true}"}, only: "apps.example.org"},
		"XRD field lost": {reason: "The API server prunes it from the XRs.", after: []string{"              cache: {type: boolean}\n", ""}, only: "apps.example.org"},
		"nested changed": {reason: "A change goes down to a nested XR.", after: []string{"10.0.0.0/16", "10.1.0.0/16"}, only: composition},
		"nested deleted": {reason: "A nested XR takes its resources with it.", after: []string{"- name: net\n", "- name: net\n        condition: \"false\"\n"}, only: composition},
		"nested renamed": {reason: "What a nested XR's new resource will report goes up to its parent.", after: []string{"name: vpc", "name: network"}, only: "metadata: {name: net}"},
		"waiting": {reason: "A resource that needs a new one waits, and an existing one's condition is undecided.", after: slices.Concat(
			entry("{name: key, base: {apiVersion: cloud.example.org/v1, kind: Key}}"),
			entry(`{name: alias, template: {apiVersion: cloud.example.org/v1, kind: Alias, spec: {key: "${resources.key.status.id}"}}}`),
			[]string{"xr.spec.?cache.orValue(false)", "xr.spec.?cache.orValue(false) && !resources.?key.?status.?id.hasValue()"})},
		"new XR":         {reason: "All is created.", after: []string{searchIsLast, searchIsLast + "---\n{apiVersion: example.org/v1, kind: App, metadata: {name: fresh}, spec: {}}\n"}, only: "fresh"},
		"refused XR":     {reason: "The others go on.", after: slices.Concat(versioning, []string{"size: 20", "size: 200"})},
		"fatal":          {reason: "One XR's failure does not stop another.", after: slices.Concat(versioning, []string{"{fromFieldPath: spec.size}", "{expression: 100 / (xr.spec.size - 10), toFieldPath: spec.size}"})},
		"deleted, fatal": {reason: "A deletion is listed beside the error of a later reconcile.", after: slices.Concat([]string{"name: cache", "name: redis"}, entry(`{name: late, template: {apiVersion: v1, kind: ConfigMap, data: {a: "${string(1 / (has(resources.redis) ? 0 : 1))}"}}}`))},
		"name taken":     {reason: "Another XR controls the object.", before: entry(`{name: one, condition: "xr.metadata.name == 'checkout'", base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}`), after: []string{"{name: search, namespace: web}", "{name: twin, namespace: shop}", "== 'checkout'", "!= ''"}, only: "twin|" + composition},
		"taken over": {reason: "An object that nothing controls is updated.", after: entry("{name: config, base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: new}}}"), state: func(objects []*object) []*object {
			return append(objects, &object{Object: parse(t, "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: web, uid: u}, data: {a: old}}")[0].Object()})
		}},
		"composed input":      {reason: "What one XR composes, another requires.", before: shared, after: []string{"zone: a", "zone: b"}, only: composition},
		"paused":              {reason: "It is listed, and not reconciled.", after: versioning, state: merged(t, "App", `metadata: {annotations: {crossplane.io/paused: "true"}}`), only: composition},
		"pinned":              {reason: "It stays on its revision.", after: versioning, state: all(withRevision, merged(t, "App", pinned)), only: composition},
		"selector":            {reason: "It stays on the last revision with its labels.", after: versioning, state: all(withRevision, merged(t, "App", "spec: {crossplane: {compositionUpdatePolicy: Automatic, compositionRevisionSelector: {matchLabels: {channel: stable}}}}")), only: composition},
		"GitOps":              {reason: "The labels that Argo CD adds to a file stay.", before: []string{"{team: pay}", "{team: pay, app.kubernetes.io/instance: shop}"}, after: []string{", app.kubernetes.io/instance: shop", ""}},
		"namespace":           {reason: "Other namespaces are left out.", after: versioning, only: composition, source: fleet.Source{Namespace: "web"}},
		"secret changed":      {reason: "Neither value is shown.", after: []string{"lowerAscii()", "upperAscii()", "db://", "sql://"}},
		"secret removed":      {reason: "Only the older Composition knows that the value is secret.", after: []string{"        patches:\n" + userPatch, ""}, only: composition},
		"secret, no Secrets":  {reason: "The older Composition's flows are enough to tell.", after: []string{"        patches:\n" + userPatch, "", requirement, ""}, only: composition, state: without("Secret")},
		"secret, nested":      {reason: "An old secret is followed into a nested XR.", before: []string{netPatch, netPatch + strings.Replace(userPatch, "spec.login", "spec.cidr", 1)}, after: []string{strings.Replace(userPatch, "spec.login", "spec.cidr", 1), ""}, only: composition},
		"secret key":          {reason: "An old secret is masked in a path too.", before: []string{"kind: User}", `kind: User, spec: {keys: {"${required.admin[0].data.password}": x}}}`}, after: []string{`"${required.admin[0].data.password}": x`, "other: x", "        patches:\n" + userPatch, "", requirement, ""}, only: composition},
		"secret, no older":    {reason: "Without the older Composition, the Secret's data gives an old value away.", before: dsn, after: noDSN, only: composition, state: without("Composition")},
		"secret, neither":     {reason: "Without the Secret too, any old string could be one.", before: dsn, after: slices.Concat(noDSN, versioning), only: composition, state: all(without("Composition"), withoutDBSecret)},
		"secret, source gone": {reason: "The resource that a secret came from may be deleted in the same plan.", before: dsn, after: slices.Concat(noDSN, []string{"- name: db\n", "- name: db\n        condition: \"false\"\n"}), only: composition, state: without("Composition")},
		"secret, by name":     {reason: "Without the older Composition, a name gives a value away at any depth.", before: []string{"kind: Cache}", "kind: Cache, spec: {env: [{name: DB_PASSWORD, value: swordfish}, {name: MODE, value: fast}], users: [{token: marlin}]}}"}, after: []string{", spec: {env: [{name: DB_PASSWORD, value: swordfish}, {name: MODE, value: fast}], users: [{token: marlin}]}", ""}, only: composition, state: without("Composition")},
		"secret, by form":     {reason: "So does its form.", before: []string{"acl: private", "acl: private, a: 'sql://me:marlin@db', b: Xk29fjQ0aaLm"}, after: []string{"private, a: 'sql://me:marlin@db', b: Xk29fjQ0aaLm", "public"}, only: composition, state: without("Composition")},
		"secret, any Secret":  {reason: "So does a Secret that nothing asks for any more.", after: []string{"        patches:\n" + userPatch, "", requirement, ""}, only: composition, state: all(without("Composition"), merged(t, "User", "spec: {login: x battery-staple}"))},
		"moved, kept":         {reason: "An object that outlives its XR has no controller, so another can take it over.", from: true, before: []string{"${secrets.db.password}", "", "kind: Vault}", "kind: Vault, metadata: {name: v}}"}, after: []string{"name: search", "name: find"}},
		"moved, unknown": {reason: "An XR outside the namespace may give the object up.", before: entry(`{name: one, condition: "xr.metadata.name == 'search'", base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}`), after: []string{"== 'search'", "== 'checkout'"}, only: composition, source: fleet.Source{Namespace: "shop"}, state: func(objects []*object) []*object {
			u := objects[slices.IndexFunc(objects, func(u *object) bool { return u.GetKind() == "ConfigMap" })]
			u.SetNamespace("")
			return objects
		}},
		"moved":               {reason: "One XR creates an object once another has deleted it.", before: slices.Concat([]string{"namespace: web", "namespace: shop", "{name: db}", "{name: shared}"}, entry(`{name: one, condition: "xr.metadata.name == 'search'", base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}`)), after: []string{"== 'search'", "== 'checkout'"}, only: composition},
		"UID":                 {reason: "After a UID in the references, Crossplane has deleted, but applies nothing.", after: []string{"{fromFieldPath: spec.size}", "{fromFieldPath: metadata.uid}", "name: bucket", "name: files"}, only: composition, source: fleet.Source{Namespace: "shop"}},
		"UID, open XRD":       {reason: "If the references take it, only its own resource is rejected.", before: []string{"spec:\n            type: object\n", "spec:\n            type: object\n            x-kubernetes-preserve-unknown-fields: true\n"}, after: []string{"{fromFieldPath: spec.size}", "{fromFieldPath: metadata.uid}", "name: bucket", "name: files"}, only: composition, source: fleet.Source{Namespace: "shop"}},
		"no references":       {reason: "A dump that was written by hand may have only owner references, and no UIDs.", after: []string{"name: bucket", "name: files"}, state: byHand},
		"no nested XRs":       {reason: "Their resources are not new.", state: without("Net"), only: composition},
		"collision":           {reason: "Two XRs cannot create one object.", before: []string{"namespace: web", "namespace: shop", "{name: db}", "{name: shared}"}, after: entry("{name: config, base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}")},
		"no Function":         {reason: "A Function that is not installed fails every XR.", before: []string{"data: {region: north}\n", "data: {region: north}\n---\n{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: function-patchwork}}\n"}, after: []string{"{name: function-patchwork}", "{name: function-pachwork}"}, only: composition},
		"server-side":         {reason: "Server-side apply removes a field that an old annotation does not have.", after: []string{"cache: true, ", ""}, state: merged(t, "App", `metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}"}, managedFields: [{manager: argocd-controller, operation: Apply, apiVersion: example.org/v1, fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:cache": {}, "f:size": {}}}}]}`)},
		"untracked, list":     {reason: "Without managedFields, another's item in a list that does not change is not removed.", state: all(merged(t, "Bucket", "spec: {rules: [{days: 1}, {days: 7, prefix: logs}]}"), untracked)},
		"from, condition":     {reason: "A resource that a status decides on may exist.", from: true, before: []string{"${secrets.db.password}", "", "xr.spec.?cache.orValue(false)", "xr.spec.?cache.orValue(false) && has(resources.db.status.id)"}, after: []string{"cache: true, ", ""}},
		"no Secrets":          {reason: "Only what reads them is unknown.", after: versioning, state: withoutDBSecret},
		"no kind":             {reason: "A resource that the dump lacks is not created, and what reads it is unknown.", after: versioning, state: without("VPC")},
		"no kind, gone":       {reason: "Nor is its deletion missed.", after: []string{"cache: true, ", ""}, state: without("Cache")},
		"no kind, taken":      {reason: "An object that another XR references is not created.", before: slices.Concat([]string{"namespace: web", "namespace: shop", "{name: db}", "{name: shared}"}, entry(`{name: one, condition: "xr.metadata.name == 'search'", base: {apiVersion: v1, kind: ConfigMap, metadata: {name: c, generateName: c-}}}`)), after: []string{"== 'search'", "!= ''"}, only: composition, state: without("ConfigMap")},
		"no object, required": {reason: "Nor is it absent for a step that requires it.", before: slices.Concat(shared, asConfigMap, asConfigMap), only: "metadata: {name: net}", state: merged(t, "ConfigMap", "metadata: {name: other}")},
		"no object, labels":   {reason: "It may have the labels that a step asks for.", before: slices.Concat(shared, asConfigMap, asConfigMap, []string{`nameExpression: "'zones'"`, `labelsExpression: "{'crossplane.io/composite': 'checkout'}"`}), only: "metadata: {name: net}", state: merged(t, "ConfigMap", "metadata: {name: other}"), source: fleet.Source{Namespace: "web"}},
		"no object, given":    {reason: "The files may have it.", before: slices.Concat(shared, asConfigMap, asConfigMap), after: []string{searchIsLast, searchIsLast + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: zones, namespace: shop}, data: {zone: c}}\n"}, only: "zone: c", state: merged(t, "ConfigMap", "metadata: {name: other}"), source: fleet.Source{Namespace: "web"}},
		"no nested XR": {reason: "One that its parent references is not passed over.", after: []string{"name: vpc", "name: network"}, only: "metadata: {name: net}", state: func(objects []*object) []*object {
			return slices.DeleteFunc(objects, func(u *object) bool { return u.GetKind() == "Net" && u.GetNamespace() == "web" })
		}},
		"no XRs":          {reason: "Their resources show that they exist.", state: without("App", "Net"), only: composition},
		"no parent":       {reason: "It may act on its nested XR's status.", after: []string{"fromFieldPath: status.id", "fromFieldPath: kind"}, state: without("App"), only: "metadata: {name: net}"},
		"no revision":     {reason: "What a pinned XR runs is not known.", state: merged(t, "App", pinned), only: composition, source: fleet.Source{Namespace: "web"}},
		"no environment":  {reason: "A required kind that the dump lacks is not an empty one.", state: without("EnvironmentConfig"), only: composition, source: fleet.Source{Namespace: "web"}},
		"no version":      {reason: "Another version may have other fields.", state: merged(t, "Cache", "apiVersion: cloud.example.org/v2")},
		"untracked":       {reason: "Without managedFields, a field that was never applied is not in doubt.", after: versioning, state: untracked},
		"untracked, gone": {reason: "One that was is.", after: []string{"acl: private, ", ""}, state: untracked},
		"step not run":    {reason: "Nothing is known of its XRs.", after: []string{"  - step: environment\n", "  - {step: other, functionRef: {name: function-kcl}}\n  - step: environment\n"}, only: composition, source: fleet.Source{Namespace: "web"}},
		"nested not run": {reason: "A nested XR that nothing changes need not be run.", after: versioning, only: composition, state: func(objects []*object) []*object {
			return slices.DeleteFunc(objects, func(u *object) bool { return u.GetName() == "net" })
		}},
		"from":          {reason: "What the older files hold back is unknown.", from: true, after: slices.Concat(versioning, []string{"name: cache", "name: redis"})},
		"from, XR gone": {reason: "What the paths lack is deleted.", from: true, before: []string{"${secrets.db.password}", ""}, after: []string{"name: search", "name: find"}},
		"from, status":  {reason: "A change to what reads a status cannot be seen.", from: true, before: []string{"${secrets.db.password}", ""}, after: []string{"fromFieldPath: status.id", "fromFieldPath: status.arn", "toFieldPath: spec.vpc}", "toFieldPath: spec.network}"}},
	}
}

func edit(t *testing.T, text string, pairs []string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(text, pair[0]) {
			t.Fatalf("the files have no %q", pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func (s scenario) plan(t *testing.T) *Plan {
	platform, err := os.ReadFile("testdata/platform.yaml")
	must(t, err)
	before := edit(t, string(platform), s.before)
	docs := strings.Split(edit(t, before, s.after), "---\n")
	for i, d := range docs {
		if !slices.ContainsFunc(strings.Split(s.only, "|"), func(text string) bool { return strings.Contains(d, text) }) {
			docs[i] = strings.Repeat("\n", strings.Count(d, "\n"))
		}
	}
	after := strings.Join(docs, "---\n")
	if s.from {
		path := filepath.Join(t.TempDir(), "old.yaml")
		must(t, os.WriteFile(path, []byte(before), 0o600))
		return planOf(t, after, nil, fleet.Source{From: []string{path}})
	}
	objects := deploy(t, before)
	if s.state != nil {
		objects = s.state(objects)
	}
	return planOf(t, after, dump(t, objects), s.source)
}

func TestPlans(t *testing.T) {
	const path = "testdata/plans.txtar"
	want, err := txtar.ParseFile(path)
	must(t, err)
	got := &txtar.Archive{}
	for name, s := range scenarios(t) {
		t.Run(name, func(t *testing.T) {
			var text, other strings.Builder
			p := s.plan(t)
			must(t, p.WriteText(&text, terminal.Palette{}))
			must(t, p.WriteJSON(&other))
			if shown := strings.ToLower(other.String()); strings.Contains(shown, password) || strings.Contains(shown, "ymf0dgvyes") {
				t.Errorf("the plan shows a secret:\n%s", &other)
			}
			got.Files = append(got.Files, txtar.File{Name: name, Data: []byte(text.String())})
			var expected string
			if i := slices.IndexFunc(want.Files, func(f txtar.File) bool { return f.Name == name }); i >= 0 {
				expected = string(want.Files[i].Data)
			}
			if diff := cmp.Diff(expected, text.String()); diff != "" && !*update {
				t.Errorf("%s\n-want, +got:\n%s", s.reason, diff)
			}
		})
	}
	if *update {
		slices.SortFunc(got.Files, func(a, b txtar.File) int { return strings.Compare(a.Name, b.Name) })
		must(t, os.WriteFile(path, txtar.Format(got), 0o600))
	}
}
