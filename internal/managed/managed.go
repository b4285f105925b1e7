// Package managed tells which fields of an observed object Crossplane applied, going by its managedFields.
package managed

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/value"
)

// How the names of Crossplane's field managers start. A composed resource that is an XR itself has both.
const (
	// ComposedManager applies composed resources.
	ComposedManager = "apiextensions.crossplane.io/composed/"
	// CompositeManager applies an XR's status.
	CompositeManager = "apiextensions.crossplane.io/composite"
)

// serverMetadata is the metadata that the API server sets.
var serverMetadata = []string{"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields", "selfLink"}

// Live returns the part of an object that a manager applied, or all of one that has no managedFields.
func Live(object value.Value, manager string) value.Value {
	entries := object.Field("metadata").Field("managedFields")
	if entries.IsEmpty() {
		return object
	}
	var c claims
	for _, entry := range entries.Items() {
		fields := entry.Field("fieldsV1")
		if entry.Field("operation").Str() == "Apply" && strings.HasPrefix(entry.Field("manager").Str(), manager) {
			c.ours = append(c.ours, fields)
		} else {
			c.theirs = append(c.theirs, fields)
		}
	}
	return c.fields(object)
}

// Applied returns what to declare so that applying it changes nothing in a composed resource.
func Applied(arena *value.Arena, object value.Value) (value.Value, error) {
	applied := Live(object, ComposedManager).Freeze()
	if object.Field("metadata").Field("managedFields").IsEmpty() {
		arena.Delete(&applied, value.Fields("status"))
	}
	for _, key := range serverMetadata {
		arena.Delete(&applied, value.Fields("metadata", key))
	}
	// No manager owns an object's identity.
	for _, path := range identity {
		if v, _ := object.Get(path); !v.IsEmpty() {
			if err := arena.Set(&applied, path, v); err != nil {
				return value.Value{}, err
			}
		}
	}
	return applied, nil
}

var identity = []value.Path{value.Fields("apiVersion"), value.Fields("kind"), value.Fields("metadata", "name"), value.Fields("metadata", "namespace")}

// claims are the FieldsV1 sets that managers have at one value.
type claims struct{ ours, theirs []value.Value }

// at returns the claims to the member that a FieldsV1 key stands for.
func (c claims) at(keys ...string) claims {
	pick := func(sets []value.Value) (below []value.Value) {
		for _, set := range sets {
			for _, key := range keys {
				if member := set.Field(key); member.Exists() {
					below = append(below, member)
				}
			}
		}
		return below
	}
	if ours := pick(c.ours); ours != nil {
		return claims{ours, pick(c.theirs)}
	}
	return claims{}
}

// extract returns our part of a value that we have a claim to.
func (c claims) extract(v value.Value) value.Value {
	// A claim with no members is to the whole of an atomic value, or to an empty container that others then filled.
	hasMembers := func(set value.Value) bool { return !set.IsEmpty() }
	switch {
	case !v.IsContainer() || !slices.ContainsFunc(c.ours, hasMembers) && !slices.ContainsFunc(c.theirs, hasMembers):
		return v
	case v.Kind() == value.Object:
		return c.fields(v)
	}
	return c.items(v)
}

func (c claims) fields(object value.Value) value.Value {
	var kept []value.Member
	for _, m := range object.Members() {
		if below := c.at("f:" + m.Key); below.ours != nil {
			kept = append(kept, value.Member{Key: m.Key, Value: below.extract(m.Value)})
		}
	}
	return value.NewObject(kept...)
}

func (c claims) items(list value.Value) value.Value {
	index := indexItemKeys(slices.Concat(c.ours, c.theirs))
	var kept []value.Value
	for i, item := range list.Items() {
		if c.at(index.spellings("v:", item)...).ours != nil {
			kept = append(kept, item)
		} else if below := c.at("i:" + strconv.Itoa(i)); below.ours != nil {
			kept = append(kept, below.extract(item))
		} else if part := c.keyedItem(item, index); part.Exists() {
			kept = append(kept, part)
		}
	}
	return value.NewList(kept...)
}

// keyedItem returns our part of an item of a list that has key fields, if we have one.
func (c claims) keyedItem(item value.Value, index itemKeys) value.Value {
	for _, names := range index.keyFields {
		key := make([]value.Member, len(names))
		for i, name := range names {
			key[i] = value.Member{Key: name, Value: item.Field(name)}
		}
		if below := c.at(index.spellings("k:", value.NewObject(key...))...); below.ours != nil {
			if part := below.extract(item); !part.IsEmpty() {
				return part
			}
			return value.NewObject(key...)
		}
	}
	return value.Value{}
}

// itemKeys indexes the FieldsV1 keys that stand for list items, as their JSON can be spelled in several ways.
type itemKeys struct {
	byJSON map[string][]string
	// keyFields has each combination of field names that identifies items. A list has one, or a few if some are optional.
	keyFields [][]string
}

func (k itemKeys) spellings(prefix string, v value.Value) []string {
	if len(k.byJSON) == 0 || prefix == "v:" && len(k.keyFields) > 0 {
		return nil
	}
	text, _ := v.JSON() // No key stands for what JSON cannot hold.
	return k.byJSON[prefix+text]
}

func indexItemKeys(sets []value.Value) itemKeys {
	const mostCombinations = 16
	k := itemKeys{byJSON: map[string][]string{}}
	for _, set := range sets {
		for _, m := range set.Members() {
			var decoded any
			if len(m.Key) < 2 || json.Unmarshal([]byte(m.Key[2:]), &decoded) != nil {
				continue
			}
			text, _ := json.Marshal(decoded) // It came from JSON.
			if id := m.Key[:2] + string(text); !slices.Contains(k.byJSON[id], m.Key) {
				k.byJSON[id] = append(k.byJSON[id], m.Key)
			}
			if fields, ok := decoded.(map[string]any); ok && m.Key[0] == 'k' && len(k.keyFields) < mostCombinations {
				names := slices.Sorted(maps.Keys(fields))
				if !slices.ContainsFunc(k.keyFields, func(known []string) bool { return slices.Equal(known, names) }) {
					k.keyFields = append(k.keyFields, names)
				}
			}
		}
	}
	return k
}
