package managedfields

import (
	"encoding/json"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A claim is what all FieldsV1 sets say about one value that we applied.
type claim struct {
	// below has our claims to its members, by their FieldsV1 keys with JSON in one spelling.
	below map[string]*claim
	// keyFields has the fields that identify the items of a keyed list.
	keyFields map[string]bool
	// granular says that some manager claims members. Without that a claim is to the whole of an atomic value.
	granular bool
}

// add takes in a FieldsV1 set. Ours must come first, as others' count only where we have a claim.
func (c *claim) add(set value.Value, ours bool) {
	for _, m := range set.Members() {
		c.granular = true
		key := c.learn(m.Key)
		if ours && c.below[key] == nil {
			if c.below == nil {
				c.below = map[string]*claim{}
			}
			c.below[key] = &claim{}
		}
		if below := c.below[key]; below != nil {
			below.add(m.Value, ours)
		}
	}
}

// learn notes the key fields that a FieldsV1 key names, and returns it with its JSON as Value.JSON spells it.
func (c *claim) learn(key string) string {
	kind, text, _ := strings.Cut(key, ":")
	var decoded any
	if kind != "k" && kind != "v" || json.Unmarshal([]byte(text), &decoded) != nil {
		return key
	}
	if fields, ok := decoded.(map[string]any); ok && kind == "k" {
		if c.keyFields == nil {
			c.keyFields = map[string]bool{}
		}
		for name := range fields {
			c.keyFields[name] = true
		}
	}
	spelled, _ := json.Marshal(decoded) // It came from JSON.
	return kind + ":" + string(spelled)
}

// extract returns our part of the value.
func (c *claim) extract(v value.Value) value.Value {
	switch {
	case !c.granular || !v.IsContainer():
		return v
	case v.Kind() == value.Object:
		return c.fields(v)
	}
	var kept []value.Value
	for _, item := range v.Items() {
		if part := c.item(item); part.Exists() {
			kept = append(kept, part)
		}
	}
	return value.NewList(kept...)
}

func (c *claim) fields(object value.Value) value.Value {
	var kept []value.Member
	for _, m := range object.Members() {
		if below := c.below["f:"+m.Key]; below != nil {
			kept = append(kept, value.Member{Key: m.Key, Value: below.extract(m.Value)})
		}
	}
	return value.NewObject(kept...)
}

// item returns our part of an item of a set or a keyed list, if we have one.
func (c *claim) item(item value.Value) value.Value {
	if c.keyFields == nil {
		if c.named("v:", item) == nil {
			return value.Value{}
		}
		return item
	}
	// An item's key has every key field that the item has. Some may be optional.
	var fields []value.Member
	for _, m := range item.Members() {
		if c.keyFields[m.Key] && !m.Value.IsContainer() {
			fields = append(fields, m)
		}
	}
	key := value.NewObject(fields...)
	below := c.named("k:", key)
	if below == nil {
		return value.Value{}
	}
	if part := below.extract(item); !part.IsEmpty() {
		return part
	}
	return key
}

func (c *claim) named(prefix string, v value.Value) *claim {
	text, _ := v.JSON() // No key stands for what JSON cannot hold.
	return c.below[prefix+text]
}
