// Package casetest builds requests for tests, from case files and at random, and holds responses to what a case says.
package casetest

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"sigs.k8s.io/yaml"
)

const environmentKey = "apiextensions.crossplane.io/environment"

// An Object is a JSON object.
type Object = map[string]any

// A Case is a request, in short, and claims about its response. A case file is a YAML list of them.
type Case struct {
	// Name states the rule that the case shows.
	Name string

	Input Object
	// Resource is short for one entry named r. Its base, like every resource here, is laid over a Thing.
	Resource Object
	// XR is laid over an XR named x.
	XR          Object
	Environment Object
	// Observed resources are named x-NAME. Secrets are their connection details.
	Observed map[string]Object
	Secrets  map[string]map[string]string
	Desired  map[string]Object
	// Request is laid over the whole request, as protobuf JSON.
	Request Object
	// Value and Transforms are short for one patch from spec.in to spec.out, and Gives for what that writes.
	Value, Gives any
	Transforms   []any

	// Want has paths into the response's View with their values, and Missing paths that lead nowhere.
	Want    Object
	Missing []string
	// Fatal, Warning and Normal are words that the results of that severity have. A result of a severity that has no
	// words fails the case.
	Fatal, Warning, Normal []string
	// Problems are all the lines of a rejection, but for its heading.
	Problems []string
	// Unsaid are words that no result has.
	Unsaid []string
}

// Load reads the case files in a folder.
func Load(t testing.TB, dir string) []Case {
	files, err := filepath.Glob(filepath.Join(dir, "*.cases.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("cannot find case files in %s: %v", dir, err)
	}
	var all []Case
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range Parse[[]Case](string(text)) {
			c.Name = strings.TrimSuffix(filepath.Base(file), ".cases.yaml") + "/" + c.Name
			all = append(all, c)
		}
	}
	return all
}

// Parse reads YAML that a test has written, and panics at a mistake in it.
func Parse[T any](text string) (parsed T) {
	check(yaml.Unmarshal([]byte(text), &parsed, yaml.DisallowUnknownFields))
	return parsed
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// Thing returns the least that a resource can be.
func Thing() Object { return Object{"apiVersion": "example.org/v1", "kind": "Thing"} }

// Message returns the case's request.
func (c Case) Message() *fnv1.RunFunctionRequest {
	if c.Transforms != nil {
		c.XR = Overlay(c.XR, Object{"spec": Object{"in": c.Value}})
		c.Resource = Object{"patches": []any{Object{"fromFieldPath": "spec.in", "toFieldPath": "spec.out", "transforms": c.Transforms}}}
	}
	if c.Resource != nil {
		c.Input = Overlay(c.Input, Object{"resources": []any{Overlay(Object{"name": "r", "base": Thing()}, c.Resource)}})
	}
	observed, desired := Object{}, Object{}
	for name, object := range c.Observed {
		details := map[string][]byte{}
		for key, text := range c.Secrets[name] {
			details[key] = []byte(text)
		}
		observed[name] = Object{"resource": Overlay(Thing(), Object{"metadata": Object{"name": "x-" + name}}, object), "connectionDetails": details}
	}
	for name, object := range c.Desired {
		desired[name] = Object{"resource": Overlay(Thing(), object)}
	}
	xr := Overlay(Object{"apiVersion": "example.org/v1", "kind": "XR", "metadata": Object{"name": "x"}}, c.XR)
	request := Object{
		"input":    Overlay(Object{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}, c.Input),
		"observed": Object{"composite": Object{"resource": xr}, "resources": observed},
		"desired":  Object{"resources": desired},
	}
	if c.Environment != nil {
		request["context"] = Object{environmentKey: c.Environment}
	}
	text, err := json.Marshal(Overlay(request, c.Request))
	check(err)
	req := &fnv1.RunFunctionRequest{}
	check(protojson.Unmarshal(text, req))
	return req
}

// Encode returns a message's bytes. Its maps come in a new order each time, as from Crossplane.
func Encode(m proto.Message) []byte {
	b, err := proto.Marshal(m)
	check(err)
	return b
}

// Overlay returns the layers, each merged over those before it. Only objects merge.
func Overlay(bottom Object, layers ...Object) Object {
	out := Object{}
	maps.Copy(out, bottom)
	for _, layer := range layers {
		for key, top := range layer {
			under, wasObject := out[key].(Object)
			if over, isObject := top.(Object); isObject && wasObject {
				top = Overlay(under, over)
			}
			out[key] = top
		}
	}
	return out
}
