package apiserver

import (
	"slices"
	"strings"

	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// The types of any value, which every schema of the API server has. A deduced one's objects merge, and its lists do not.
var (
	deduced = smdschema.TypeRef{NamedType: new("__untyped_deduced_")}
	atomic  = smdschema.TypeRef{NamedType: new("__untyped_atomic_")}
)

// metadataType merges as ObjectMeta does. Taking that from client-go would load all built-in kinds.
var metadataType = objectType([]smdschema.StructField{
	{Name: "annotations", Type: deduced},
	{Name: "labels", Type: deduced},
	{Name: "finalizers", Type: listType(atomic, nil)},
	{Name: "ownerReferences", Type: listType(atomic, []string{"uid"})},
})

// objectType is deduced, with some fields declared.
func objectType(fields []smdschema.StructField) smdschema.TypeRef {
	atom, _ := typed.DeducedParseableType.Schema.Resolve(deduced)
	atom.Map = &smdschema.Map{Fields: fields, ElementType: deduced}
	return smdschema.TypeRef{Inlined: atom}
}

// listType is deduced, but as a list it is a map with the given keys, or a set.
func listType(item smdschema.TypeRef, keys []string) smdschema.TypeRef {
	atom, _ := typed.DeducedParseableType.Schema.Resolve(deduced)
	atom.List = &smdschema.List{ElementType: item, ElementRelationship: smdschema.Associative, Keys: keys}
	return smdschema.TypeRef{Inlined: atom}
}

// revealedType returns the type of an object with no schema, as far as its managedFields show it. That costs about as
// much as working out a key to cache it by.
func revealedType(entries []any, live, body map[string]any) typed.ParseableType {
	root := evidence{live: []any{live}, body: []any{body}}
	for _, entry := range entries {
		set := without(fieldsOf(entry), "f:metadata")
		if live["status"] == nil {
			delete(set, "f:status")
		}
		root.sets = append(root.sets, set)
	}
	fields := append(root.fields(), smdschema.StructField{Name: "metadata", Type: metadataType})
	return typed.ParseableType{Schema: typed.DeducedParseableType.Schema, TypeRef: objectType(fields)}
}

// evidence is what is known of one place in a schema, from all managers and all the items of the lists above it.
type evidence struct {
	sets       []fieldSet
	live, body []any
}

func (e evidence) typ() smdschema.TypeRef {
	switch {
	case e.has("k:"):
		return e.mapList()
	case e.has("v:"):
		return listType(atomic, nil)
	case e.has("f:"):
		return objectType(e.fields())
	case slices.ContainsFunc(e.live, hasMembers):
		return atomic
	}
	return deduced
}

func hasMembers(v any) bool {
	fields, _ := v.(map[string]any)
	return len(fields) > 0
}

func (e evidence) has(prefix string) bool {
	for _, set := range e.sets {
		for key := range set {
			if strings.HasPrefix(key, prefix) {
				return true
			}
		}
	}
	return false
}

// fields returns the owned fields that are more than deduced.
func (e evidence) fields() (fields []smdschema.StructField) {
	sets := map[string][]fieldSet{}
	for _, set := range e.sets {
		for key := range set {
			if name, ok := strings.CutPrefix(key, "f:"); ok {
				sets[name] = append(sets[name], set.below(key))
			}
		}
	}
	for name := range sets {
		if t := (evidence{sets[name], containersAt(e.live, name), containersAt(e.body, name)}).typ(); t != deduced {
			fields = append(fields, smdschema.StructField{Name: name, Type: t})
		}
	}
	return fields
}

// containersAt returns the objects and lists that some objects have in a field.
func containersAt(objects []any, name string) (found []any) {
	for _, object := range objects {
		fields, _ := object.(map[string]any)
		switch v := fields[name]; v.(type) {
		case map[string]any, []any:
			found = append(found, v)
		}
	}
	return found
}

func itemsOf(lists []any) (all []any) {
	for _, list := range lists {
		items, _ := list.([]any)
		all = append(all, items...)
	}
	return all
}

func (e evidence) mapList() smdschema.TypeRef {
	item := evidence{live: itemsOf(e.live), body: itemsOf(e.body)}
	all, defaults := fieldSet{}, map[string]any{}
	for _, set := range e.sets {
		for key := range set {
			below := set.below(key)
			all[key], item.sets = nil, append(item.sets, below)
			for _, f := range parseKey(key) {
				if below["."] != nil && below["f:"+f.Name] == nil { // Whoever made the item left this key out.
					defaults[f.Name] = f.Value.Unstructured()
				}
			}
		}
	}
	keys, fields := all.keyFields(), item.fields()
	for _, name := range keys {
		if defaults[name] == nil {
			defaults[name] = item.matchedDefault(name, keys)
		}
		if defaults[name] != nil {
			fields = append(fields, smdschema.StructField{Name: name, Type: deduced, Default: defaults[name]})
		}
	}
	t := objectType(fields)
	if !item.has("f:") {
		t.Inlined.Map.ElementRelationship = smdschema.Atomic
	}
	return listType(t, keys)
}

// matchedDefault takes a key that a written item lacks from a live item that has its other keys, and is not written too.
func (e evidence) matchedDefault(name string, keys []string) any {
	field := func(item any, key string) any {
		fields, _ := item.(map[string]any)
		return fields[key]
	}
	agree := func(a, b any, except string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return key != except && !equal(field(a, key), field(b, key)) })
	}
	for _, written := range e.body {
		if field(written, name) != nil {
			continue
		}
		for _, live := range e.live {
			if agree(written, live, name) && (field(live, name) == nil || !slices.ContainsFunc(e.body, func(other any) bool { return agree(other, live, "") })) {
				return field(live, name)
			}
		}
	}
	return nil
}
