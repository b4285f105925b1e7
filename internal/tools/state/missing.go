package state

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Reference names an XR's resource, or a claim's XR. Its namespace means nothing if the kind has none.
type Reference struct {
	Namespace, Name string
	// From is the XR or the claim.
	From *Item
}

func (r Reference) compare(o Reference) int {
	return cmp.Or(strings.Compare(r.Name, o.Name), strings.Compare(r.Namespace, o.Namespace))
}

func (x *index) Missing(kind schema.GroupKind) []Reference {
	if x.complete {
		return nil
	}
	return x.missing()[kind]
}

func (x *index) findMissing(items []*Item) map[schema.GroupKind][]Reference {
	missing := map[schema.GroupKind][]Reference{}
	add := func(from *Item, ref, namespace string) {
		kind := schema.FromAPIVersionAndKind(unquote(member(ref, "apiVersion")), unquote(member(ref, "kind"))).GroupKind()
		r, k := Reference{namespace, unquote(member(ref, "name")), from}, x.kinds[kind]
		if k != nil && (!k.namespaced || namespace == "") { // In a dump written by hand, a claim's XR may have one.
			r.Namespace = k.inNamespace[r.Name]
		}
		if r.Name != "" && (k == nil || len(k.byName) > 0 && k.get("", r.Namespace, r.Name) == nil) {
			missing[kind] = append(missing[kind], r)
		}
	}
	for _, item := range items {
		if !strings.Contains(item.json, `"resourceRef`) {
			continue
		}
		spec := member(item.json, "spec")
		for _, ref := range elements(cmp.Or(member(member(spec, "crossplane"), "resourceRefs"), member(spec, "resourceRefs"))) {
			add(item, ref, cmp.Or(item.Namespace, unquote(member(ref, "namespace"))))
		}
		if ref := member(spec, "resourceRef"); strings.HasPrefix(unquote(member(ref, "apiVersion")), item.Group+"/") {
			add(item, ref, "")
		}
	}
	for _, refs := range missing {
		slices.SortFunc(refs, Reference.compare)
	}
	return missing
}

// unlessReferenced returns the reason that the dump lacks an object, which is Exists if another references it.
func (x *index) unlessReferenced(reason GapReason, kind schema.GroupKind, namespace, name string) GapReason {
	if name == "" {
		return reason
	}
	refs := x.Missing(kind)
	i, clusterScoped := slices.BinarySearchFunc(refs, Reference{Name: name}, Reference.compare)
	_, inNamespace := slices.BinarySearchFunc(refs, Reference{Namespace: namespace, Name: name}, Reference.compare)
	if clusterScoped || inNamespace || namespace == "" && i < len(refs) && refs[i].Name == name {
		return Exists
	}
	return reason
}
