package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// An object is a JSON value that should be an Item, or a list of them.
type object struct {
	Item

	// items is the JSON of that field, and next the token for a list's next page.
	items, next string
}

// parseObject takes valid and compact JSON. A field of the wrong type counts as absent.
func parseObject(text string) *object {
	o := &object{Item: Item{json: text}}
	var metadata string
	for key, value := range members(text) {
		switch key {
		case "apiVersion":
			gv, _ := schema.ParseGroupVersion(unquote(value))
			o.Group, o.Version = gv.Group, gv.Version
		case "kind":
			o.Kind = unquote(value)
		case "items":
			o.items = value
		case "metadata":
			metadata = value
		}
	}
	for key, value := range members(metadata) {
		switch key {
		case "name":
			o.Name = unquote(value)
		case "namespace":
			o.Namespace = unquote(value)
		case "resourceVersion":
			o.resourceVersion = unquote(value)
		case "continue":
			o.next = unquote(value)
		case "labels":
			o.Labels = map[string]string{}
			for label, text := range members(value) {
				o.Labels[label] = unquote(text)
			}
		case "ownerReferences":
			o.Controller = controller(value)
		}
	}
	return o
}

func controller(references string) *metav1.OwnerReference {
	for _, r := range elements(references) {
		if member(r, "controller") != "true" {
			continue
		}
		owner := &metav1.OwnerReference{
			APIVersion: unquote(member(r, "apiVersion")),
			Kind:       unquote(member(r, "kind")),
			Name:       unquote(member(r, "name")),
			UID:        types.UID(unquote(member(r, "uid"))),
			Controller: new(true),
		}
		if block := member(r, "blockOwnerDeletion"); block == "true" || block == "false" {
			owner.BlockOwnerDeletion = new(block == "true")
		}
		return owner
	}
	return nil
}

// isList tells a list from an object whose kind merely ends in List.
func (o *object) isList() bool {
	return strings.HasSuffix(o.Kind, "List") && (strings.HasPrefix(o.items, "[") || o.items == "null" && o.Name == "")
}

// itemType is the type of a list's items. It has no kind for a plain List.
func (o *object) itemType() schema.GroupVersionKind {
	return o.GroupVersion().WithKind(strings.TrimSuffix(o.Kind, "List"))
}

// item checks that o is one whole object. It takes the type of its list if it has none, because the API server leaves that
// out for built-in kinds.
func (o *object) item(listed schema.GroupVersionKind) (*Item, error) {
	if o.json[0] != '{' {
		return nil, errors.New("this is not a Kubernetes object; dump with kubectl get -o yaml or -o json")
	}
	if o.Empty() && listed.Kind != "" && o.Name != "" {
		apiVersion, _ := json.Marshal(listed.GroupVersion().String())
		kind, _ := json.Marshal(listed.Kind)
		o.GroupVersionKind = listed
		o.json = fmt.Sprintf(`%s,"apiVersion":%s,"kind":%s}`, o.json[:len(o.json)-1], apiVersion, kind)
	}
	switch {
	case o.items != "" && (o.Kind == "" || o.Name == ""):
		return nil, errors.New("the list that starts here is missing kind: List, which kubectl writes after the items" + cutShort)
	case o.Kind == "":
		return nil, errors.New("the object has no kind" + cutShort)
	case o.Version == "":
		return nil, errors.New("the object has no valid apiVersion")
	case o.Name == "":
		return nil, errors.New("the object has no metadata.name that is a string" + cutShort)
	}
	return &o.Item, nil
}

const cutShort = "; if the dump was cut short, create it again"
