package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// changes are what the editor has to do to the text. Each method returns a changed copy of a node, and notes the change.
type changes struct {
	// dropped are the keys of the fields that are left out.
	dropped []*yaml.Node
	// emptied are the keys of the objects that nothing is left of.
	emptied   []*yaml.Node
	splices   []splice
	exchanges []exchange
	// cleared are the keys of the lists that nothing is left of.
	cleared []*yaml.Node
	copies  []setCopy
}

// A splice puts text before a key, or in the place of the key and its value.
type splice struct {
	line, column int
	text         string
	// replaces is that value, if it goes.
	replaces *yaml.Node
}

// An exchange takes an item out of a list, and puts any number in its place.
type exchange struct {
	item *yaml.Node
	with []*yaml.Node
}

// A setCopy is a patch set that is written once more, with another name and other patches.
type setCopy struct {
	set *yaml.Node
	changes
}

// fill gives an object those of the fields that it lacks, or has with no value.
func (c *changes) fill(n *yaml.Node, defaults ...manifest.Field) *yaml.Node {
	if resolved(n).Kind != yaml.MappingNode {
		return n
	}
	written := resolved(n)
	var added []manifest.Field
	for _, f := range defaults {
		switch old := manifest.Lookup(n, f.Name); {
		case old.Key == nil:
			added = append(added, f)
		case resolved(old.Value).Kind == yaml.ScalarNode && textOf(n, f.Name) == "":
			n = c.replace(n, old, f)
		}
	}
	if added == nil {
		return n
	}
	first := 0
	if len(written.Content) > 2 && written.Content[0].Value == "name" { // A name stays in front.
		first = 1
	}
	c.insert(written, 2*first, added)
	fields := manifest.Fields(n)
	return replacing(n, object(slices.Insert(fields, min(first, len(fields)), added...)...))
}

// insert writes fields before the key at an index of an object's content.
func (c *changes) insert(n *yaml.Node, index int, fields []manifest.Field) {
	written := make([]string, len(fields))
	for i, f := range fields {
		written[i] = fieldText(f)
	}
	if len(n.Content) == 0 {
		c.splices = append(c.splices, splice{line: n.Line, column: n.Column + len("{"), text: strings.Join(written, ", ")})
		return
	}
	key, separator := n.Content[index], ", "
	if !isFlow(n) {
		separator = "\n" + strings.Repeat(" ", max(key.Column-1, 0))
	}
	c.splices = append(c.splices, splice{line: key.Line, column: key.Column, text: strings.Join(written, separator) + separator})
}

// replace puts a field in the place of one of an object's.
func (c *changes) replace(n *yaml.Node, old, f manifest.Field) *yaml.Node {
	c.splices = append(c.splices, splice{old.Key.Line, old.Key.Column, fieldText(f), old.Value})
	fields := manifest.Fields(n)
	f.Key, f.Value = replacing(old.Key, text(f.Name)), new(*f.Value)
	f.Value.LineComment = old.Value.LineComment
	fields[slices.IndexFunc(fields, named(old.Name))] = f
	return replacing(n, object(fields...))
}

func fieldText(f manifest.Field) string { return strings.TrimSuffix(snippet(object(f)), "\n") }

// without takes the fields at some paths out of a node, and tells of each.
func (c *changes) without(n *yaml.Node, paths []value.Path, tell func(key *yaml.Node, path value.Path)) *yaml.Node {
	var tree value.Tree[value.Path]
	for _, path := range paths {
		tree.Put(path, path)
	}
	return c.withoutTree(n, &tree, tell)
}

func (c *changes) withoutTree(n *yaml.Node, paths *value.Tree[value.Path], tell func(*yaml.Node, value.Path)) *yaml.Node {
	if paths.IsEmpty() {
		return n
	}
	if manifest.Items(n) != nil {
		return mapItems(n, func(i int, item *yaml.Node) *yaml.Node {
			rest := c.withoutTree(item, paths.Child(itemStep(i)), tell)
			if rest != item && len(rest.Content) == 0 {
				key := resolved(item).Content[0]
				c.splices = append(c.splices, splice{line: key.Line, column: key.Column, text: "{} "})
			}
			return rest
		})
	}
	return c.filter(n, func(f manifest.Field) *yaml.Node {
		below := paths.Child(value.Segment{Field: f.Name})
		if path, goes := below.Root(); goes {
			tell(f.Key, path)
			return nil
		}
		return c.withoutTree(f.Value, below, tell)
	})
}

// filter gives each field of an object the value that a function returns for it, and leaves it out for nil.
func (c *changes) filter(n *yaml.Node, newValue func(manifest.Field) *yaml.Node) *yaml.Node {
	var kept []manifest.Field
	changed := false
	for _, f := range manifest.Fields(n) {
		v := newValue(f)
		if changed = changed || v != f.Value; v == nil {
			c.dropped = append(c.dropped, f.Key)
			continue
		}
		if v != f.Value && len(v.Content) == 0 && !isFlow(v) {
			c.emptied = append(c.emptied, f.Key)
		}
		kept = append(kept, withValue(f, v))
	}
	if !changed {
		return n
	}
	return replacing(n, object(kept...))
}

// fixPatches carries out the fix that a function has for each patch of an entry, a patch set or the environment, if any.
func (c *changes) fixPatches(n *yaml.Node, fixAt func(index int) *fix) *yaml.Node {
	var patches []*yaml.Node
	for i, patch := range items(n, "patches") {
		f := fixAt(i)
		if f == nil {
			patches = append(patches, patch)
			continue
		}
		with := f.patches(patch)
		patches, c.exchanges = append(patches, with...), append(c.exchanges, exchange{patch, with})
	}
	if slices.Equal(patches, items(n, "patches")) {
		return n
	}
	if patches == nil {
		c.cleared = append(c.cleared, manifest.Lookup(n, "patches").Key)
	}
	return mapField(n, "patches", func(old *yaml.Node) *yaml.Node { return replacing(old, list(patches...)) })
}
