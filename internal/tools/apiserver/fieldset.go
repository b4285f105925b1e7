package apiserver

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	smdvalue "sigs.k8s.io/structured-merge-diff/v6/value"
)

// A fieldSet is a part of a managedFields entry's fieldsV1, read in place. Its keys are f:FIELD, k:KEYS for an item of a
// map list, v:VALUE for one of a set, and "." for the value itself. An empty one owns a value and nothing below it.
type fieldSet map[string]any

// below returns nil if the set lacks the key.
func (s fieldSet) below(key string) fieldSet {
	below, _ := s[key].(map[string]any)
	return below
}

// size counts the fields or items.
func (s fieldSet) size() int {
	if _, ok := s["."]; ok {
		return len(s) - 1
	}
	return len(s)
}

// keyFields returns the sorted names by which a map list's items are known.
func (s fieldSet) keyFields() (names []string) {
	for key := range s {
		for _, f := range parseKey(key) {
			if !slices.Contains(names, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// keyOf returns the set's key for an item of a list with the given keyFields, or "" if it has none.
func (s fieldSet) keyOf(item any, names []string) string {
	fields, _ := item.(map[string]any)
	known := make(smdvalue.FieldList, 0, len(names))
	for _, name := range names {
		if v, ok := fields[name]; ok {
			known = append(known, smdvalue.Field{Name: name, Value: smdvalue.NewValueInterface(v)})
		}
	}
	element := fieldpath.PathElement{Key: &known}
	if names == nil {
		element = fieldpath.PathElement{Value: new(smdvalue.NewValueInterface(item))}
	}
	if key, _ := fieldpath.SerializePathElement(element); s[key] != nil {
		return key
	}
	if len(known) == len(names) {
		return ""
	}
	// The key has a default that the item lacks, because a simulated built-in kind gets none.
	for key := range s {
		written := slices.DeleteFunc(parseKey(key), func(f smdvalue.Field) bool {
			return fields[f.Name] == nil && s.below(key)["f:"+f.Name] == nil
		})
		if len(written) > 0 && written.Equals(known) {
			return key
		}
	}
	return ""
}

// decode adds the set to one of the merge library's, which is quickest in order.
func (s fieldSet) decode(into *fieldpath.Set) error {
	keys := slices.AppendSeq(make([]string, 0, len(s)), maps.Keys(s))
	slices.Sort(keys)
	for _, key := range keys {
		if key == "." {
			continue
		}
		element, err := fieldpath.DeserializePathElement(key)
		if err != nil {
			return err
		}
		below := s.below(key)
		if below.size() == 0 || below["."] != nil {
			into.Members.Insert(element)
		}
		if below.size() > 0 {
			if err := below.decode(into.Children.Descend(element)); err != nil {
				return err
			}
		}
	}
	return nil
}

func encodeSet(set *fieldpath.Set) fieldSet {
	s := fieldSet{}
	set.Children.Iterate(func(element fieldpath.PathElement) {
		key, _ := fieldpath.SerializePathElement(element) // Its values came from JSON.
		if below, _ := set.Children.Get(element); !below.Empty() {
			s[key] = map[string]any(encodeSet(below))
		}
	})
	set.Members.Iterate(func(element fieldpath.PathElement) {
		key, _ := fieldpath.SerializePathElement(element)
		if below := s.below(key); below != nil {
			below["."] = map[string]any{}
		} else {
			s[key] = map[string]any{}
		}
	})
	return s
}

// withDotsOf restores the "." entries of a manager's earlier set. They mark the fields that the cluster's schema does
// not declare, and a schema that we work out may declare more.
func (s fieldSet) withDotsOf(old fieldSet) fieldSet {
	for key := range s {
		if below, was := s.below(key), old.below(key); below.size() > 0 && was.size() > 0 {
			if below.withDotsOf(was); was["."] != nil {
				below["."] = map[string]any{}
			}
		}
	}
	return s
}

// parseKey returns the fields of a k: key, and nothing for any other.
func parseKey(key string) smdvalue.FieldList {
	if !strings.HasPrefix(key, "k:") {
		return nil
	}
	element, err := fieldpath.DeserializePathElement(key)
	if err != nil {
		return nil
	}
	return *element.Key
}

// managedFields returns an object's entries without decoding them.
func managedFields(u *unstructured.Unstructured) []any {
	metadata, _ := u.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	return entries
}

// fieldsOf returns what an entry of managedFields owns.
func fieldsOf(entry any) fieldSet {
	fields, _ := entry.(map[string]any)
	return fieldSet(fields).below("fieldsV1")
}

func isApply(entry any) bool {
	fields, _ := entry.(map[string]any)
	return fields["operation"] == "Apply"
}

// applyIndex returns the index of a manager's entry for its applies to a subresource, or -1.
func applyIndex(entries []any, manager, subresource string) int {
	return slices.IndexFunc(entries, func(entry any) bool {
		fields, _ := entry.(map[string]any)
		written, _ := fields["subresource"].(string)
		return fields["manager"] == manager && isApply(entry) && written == subresource
	})
}

// applyEntry returns a manager's entry for its applies to the object itself, or nil.
func applyEntry(entries []any, manager string) map[string]any {
	if i := applyIndex(entries, manager, ""); i >= 0 {
		return entries[i].(map[string]any)
	}
	return nil
}

// isGranular reports whether any manager owns a part of the value that the keys lead to, which then is not atomic.
func isGranular(entries []any, keys []string) bool {
	return slices.ContainsFunc(entries, func(entry any) bool {
		set := fieldsOf(entry)
		for _, key := range keys {
			set = set.below(key)
		}
		return set.size() > 0
	})
}
