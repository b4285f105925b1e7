package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
)

// pages returns the text of the README and each page of docs, by path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, "README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[filepath.ToSlash(path)] = string(text)
	}
	return texts
}

// A docExample is a YAML block of the docs whose documents each start with a comment that names one of these fields.
type docExample struct {
	Input, XR, Context, Gives map[string]any
	Observed, Desired         map[string]map[string]any
	Secrets                   map[string]map[string]string
	Required                  map[string][]map[string]any
}

func TestDocExamples(t *testing.T) {
	block, ran := regexp.MustCompile("(?s)```yaml\n(# Input\n.*?)```"), 0
	for path, text := range pages(t) {
		for _, at := range block.FindAllStringSubmatchIndex(text, -1) {
			ran++
			t.Run(fmt.Sprintf("%s:%d", path, strings.Count(text[:at[0]], "\n")+1), func(t *testing.T) {
				example := parseDocExample(t, text[at[2]:at[3]])
				got := fieldpath.Pave(example.run(t))
				for path, want := range example.Gives {
					value, _ := got.GetValue(path) // Null stands for nothing there.
					if diff := cmp.Diff(want, value); diff != "" {
						t.Errorf("%s: -want, +got:\n%s", path, diff)
					}
				}
				if fatal, _ := got.GetValue("fatal"); fatal != nil && example.Gives["fatal"] == nil {
					t.Errorf("fatal result: %s", fatal)
				}
			})
		}
	}
	if ran == 0 {
		t.Error("the docs have no examples")
	}
}

func parseDocExample(t *testing.T, text string) *docExample {
	var sections strings.Builder
	for document := range strings.SplitSeq(text, "---\n") {
		name, body, _ := strings.Cut(strings.TrimPrefix(document, "# "), "\n")
		fmt.Fprintf(&sections, "%s:\n  %s\n", name, strings.ReplaceAll(body, "\n", "\n  "))
	}
	example := &docExample{}
	if err := yaml.UnmarshalStrict([]byte(sections.String()), example); err != nil || len(example.Gives) == 0 {
		t.Fatalf("not an example that gives something: %v", err)
	}
	return example
}

// run returns the response to the example in the shape that its Gives describes.
func (e *docExample) run(t *testing.T) map[string]any {
	resource := func(name string, fields map[string]any) map[string]any {
		object := map[string]any{"apiVersion": "cloud.example.org/v1", "kind": "Thing", "metadata": map[string]any{"name": name}}
		maps.Copy(object, fields)
		details := map[string][]byte{}
		for key, text := range e.Secrets[name] {
			details[key] = []byte(text)
		}
		return map[string]any{"resource": object, "connectionDetails": details}
	}
	state := func(objects map[string]map[string]any) map[string]any {
		resources := map[string]any{}
		for name, fields := range objects {
			resources[name] = resource(name, fields)
		}
		return map[string]any{"resources": resources}
	}
	observed, required := state(e.Observed), map[string]any{}
	observed["composite"] = resource("example", e.XR)

	call := func() *fnv1.RunFunctionResponse {
		text, _ := json.Marshal(map[string]any{"input": e.Input, "observed": observed, "desired": state(e.Desired), "context": e.Context, "requiredResources": required})
		req := &fnv1.RunFunctionRequest{}
		if err := protojson.Unmarshal(text, req); err != nil {
			t.Fatal(err)
		}
		rsp, err := compose.RunMessage(t.Context(), req, compose.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return rsp
	}
	for name := range call().GetRequirements().GetResources() {
		var items []any
		for _, fields := range e.Required[name[:strings.LastIndex(name, "-")]] {
			items = append(items, resource("", fields))
		}
		required[name] = map[string]any{"items": items}
	}
	return docView(call())
}

func docView(rsp *fnv1.RunFunctionResponse) map[string]any {
	xr := rsp.GetDesired().GetComposite()
	resources, ready, connection, conditions := map[string]any{}, map[string]any{}, map[string]any{}, map[string]any{}
	view := map[string]any{"xr": xr.GetResource().AsMap(), "resources": resources, "ready": ready, "connection": connection, "conditions": conditions}
	if xr.GetReady() == fnv1.Ready_READY_FALSE {
		view["xrReady"] = false
	}
	for name, r := range rsp.GetDesired().GetResources() {
		if resources[name] = r.GetResource().AsMap(); r.GetReady() == fnv1.Ready_READY_TRUE {
			ready[name] = true
		}
	}
	for key, text := range xr.GetConnectionDetails() {
		connection[key] = string(text)
	}
	for _, c := range rsp.GetConditions() {
		conditions[c.GetType()] = map[string]any{"reason": c.GetReason(), "message": c.GetMessage()}
	}
	lists := map[fnv1.Severity]string{fnv1.Severity_SEVERITY_WARNING: "warnings", fnv1.Severity_SEVERITY_NORMAL: "notes"}
	for _, result := range rsp.GetResults() {
		if list, ok := lists[result.GetSeverity()]; ok {
			said, _ := view[list].([]any)
			view[list] = append(said, result.GetMessage())
		} else {
			view["fatal"] = result.GetMessage()
		}
	}
	return view
}

func TestDocLinks(t *testing.T) {
	link, heading, unslugged := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^a-z0-9 _-]`)
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	texts := pages(t)
	for page, text := range texts {
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, "code"), -1) {
			target := page
			if m[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), m[1]))
			}
			_, err := os.Stat(target)
			found := m[2] == ""
			for _, h := range heading.FindAllStringSubmatch(texts[target], -1) {
				found = found || m[2] == strings.ReplaceAll(unslugged.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
			}
			if err != nil || !found {
				t.Errorf("%s links to %s#%s, which is not there", page, m[1], m[2])
			}
		}
		if page != "README.md" && !strings.Contains(texts["README.md"], "("+page+")") {
			t.Errorf("the README does not list %s", page)
		}
	}
}
