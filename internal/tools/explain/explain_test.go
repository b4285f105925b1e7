package explain

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// A fixture is YAML in flow style. In it $THING and $SECRET are types, $UP is a transform that makes a value
// unlike the one that was planted, and $B64 is the marker in base64.
type fixture struct {
	input, xr string
	// observed are resources' fields, by name.
	observed map[string]string
	required string
	context  string
	step     string
	crd      string
}

const marker = "marker-7f3a"

var (
	encodedMarker = base64.StdEncoding.EncodeToString([]byte(marker))
	shorthands    = strings.NewReplacer(
		"$THING", "apiVersion: e.org/v1, kind: Thing", "$SECRET", "apiVersion: v1, kind: Secret", "$B64", encodedMarker, "$M", marker,
		"$OBJECT", "apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object",
		"$UP", "{type: string, string: {type: Convert, convert: ToUpper}}", "$DECODE", "{type: string, string: {type: Convert, convert: FromBase64}}",
	)
)

func (f fixture) load(t testing.TB) (*cluster.Cluster, *cluster.XR) {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	parse := func(format string, args ...any) *manifest.Document {
		file, err := manifest.Parse("f", strings.NewReader(shorthands.Replace(fmt.Sprintf(format, args...))))
		must(err)
		return file.Documents[0]
	}
	c, xr := cluster.New(manifest.NewDefinitions(parse("{%s}", f.crd))), &cluster.XR{Context: parse("{%s}", f.context).Object()}
	composition, err := parse(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, spec: {compositeTypeRef: {apiVersion: e.org/v1, kind: X},
  pipeline: [{step: s, functionRef: {name: function-patchwork}, input: {%s}, %s}]}}`, f.input, f.step).Composition()
	must(err)
	xr.Composition = cluster.NewComposition(composition)
	xr.Object, err = parse("{apiVersion: e.org/v1, kind: X, metadata: {name: xr, namespace: ns}, %s}", f.xr).Resource()
	must(err)
	for name, fields := range f.observed {
		u, err := parse("{metadata: {name: %s, namespace: ns, annotations: {crossplane.io/composition-resource-name: %[1]s}}, %s}", name, fields).Resource()
		must(err)
		c.AddComposed(xr, u)
	}
	if f.required != "" {
		u, err := parse("{$SECRET, metadata: {name: s, namespace: ns}, %s}", f.required).Resource()
		must(err)
		c.Add(u)
	}
	return c, xr
}

func shows(text string) bool {
	text = strings.ToLower(text)
	return strings.Contains(text, marker) || strings.Contains(text, strings.ToLower(encodedMarker))
}

func TestSecrets(t *testing.T) {
	const (
		reader  = "{name: s, base: {$SECRET}, patches: [{fromFieldPath: data.k, transforms: [$DECODE, $UP], %s}]}"
		control = "{name: control, base: {$THING}, patches: [{value: in-the-open, toFieldPath: spec.open}]}, "
	)
	toEnvironment := fmt.Sprintf(reader, "type: ToEnvironmentFieldPath, toFieldPath: db.password")
	toStatus := fmt.Sprintf(reader, "type: ToCompositeFieldPath, toFieldPath: status.password")
	secret := map[string]string{"s": "$SECRET, data: {k: $B64}"}
	entries := func(list ...string) string { return "resources: [" + control + strings.Join(list, ", ") + "]" }
	thing := func(patch string) string {
		return "{name: t, base: {$THING}, patches: [{toFieldPath: spec.out, " + patch + "}]}"
	}

	cases := map[string]struct {
		reason string
		fixture
	}{
		"Environment": {"It flows on through the environment.", fixture{observed: secret,
			input: entries(toEnvironment, thing("type: FromEnvironmentFieldPath, fromFieldPath: db.password"))}},
		"Parent": {"An object holds what is written into it.", fixture{observed: secret,
			input: entries(toEnvironment, thing("type: FromEnvironmentFieldPath, fromFieldPath: db, transforms: [{type: string, string: {type: Convert, convert: ToJson}}]"))}},
		"Context": {"The environment is part of the context.", fixture{observed: secret,
			input: entries(toEnvironment, thing(`expression: 'context["apiextensions.crossplane.io/environment"].db.password'`))}},
		"Combine": {"A combine shows its variables.", fixture{observed: secret,
			input: entries(toEnvironment, thing("type: CombineFromEnvironment, combine: {strategy: string, string: {fmt: '%s'}, variables: [{fromFieldPath: db.password}]}"))}},
		"Merge": {"A merge shows what its target had.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, base: {$THING}, patches: [{type: ToEnvironmentFieldPath, value: {a: b}, toFieldPath: db, policy: {toFieldPath: MergeObjects}}]}")}},
		"Status": {"An earlier patch reads what a later one wrote in the last reconcile, and the Secret is gone.", fixture{xr: "status: {password: MARKER-7F3A}",
			input: entries(thing("fromFieldPath: status.password"), toStatus)}},
		"Resource": {"A provider echoes what was patched in.", fixture{observed: map[string]string{"t": "$THING, status: {atProvider: {p: MARKER-7F3A}}"},
			input: entries(toEnvironment, "{name: t, base: {$THING}, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: db.password, toFieldPath: spec.forProvider.p}, {type: ToCompositeFieldPath, fromFieldPath: status.atProvider.p, toFieldPath: status.out}]}")}},
		"Live": {"A skipped patch writes the live value.", fixture{observed: map[string]string{"t": "$THING, spec: {out: MARKER-7F3A}"},
			input: entries(toEnvironment, thing("type: FromEnvironmentFieldPath, fromFieldPath: db.password, policy: {fromFieldPath: Required}"))}},
		"FailedTransform": {"The engine quotes a copy in an error.", fixture{observed: secret,
			input: entries(toEnvironment, thing("type: FromEnvironmentFieldPath, fromFieldPath: db.password, transforms: [{type: map, map: {a: b}}]"))}},
		"FailedCondition": {"So it does outside patches.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, base: {$THING}, condition: 'cidr(environment.db.password.replace(\"M\", \"m\")).prefixLength() > 0'}")}},
		"BadName": {"Crossplane quotes a name that it refuses.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, base: {$THING}, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: db.password, toFieldPath: metadata.name}]}")}},
		"Refused": {"The API server quotes a value that it refuses.", fixture{observed: secret,
			input: entries(toEnvironment, thing("type: FromEnvironmentFieldPath, fromFieldPath: db.password")),
			crd: `apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: e.org, scope: Namespaced, names: {kind: Thing, plural: things}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {open: {type: string}, out: {type: string, enum: [a]}}}}}}}]}`}},
		"Loop": {"Items are named by their keys.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, forEach: {in: '[environment.db.password]'}, base: {$THING}, patches: [{expression: each.value, toFieldPath: spec.out}]}")}},
		"IntoSecret": {"What ends in a Secret is secret on its way there.", fixture{xr: "spec: {password: $M}",
			input: "environment: {patches: [{fromFieldPath: spec.password, toFieldPath: p, transforms: [$UP]}]}, " +
				entries("{name: s, base: {$SECRET}, patches: [{type: FromEnvironmentFieldPath, fromFieldPath: p, toFieldPath: stringData.k, transforms: [{type: string, string: {type: Convert, convert: ToSha1}}]}]}")}},
		"Base": {"A base may hold the data.", fixture{input: entries("{name: s, base: {$SECRET, stringData: {k: $M}}}")}},
		"Wrapped": {"An Object reports its Secret.", fixture{observed: map[string]string{"o": "$OBJECT, spec: {forProvider: {manifest: {$SECRET}}}, status: {atProvider: {manifest: {$SECRET, data: {k: $B64}}}}"},
			input: entries("{name: o, base: {$OBJECT}, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: status.atProvider.manifest.data.k, toFieldPath: p, transforms: [$DECODE, $UP]}]}", thing("type: FromEnvironmentFieldPath, fromFieldPath: p"))}},
		"Required": {"A required Secret.", fixture{required: "data: {k: $B64}",
			input: `requiredResources: [{name: creds, apiVersion: v1, kind: Secret, nameExpression: '"s"', namespaceExpression: '"ns"'}], environment: {patches: [{expression: 'string(base64.decode(required.creds[0].data.k)).upperAscii()', toFieldPath: p}]}, ` +
				entries(thing("type: FromEnvironmentFieldPath, fromFieldPath: p"))}},
		"RequiredGone": {"A copy outlasts the required Secret.", fixture{xr: "status: {p: $M}",
			input: `requiredResources: [{name: creds, apiVersion: v1, kind: Secret, nameExpression: '"s"'}], environment: {patches: [{type: ToCompositeFieldPath, expression: 'required.creds.map(s, s.data.k)[?0]', toFieldPath: status.p}]}, ` +
				entries(thing("fromFieldPath: status.p"))}},
		"Credentials": {"Another function has copied a credential into the context.", fixture{required: "stringData: {k: $M}", context: "token: Bearer $M",
			step:  "credentials: [{name: c, source: Secret, secretRef: {namespace: ns, name: s}}]",
			input: entries(thing("expression: context.token.upperAscii()"))}},
		"Details": {"A provider shows a connection detail in its status too.", fixture{required: "stringData: {k: $M}",
			observed: map[string]string{"t": "$THING, spec: {writeConnectionSecretToRef: {name: s}}, status: {url: 'a:$M@b'}"},
			input:    entries("{name: t, base: {$THING}, patches: [{type: ToCompositeFieldPath, expression: self.status.url.upperAscii(), toFieldPath: status.out}]}")}},
		"Template": {"A template reads a Secret through vars.", fixture{observed: secret,
			input: "vars: {a: '${string(base64.decode(resources.s.data.k))}', b: '${vars.a.upperAscii()}'}, status: {out: ['${vars.b}']}, " +
				entries("{name: s, base: {$SECRET}}", "{name: t, vars: {c: 'x${vars.b}'}, template: {$THING, spec: {out: '${vars.c}', '${vars.b}': {a: '${xr.kind}', b: c}}}, patches: [{value: 1, toFieldPath: spec}]}")}},
		"TemplateKey": {"A computed key is part of the final value.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, template: {$THING, spec: {'${environment.db.password}': a}}}")}},
		"TemplateSecrets": {"A Secret's template reads a connection detail.", fixture{required: "stringData: {k: $M}", observed: map[string]string{"t": "$THING, spec: {writeConnectionSecretToRef: {name: s}}"},
			input: entries("{name: t, base: {$THING}}", "{name: c, template: {$SECRET, stringData: {k: '${secrets.t.k.upperAscii()}'}}}")}},
		"TemplateIntoSecret": {"What a template puts in a Secret is secret on its way there because a constant too.", fixture{xr: "spec: {password: $M}",
			input: "vars: {salt: $M-salt, p: '${xr.spec.password.upperAscii()}'}, " +
				entries("{name: s, template: {$SECRET, stringData: {k: '${hex(hash.sha256(vars.p + vars.salt))}', text: '$M-${xr.kind}', fixed: $M-fixed}}}")}},
		"Matrix": {"A matrix's parts make its keys, and those a resourceName.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, forEach: {matrix: {p: ['${environment.db.password}']}}, resourceName: 'n${each.key.lowerAscii()}x', template: {$THING, spec: {out: '${each.key.replace(\"M\", \"m\")}'}}}")}},
		"FailedVariable": {"The engine quotes a copy in a variable's error.", fixture{observed: secret,
			input: entries(toEnvironment, "{name: t, vars: {v: '${cidr(environment.db.password.replace(\"M\", \"m\")).prefixLength()}'}, template: {$THING, spec: {out: '${vars.v}'}}}")}},
		"Validation": {"A message quotes what only a provider's copy shows to be secret.", fixture{observed: secret, xr: "status: {copy: $M}",
			input: "validations: [{expression: 'false', message: '${xr.status.copy.upperAscii()}'}], " + entries()}},
		"DetailField": {"A field that is published as a detail.", fixture{observed: map[string]string{"t": "$THING, status: {p: $M}"},
			input: entries("{name: t, base: {$THING}, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.p, toFieldPath: status.out}], connectionDetails: [{name: p, fromFieldPath: status.p, transforms: [$UP]}]}")}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if !shows(unmasked(explain(t, tc.fixture))) {
				t.Fatalf("%s\nthe marker does not get anywhere to be masked: %s", tc.reason, unmasked(explain(t, tc.fixture)))
			}
			for _, field := range []string{"", "spec", "spec.out", "status", "stringData", "data", "db", "metadata", "nothing"} {
				e := explain(t, tc.fixture)
				out := &strings.Builder{}
				fmt.Fprintln(out, e.Narrow("", field), e.WriteText(out, terminal.Palette{}), e.WriteGraph(out), e.Failure(), e.secrets.Diagnostics(e.result.FindingDiagnostics()...), e.Narrow("nothing", ""))
				if shows(out.String()) {
					t.Fatalf("%s\nwith field %q the marker shows:\n%s", tc.reason, field, out)
				}
				if field == "" && e.patches != nil && !strings.Contains(out.String(), "in-the-open") {
					t.Errorf("%s\nwhat is no secret is masked too:\n%s", tc.reason, out)
				}
			}
		})
	}
}

// unmasked returns what an explanation has to show from.
func unmasked(e *Explanation) string {
	all := []any{e.result.Err, e.result.Findings}
	for _, r := range e.patches {
		all = append(all, r.Input, r.Variables, r.Transformed, r.Writes)
	}
	for _, c := range e.result.Composed {
		all = append(all, c.Resource)
	}
	return fmt.Sprint(all...)
}

func TestEscape(t *testing.T) {
	cases := map[string]struct{ reason, text, want string }{
		"Plain":    {"Paths stay readable.", "spec.a-b → région/1: x", "spec.a-b → région/1: x"},
		"Syntax":   {"A label cannot be ended.", `"]|;%%{#`, "#34;#93;#124;#59;#37;#37;#123;#35;"},
		"Markup":   {"Nor hold HTML or Markdown.", "- <b>`*_&", "#45; #60;b#62;#96;#42;#95;#38;"},
		"Icon":     {"Nor an icon.", "fa:fa-user", "fa#58;fa-user"},
		"Controls": {"Nor a new line.", "a\n\x1b", "a\ufffd\ufffd"},
	}
	for name, tc := range cases {
		if got := escape(tc.text); got != tc.want {
			t.Errorf("%s: %s\nwant %q, got %q", name, tc.reason, tc.want, got)
		}
	}
}

func BenchmarkExplain(b *testing.B) {
	for _, size := range []int{10, 100, 1000} {
		b.Run(fmt.Sprintf("resources=%d", size), func(b *testing.B) {
			f := fixture{xr: "spec: {a: 1, tags: {a: b}}", observed: map[string]string{}}
			var entries strings.Builder
			for i := range size {
				f.observed[fmt.Sprint("r", i)] = fmt.Sprintf("$THING, status: {id: id-%d, key: key-%[1]d}", i)
				fmt.Fprintf(&entries, `{name: r%d, base: {$THING}, connectionDetails: [{name: k%[1]d, fromFieldPath: status.key}], patches: [{fromFieldPath: spec.a},
  {fromFieldPath: spec.tags, policy: {toFieldPath: MergeObjects}}, {type: ToCompositeFieldPath, fromFieldPath: status.id, toFieldPath: status.r%[1]d}]},`, i)
			}
			f.input = "resources: [" + entries.String() + "]"
			c, xr := f.load(b)
			for b.Loop() {
				xr.Composition = cluster.NewComposition(xr.Composition.Composition) // Each run of the command compiles it.
				result := c.Reconcile(b.Context(), xr)
				if err := New(result, redact.New(result)).WriteText(io.Discard, terminal.Palette{}); err != nil || result.Err != nil {
					b.Fatal(err, result.Err)
				}
			}
		})
	}
}

func explain(t testing.TB, f fixture) *Explanation {
	c, xr := f.load(t)
	result := c.Reconcile(t.Context(), xr)
	return New(result, redact.New(result))
}
