package redact

import (
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// newIndexes returns an index for each of a result's All. What one XR makes of a secret reaches the others through
// specs and statuses, so its literals are passed down and then up.
func newIndexes(result *cluster.Result, given literals) (indexes []*index) {
	all, shared := result.All(), literals{}
	maps.Copy(shared, given)
	if len(all) > 1 {
		for _, r := range all {
			maps.Copy(shared, newIndex(r, shared).known)
		}
		for _, r := range slices.Backward(all) {
			maps.Copy(shared, newIndex(r, shared).known)
		}
	}
	for _, r := range all {
		indexes = append(indexes, newIndex(r, shared))
	}
	return indexes
}

// For returns the secrets as one of the result's All sees them.
func (s *Secrets) For(result *cluster.Result) *Secrets {
	other := *s
	other.result = result
	return &other
}

func (s *Secrets) index() *index {
	all := s.indexes()
	return all[slices.IndexFunc(all, func(x *index) bool { return x.result == s.result })]
}
