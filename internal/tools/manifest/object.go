package manifest

import (
	"fmt"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kyaml "sigs.k8s.io/yaml"
)

// FromObject returns an object of a cluster as a Document. Its positions have the object's name, and no line.
func FromObject(u *unstructured.Unstructured) *Document {
	f := &File{Name: fmt.Sprintf("<%s %s>", u.GetKind(), u.GetName()), lines: func() []string { return nil }}
	f.Documents = []*Document{{File: f, Root: &yaml.Node{}, Node: &yaml.Node{Kind: yaml.MappingNode}, Value: u.Object}}
	return f.Documents[0]
}

// WithLines returns a Document from FromObject with the lines that "kubectl get -o yaml" gives it, and any other as it is.
func (d *Document) WithLines() (*Document, error) {
	if d.Node.Line > 0 {
		return d, nil
	}
	u := (&unstructured.Unstructured{Object: d.Object()}).DeepCopy()
	u.SetManagedFields(nil)
	text, err := kyaml.Marshal(u.Object)
	if err != nil {
		return nil, fileError(d.File.Name, err)
	}
	f, err := parseText(d.File.Name, string(text))
	if err != nil {
		return nil, err
	}
	return f.Documents[0], nil
}

// HasWebhook reports whether a webhook converts between a definition's versions, which may then differ in any way.
func (d *Definition) HasWebhook() bool { return d.Text("spec", "conversion", "strategy") == "Webhook" }
