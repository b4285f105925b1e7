package manifest

import (
	"slices"

	"go.yaml.in/yaml/v4"
)

// A Field is one entry of a YAML mapping.
type Field struct {
	// Name is the key as Kubernetes reads it.
	Name       string
	Key, Value *yaml.Node
}

// Fields returns the entries of a mapping in order, through aliases and merge
// keys, and of two with one name the one that wins. Other nodes have none.
func Fields(n *yaml.Node) []Field {
	var fields []Field
	index := map[string]int{}
	add := func(f Field) {
		if i, ok := index[f.Name]; ok {
			fields[i] = f
			return
		}
		index[f.Name], fields = len(fields), append(fields, f)
	}
	if n = unalias(n); n.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if !isMerge(pair[0]) {
			add(Field{keyText(unalias(pair[0])), pair[0], pair[1]})
			continue
		}
		for _, source := range slices.Backward(mergeSources(pair[1])) {
			for _, f := range Fields(source) {
				add(f)
			}
		}
	}
	return fields
}

// Lookup returns the one of a mapping's Fields that has a name, or the zero Field.
func Lookup(n *yaml.Node, name string) Field {
	if n = unalias(n); n.Kind != yaml.MappingNode {
		return Field{}
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 { // The last one wins.
		k, v := n.Content[i], n.Content[i+1]
		if !isMerge(k) {
			if keyText(unalias(k)) == name {
				return Field{name, k, v}
			}
			continue
		}
		for _, source := range mergeSources(v) {
			if f := Lookup(source, name); f.Value != nil {
				return f
			}
		}
	}
	return Field{}
}

// Items returns the items of a list, through an alias. Other nodes have none.
func Items(n *yaml.Node) []*yaml.Node {
	if n = unalias(n); n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return nil
}

// Value returns what a tree of nodes stands for, like a Document's Value.
func (f *File) Value(n *yaml.Node) (any, error) {
	return (&converter{file: f}).value(n)
}

// IsPlainText reports whether a scalar without quotes is read as text, and not
// as null, a boolean, a number or a merge key.
func IsPlainText(s string) bool {
	_, ok := resolvePlain(s).(string)
	return ok && s != "<<"
}
