package compose

import (
	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A retired resource is one that its entry no longer wants, but must not delete. keepOrphans declares it. It still
// gives its connection details, and the patches that read it still run, but they replace nothing that is already
// written, so that they yield to whatever has taken its place.

// protects reports whether the current entry is what keeps a resource from being deleted.
func (r *run) protects(observed value.Value) bool {
	return r.deletePolicy(r.entry, observed) == v1beta1.DeleteSkip
}

// readIfRetired reads a resource that the current entry does not want. If the entry has a namesake, that may be what
// the resource now belongs to.
func (r *run) readIfRetired(res *resource) error {
	if !res.exists() || res.maker != nil || res.isLeaving() || !r.protects(res.observed) || len(r.plan.Named(r.entry.Name)) > 1 {
		return nil
	}
	r.res, r.retired = res, true
	err := r.patches(r.entry.Patches, nil)
	if err == nil {
		err = r.gatherDetails()
	}
	r.retired = false
	return err
}

// readRetiredItems reads the resources of the current loop whose items are gone.
func (r *run) readRetiredItems() error {
	if !r.protects(value.Value{}) {
		return nil
	}
	existing, err := r.existingItems()
	for i := 0; i < len(existing) && err == nil; i++ {
		if res := existing[i]; res.leftOutBy != r.entry {
			r.item = r.itemOf(res)
			err = r.readIfRetired(res)
		}
	}
	return err
}
