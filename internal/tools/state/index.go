package state

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
)

var crdKind = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// Of returns a state that holds the given objects, and in which no other exists.
func Of(objects ...*unstructured.Unstructured) State {
	items := make([]*Item, len(objects))
	for i, u := range objects {
		items[i] = NewItem(u)
	}
	x := newIndex(items)
	x.complete = true
	return x
}

// An index is a State in memory.
type index struct {
	kinds      map[schema.GroupKind]*kindIndex
	crds       func() map[schema.GroupKind]*Item
	controlled map[schema.GroupKind]map[string][]*Item
	missing    func() map[schema.GroupKind][]Reference
	// complete says that what it lacks does not exist.
	complete bool
}

// A kindIndex is the objects of one kind. If it has none, it is known that there are none.
type kindIndex struct {
	namespaced bool
	// byName has each object's versions, the newest first.
	byName map[objectName][]*Item
	// inNamespace has a namespace in which each name occurs.
	inNamespace map[string]string
	// sorted has the objects in each version, and under "" all objects. lacking has those that are not in that version.
	sorted, lacking map[string][]*Item
}

type objectName struct{ namespace, name string }

func newIndex(items []*Item) *index {
	byKind := map[schema.GroupKind][]*Item{}
	x := &index{kinds: map[schema.GroupKind]*kindIndex{}, controlled: map[schema.GroupKind]map[string][]*Item{}}
	for _, item := range items {
		byKind[item.GroupKind()] = append(byKind[item.GroupKind()], item)
		if ref := item.Controller; ref != nil {
			kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
			if x.controlled[kind] == nil {
				x.controlled[kind] = map[string][]*Item{}
			}
			x.controlled[kind][ref.Name] = append(x.controlled[kind][ref.Name], item)
		}
	}
	for kind, items := range byKind {
		x.kinds[kind] = newKindIndex(items)
	}
	x.missing = sync.OnceValue(func() map[schema.GroupKind][]Reference { return x.findMissing(items) })
	x.crds = sync.OnceValue(func() map[schema.GroupKind]*Item {
		crds := map[schema.GroupKind]*Item{}
		for _, crd := range cmp.Or(x.kinds[crdKind], &kindIndex{}).sorted[""] {
			spec := member(crd.json, "spec")
			crds[schema.GroupKind{Group: unquote(member(spec, "group")), Kind: unquote(member(member(spec, "names"), "kind"))}] = crd
		}
		return crds
	})
	return x
}

func newKindIndex(items []*Item) *kindIndex {
	k := &kindIndex{byName: map[objectName][]*Item{}, inNamespace: map[string]string{}, sorted: map[string][]*Item{}, lacking: map[string][]*Item{}}
	slices.SortStableFunc(items, func(a, b *Item) int {
		if c := cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name)); c != 0 {
			return c
		}
		return version.CompareKubeAwareVersionStrings(b.Version, a.Version)
	})
	for _, item := range items {
		name := objectName{item.Namespace, item.Name}
		versions := k.byName[name]
		if last := len(versions) - 1; last < 0 || versions[last].Version != item.Version {
			k.byName[name] = append(versions, item)
		} else if !older(item, versions[last]) {
			versions[last] = item
		}
		k.namespaced = k.namespaced || item.Namespace != ""
		k.inNamespace[item.Name] = item.Namespace
	}
	for _, item := range items {
		versions := k.byName[objectName{item.Namespace, item.Name}]
		if item == versions[0] {
			k.sorted[""] = append(k.sorted[""], item)
		}
		if item.Version != "" && slices.Contains(versions, item) {
			k.sorted[item.Version] = append(k.sorted[item.Version], item)
		}
	}
	for v := range k.sorted {
		k.lacking[v] = slices.DeleteFunc(slices.Clone(k.sorted[""]), func(i *Item) bool { return k.get(v, i.Namespace, i.Name) != nil })
	}
	return k
}

// older compares resource versions, which are whole numbers of any length.
func older(a, b *Item) bool {
	x, y := a.resourceVersion, b.resourceVersion
	return x != "" && y != "" && cmp.Or(len(x)-len(y), strings.Compare(x, y)) < 0
}

func (k *kindIndex) get(version, namespace, name string) *Item {
	for _, item := range k.byName[objectName{namespace, name}] {
		if version == "" || item.Version == version {
			return item
		}
	}
	return nil
}

// within returns the part of sorted items that is in a namespace, or all if that is empty.
func within(items []*Item, namespace string) []*Item {
	if namespace != "" {
		items = items[sort.Search(len(items), func(i int) bool { return items[i].Namespace >= namespace }):]
		items = items[:sort.Search(len(items), func(i int) bool { return items[i].Namespace > namespace })]
	}
	return slices.Clip(items)
}

func (x *index) Get(_ context.Context, gvk schema.GroupVersionKind, namespace, name string) (*Item, error) {
	k := x.kinds[gvk.GroupKind()]
	if k == nil {
		return nil, x.noKind(gvk, namespace, name)
	}
	if !k.namespaced {
		namespace = ""
	}
	if item := k.get(gvk.Version, namespace, name); item != nil {
		return item, nil
	}
	if other := k.get("", namespace, name); other != nil {
		return nil, noVersion(gvk, other)
	}
	if x.complete || len(k.byName) == 0 {
		return nil, nil
	}
	lacks := "the dump has no " + describe(gvk.Kind, namespace, name)
	if elsewhere, ok := k.inNamespace[name]; ok && elsewhere == "" {
		lacks += ", only one with no namespace"
	} else if ok {
		lacks += ", only one in the namespace " + elsewhere
	}
	if x.controls(gvk.GroupKind(), namespace, name) {
		return nil, &Gap{Exists, lacks + controls + advice(gvk, namespace, name)}
	}
	return nil, &Gap{x.unlessReferenced(NoObject, gvk.GroupKind(), namespace, name), lacks + "; if it exists, " + advice(gvk, namespace, name)}
}

func (x *index) List(_ context.Context, gvk schema.GroupVersionKind, namespace string) ([]*Item, error) {
	k := x.kinds[gvk.GroupKind()]
	if k == nil {
		return nil, x.noKind(gvk, "", "")
	}
	if !k.namespaced {
		namespace = ""
	}
	lacking, ok := k.lacking[gvk.Version]
	if !ok {
		lacking = k.sorted[""]
	}
	if lacking = within(lacking, namespace); len(lacking) > 0 {
		return nil, noVersion(gvk, lacking[0])
	}
	return within(k.sorted[gvk.Version], namespace), nil
}

func (x *index) Controlled(kind schema.GroupKind) map[string][]*Item { return x.controlled[kind] }

// controls reports whether an object, or with no name any of a kind, is the controller of another.
func (x *index) controls(kind schema.GroupKind, namespace, name string) bool {
	return name == "" && len(x.controlled[kind]) > 0 ||
		slices.ContainsFunc(x.controlled[kind][name], func(item *Item) bool { return namespace == "" || item.Namespace == namespace })
}

func (x *index) CRD(_ context.Context, kind schema.GroupKind) (*Item, error) {
	return x.crds()[kind], nil
}

func (x *index) noKind(gvk schema.GroupVersionKind, namespace, name string) error {
	if x.complete {
		return nil
	}
	var groups []string
	for kind, k := range x.kinds {
		if kind.Kind == gvk.Kind && len(k.byName) > 0 {
			groups = append(groups, kind.String())
		}
	}
	lacks := "the dump has no " + gvk.GroupKind().String()
	if len(groups) > 0 {
		lacks += ", only " + slices.Min(groups)
	}
	if x.controls(gvk.GroupKind(), namespace, name) {
		return &Gap{Exists, lacks + controls + advice(gvk, "", "")}
	}
	var ifNone string
	if name == "" && gvk.Version != "" { // kubectl's own empty List does not say of what.
		ifNone = fmt.Sprintf(`, or if there are none the line {"apiVersion":%q,"kind":%q,"items":[]}`, gvk.GroupVersion(), gvk.Kind+"List")
	}
	reason := x.unlessReferenced(NoKind, gvk.GroupKind(), namespace, name)
	if !slices.Contains(fetchedByName, gvk.GroupKind()) {
		name = ""
	}
	return &Gap{reason, lacks + "; " + advice(gvk, namespace, name) + ifNone}
}

const controls = ", but has resources that one controls; "

func noVersion(gvk schema.GroupVersionKind, other *Item) error {
	return &Gap{NoVersion, fmt.Sprintf("the dump has %s in %s, not in %s; %s",
		describe(other.Kind, other.Namespace, other.Name), other.GroupVersion(), gvk.Version, advice(gvk, "", ""))}
}

func describe(kind, namespace, name string) string {
	if namespace != "" {
		name = namespace + "/" + name
	}
	return kind + " " + name
}

// advice says how to dump an object, or with no name all of a type.
func advice(gvk schema.GroupVersionKind, namespace, name string) string {
	what := gvk.GroupKind().String()
	if gvk.Group != "" && gvk.Version != "" {
		what = gvk.Kind + "." + gvk.Version + "." + gvk.Group
	}
	switch {
	case name == "":
		what += " -A"
	case namespace == "":
		what += " " + name
	default:
		what += " " + name + " -n " + namespace
	}
	return "add the output of: kubectl get " + what + " -o yaml --show-managed-fields"
}
