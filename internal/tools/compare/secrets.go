package compare

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// holdsSecret reports whether one side of a change has secret data in it. That finds the copies that the other
// function makes, of which there is no trace.
func (c *comparison) holdsSecret(side any) bool {
	if _, ok := side.(phrase); ok {
		return false
	}
	v, err := value.FromInterface(side)
	return err != nil || c.mask.Holds(v)
}

// isSecret takes an object that cannot be read for one.
func isSecret(object any) bool {
	v, err := value.FromInterface(object)
	return err != nil || kinds.IsSecret(v)
}

// isPublic reports whether a path of a Secret is one that names it.
func isPublic(subject Subject, path value.Path) bool {
	return subject.Part == PartResource && slices.Contains([]string{"apiVersion", "kind", "type", "metadata.name", "metadata.namespace"}, path.String())
}
