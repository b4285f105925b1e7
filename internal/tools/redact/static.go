package redact

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// MayMoveSecrets reports whether a Composition could put secret data in a field that is not a Secret's, for any XR.
func MayMoveSecrets(c *cluster.Composition, functions cluster.Functions) bool {
	if functions.RequiredKinds(c)[secretKind] {
		return true
	}
	for _, s := range c.Steps {
		if s.Program() == nil {
			if !functions.IsEmulated(s) {
				return true
			}
			continue
		}
		for node := range s.Program().Nodes() {
			if node.Entry != nil && node.Entry.IsSecret || node.Role != program.RoleDetail && slices.ContainsFunc(node.Reads, func(f program.Field) bool {
				return f.In == program.Secrets || f.In == program.ResourceDetails || f.In == program.Details
			}) {
				return true
			}
		}
	}
	return false
}
