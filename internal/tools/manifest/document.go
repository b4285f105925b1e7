package manifest

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Document is one YAML document, or one item of a List. A Reader hands the
// same one to all who ask, so copy it before changing it.
type Document struct {
	File *File
	// Root is the YAML document node, which holds the outermost comments. The
	// items of a List share one.
	Root *yaml.Node
	// Node is the tree that Value was made from.
	Node *yaml.Node
	// Value is as Kubernetes decodes JSON: map[string]any, []any, string,
	// int64, float64 or bool, with nil for null inside.
	//
	// A large CRD from Reader.Read lacks spec.versions and all after it, and its Node is empty, until Complete is called.
	// Resource calls it, and so does a Definition that is asked for a version.
	Value any

	// rest parses what a CRD lacks, and is nil for any other document.
	rest       func() error
	definition *Definition
}

// Object returns the document's fields, or nil if it is not an object.
func (d *Document) Object() map[string]any {
	obj, _ := d.Value.(map[string]any)
	return obj
}

// Text returns the string under the given keys, or "" if there is none.
func (d *Document) Text(keys ...string) string {
	s, _, _ := unstructured.NestedString(d.Object(), keys...)
	return s
}

// Kind returns the document's kind, if it has one.
func (d *Document) Kind() string { return d.Text("kind") }

// Name returns the document's metadata.name, if it has one.
func (d *Document) Name() string { return d.Text("metadata", "name") }

// GroupVersionKind returns the document's type, as far as it states one.
func (d *Document) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(d.Text("apiVersion"), d.Kind())
}

// Describe says what the document is, for a message.
func (d *Document) Describe() string {
	switch {
	case d.Object() == nil:
		return describeValue(reflect.TypeOf(d.Value))
	case d.Kind() == "":
		return "an object with no kind"
	case d.Text("apiVersion") == "":
		return d.Kind() + " with no apiVersion"
	case d.Name() == "":
		return d.Kind()
	}
	return fmt.Sprintf("%s %q", d.Kind(), d.Name())
}

// Resource returns a copy of the document as a Kubernetes object. It is an
// error if the document has no type, or metadata that Kubernetes would reject
// and that the unstructured accessors would drop in silence.
func (d *Document) Resource() (*unstructured.Unstructured, error) {
	if d.Kind() == "" || d.Text("apiVersion") == "" {
		return nil, d.Errorf("", "expected a Kubernetes resource, found %s", d.Describe())
	}
	if err := d.Complete(); err != nil {
		return nil, err
	}
	var meta struct {
		Name        string         `json:"name"`
		Namespace   string         `json:"namespace"`
		UID         string         `json:"uid"`
		Labels      map[string]any `json:"labels"`
		Annotations map[string]any `json:"annotations"`
	}
	if err := d.Decode("metadata", d.Object()["metadata"], &meta); err != nil {
		return nil, err
	}
	for i, entries := range []map[string]any{meta.Labels, meta.Annotations} {
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			place := value.Fields("metadata", []string{"labels", "annotations"}[i], key)
			if err := d.Decode(program.Place(place.String()), entries[key], new(string)); err != nil {
				return nil, err
			}
		}
	}
	return (&unstructured.Unstructured{Object: d.Object()}).DeepCopy(), nil
}

// Decode decodes v, the value at a place in the document or a part of it, into
// a Go type with JSON tags. Unknown fields are ignored. Its error is a *diagnostic.Diagnostic.
func (d *Document) Decode(place program.Place, v, into any) error {
	data, err := json.Marshal(v)
	if err == nil {
		err = kjson.Unmarshal(data, into)
	}
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		for _, key := range strings.FieldsFunc(e.Field, func(r rune) bool { return r == '.' }) {
			place = place.Field(key)
		}
		found, _, _ := strings.Cut(e.Value, " ")
		return d.Errorf(place, "%s has %s where it needs %s", place, jsonKinds[found], describeValue(e.Type))
	}
	return d.Errorf(place, "cannot decode %s: %v", d.Describe(), err)
}

var jsonKinds = map[string]string{"string": "a string", "number": "a number", "bool": "true or false", "array": "a list", "object": "a map"}

func describeValue(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return jsonKinds["string"]
	case reflect.Bool:
		return jsonKinds["bool"]
	case reflect.Slice:
		return jsonKinds["array"]
	case reflect.Map, reflect.Struct:
		return jsonKinds["object"]
	default:
		return jsonKinds["number"]
	}
}

// One returns the only document of a file or folder that matches. If there is
// none or more than one, the error says what was found in place of want, which
// reads like "a Composition".
func (r *Reader) One(path, want string, match func(*Document) bool) (*Document, error) {
	docs, err := r.Read(path)
	if err != nil {
		return nil, err
	}
	return OneOf(path, docs, want, match)
}

// OneOf is One for the documents that were read from a path.
func OneOf(path string, docs []*Document, want string, match func(*Document) bool) (*Document, error) {
	var found *Document
	for _, d := range docs {
		if !match(d) {
			continue
		}
		if found != nil {
			return nil, d.Errorf("", "expected %s and found two: %s here, and %s at %s", want, d.Describe(), found.Describe(), found.At())
		}
		found = d
	}
	if found == nil {
		return nil, NotFound(path, want, docs)
	}
	return found, nil
}

// NotFound says that a path has docs in place of want.
func NotFound(path, want string, docs []*Document) *diagnostic.Diagnostic {
	if IsFolder(path) {
		return diagnostic.Errorf(diagnostic.Position{File: path}, "expected %s, but the folder has none", want)
	}
	switch len(docs) {
	case 0:
		return diagnostic.Errorf(diagnostic.Position{File: displayName(path)}, "expected %s, but the file is empty", want)
	case 1:
		return docs[0].Errorf("kind", "expected %s, found %s", want, docs[0].Describe())
	}
	return docs[0].Errorf("kind", "expected %s, found %s and %d more", want, docs[0].Describe(), len(docs)-1)
}
