package state

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

type reference struct {
	schema.GroupKind
	objectName
}

// references returns the objects that the XRs among some items list as their resources.
func references(items []*Item) map[reference]bool {
	all := map[reference]bool{}
	for _, item := range items {
		if !strings.Contains(item.json, `"resourceRefs":`) {
			continue
		}
		spec := member(item.json, "spec")
		for _, ref := range elements(cmp.Or(member(member(spec, "crossplane"), "resourceRefs"), member(spec, "resourceRefs"))) {
			text := func(key string) string { return unquote(member(ref, key)) }
			kind := schema.FromAPIVersionAndKind(text("apiVersion"), text("kind")).GroupKind()
			all[reference{kind, objectName{cmp.Or(item.Namespace, text("namespace")), text("name")}}] = true
		}
	}
	return all
}
