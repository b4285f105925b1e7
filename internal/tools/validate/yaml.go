package validate

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// checkYAML warns of what YAML drops silently: the first value of a repeated key, as when the dash before a patch is
// missing, and the first word of an expression that starts with a bare !.
func (p *pipeline) checkYAML(n *yaml.Node) {
	for _, child := range n.Content {
		p.checkYAML(child)
	}
	if n.Kind != yaml.MappingNode {
		return
	}
	lines := make(map[string]int, len(n.Content)/2)
	for pair := range slices.Chunk(n.Content, 2) {
		key, v := pair[0], pair[1]
		if line, ok := lines[key.Value]; ok && key.Kind == yaml.ScalarNode && key.Value != "<<" {
			p.report(p.doc.File.Position(key), RepeatedKey,
				fmt.Sprintf("the key %.253q is repeated, so its value on line %d is lost", key.Value, line),
				"remove one, or put a dash before the next item of a list")
		}
		lines[key.Value] = key.Line
		if (key.Value == "condition" || key.Value == "expression") && v.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(v.Tag, "!!") {
			p.report(p.doc.File.Position(v), YAMLTag,
				fmt.Sprintf("YAML parses %.100s as a tag, and drops it from the %s", v.Tag, key.Value), "quote the whole expression, or use >-")
		}
	}
}
