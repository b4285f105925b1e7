package compare

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// mask returns one side of a change as it may be shown.
func (c *comparison) mask(side any, secret bool) string {
	text, described := side.(description)
	switch {
	case side == absent:
	case described:
		return c.secrets.Text(string(text))
	case secret:
		return redact.Masked
	}
	return show(side)
}

// holdsSecret reports whether one side of a change has secret data in it. That finds the copies that the other
// function makes, of which there is no trace.
func (c *comparison) holdsSecret(side any) bool {
	if _, ok := side.(description); ok {
		return false
	}
	v, err := value.FromInterface(side)
	return err != nil || c.secrets.Holds(v)
}

// templateHides reports whether a resource's template makes a path secret, as it does even while the resource is kept.
func (c *comparison) templateHides(resource string, path value.Path) bool {
	graph := c.result.Flows()
	at := graph.Resource(resource, path)
	return slices.ContainsFunc(graph.Flows, func(f *flow.Flow) bool {
		return f.Role == program.RoleTemplate && f.To.Overlaps(at) && c.secrets.CoversTarget(f)
	})
}

// isSecret reports whether an object is or wraps a Secret. One that cannot be read counts as one.
func isSecret(object any) bool {
	v, err := value.FromInterface(object)
	return err != nil || kinds.IsSecret(v)
}

// isPublic reports whether a path of a Secret is one that names it.
func isPublic(subject Subject, path value.Path) bool {
	return subject.Part == PartResource && slices.Contains([]string{"apiVersion", "kind", "type", "metadata.name", "metadata.namespace"}, path.String())
}
