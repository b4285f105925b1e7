package manifest

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	// maxAliasBytes bounds what aliases may add to a file. A few lines of them
	// can stand for terabytes.
	maxAliasBytes = 16 << 20
	// nodeBytes is what a node counts for besides its text.
	nodeBytes = 32
	// maxDepth is far above the function's own limit, which gives the better
	// message, and below those of the JSON and protobuf libraries.
	maxDepth = 1000
)

// A converter turns the nodes of one file into JSON values. It gives what
// sigs.k8s.io/yaml would, without parsing the file a second time.
type converter struct {
	file       *File
	depth      int
	aliases    []*yaml.Node // Those being expanded, outermost first.
	aliasBytes int
}

func (c *converter) errorf(n *yaml.Node, format string, args ...any) error {
	return diagnostic.Errorf(c.file.Position(n), format, args...)
}

func (c *converter) value(n *yaml.Node) (any, error) {
	if len(c.aliases) > 0 {
		if c.aliasBytes += nodeBytes + len(n.Value); c.aliasBytes > maxAliasBytes {
			return nil, c.errorf(c.aliases[0], "aliases expand the file by more than the limit of %d MiB", maxAliasBytes>>20)
		}
	}
	if n.Kind == yaml.ScalarNode {
		v, err := scalar(n)
		if err != nil {
			return nil, c.errorf(n, "%v", err)
		}
		return v, nil
	}

	c.depth++
	defer func() { c.depth-- }()
	switch {
	case c.depth > maxDepth:
		return nil, c.errorf(n, "values nest deeper than the limit of %d levels", maxDepth)
	case n.Kind == yaml.AliasNode:
		return c.alias(n)
	}
	if i := slices.IndexFunc(n.Content, hasBareQuestionMark); i >= 0 && n.Style&yaml.FlowStyle != 0 {
		advice := "; put it in quotes"
		if expressionKey.MatchString(c.file.Position(n.Content[i]).Source) {
			advice = quoteExpression
		}
		return nil, c.errorf(n.Content[i], "between braces or brackets, Kubernetes' YAML parser ends an unquoted string at a question mark%s", advice)
	}
	if n.Kind == yaml.SequenceNode {
		return c.list(n)
	}
	return c.object(n)
}

func hasBareQuestionMark(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Style&^yaml.TaggedStyle == 0 && strings.Contains(n.Value, "?")
}

func (c *converter) alias(n *yaml.Node) (any, error) {
	if slices.Contains(c.aliases, n) {
		return nil, c.errorf(n, "anchor %q contains itself", n.Value)
	}
	c.aliases = append(c.aliases, n)
	v, err := c.value(n.Alias)
	c.aliases = c.aliases[:len(c.aliases)-1]
	return v, err
}

func (c *converter) list(n *yaml.Node) (any, error) {
	list := make([]any, len(n.Content))
	for i, item := range n.Content {
		v, err := c.value(item)
		if err != nil {
			return nil, err
		}
		list[i] = v
	}
	return list, nil
}

// object lets the last of two equal keys win, a merged one too, as Kubernetes does.
func (c *converter) object(n *yaml.Node) (any, error) {
	obj := make(map[string]any, len(n.Content)/2)
	for pair := range slices.Chunk(n.Content, 2) {
		if isMerge(pair[0]) {
			if err := c.merge(obj, pair[1]); err != nil {
				return nil, err
			}
			continue
		}
		k, err := c.key(pair[0])
		if err != nil {
			return nil, err
		}
		if obj[k], err = c.value(pair[1]); err != nil {
			return nil, err
		}
	}
	return obj, nil
}

func (c *converter) key(n *yaml.Node) (string, error) {
	// Most keys are words that are longer than "false", and so can be nothing but text.
	if n.Kind == yaml.ScalarNode && n.Style == 0 && len(n.Value) > len("false") && n.Value[0] >= 'A' && len(c.aliases) == 0 {
		return n.Value, nil
	}
	if unalias(n).Kind != yaml.ScalarNode {
		if err := templateError(c.file.Position(n)); err != nil {
			return "", err
		}
		return "", c.errorf(n, "a key must be a string, not a list or a map")
	}
	v, err := c.value(n)
	if err != nil {
		return "", err
	}
	if v == nil {
		return "", c.errorf(n, "a key cannot be null; put it in quotes")
	}
	if s, ok := v.(string); ok {
		return s, nil
	}
	return keyText(unalias(n)), nil
}

func (c *converter) merge(into map[string]any, n *yaml.Node) error {
	for _, source := range slices.Backward(mergeSources(n)) {
		v, err := c.value(source)
		if err != nil {
			return err
		}
		obj, ok := v.(map[string]any)
		if !ok {
			return c.errorf(source, "<< takes a map or a list of maps")
		}
		maps.Copy(into, obj)
	}
	return nil
}

func isMerge(key *yaml.Node) bool {
	return key.Value == "<<" && key.Tag == "!!merge"
}

// mergeSources returns what a merge key's value names. The first wins.
func mergeSources(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

func unalias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}
