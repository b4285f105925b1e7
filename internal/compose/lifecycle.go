package compose

import (
	"cmp"
	"fmt"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/managed"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const skippedCRD = "it is a CRD, and crds is Skip"

// makesCRD reports whether an entry makes a CRD, going by its base and by its resource, which patches may have made one.
func (r *run) makesCRD(e *plan.Entry, object value.Value) bool {
	return e.Base.Exists() && (isOrWraps(object, crdKind) || r.baseIsCRD(e))
}

// baseIsCRD looks into each base once, as every item and every orphan asks again.
func (r *run) baseIsCRD(e *plan.Entry) bool {
	if r.crdBases == nil {
		r.crdBases = make([]bool, len(r.plan.Entries))
		for i := range r.crdBases {
			r.crdBases[i] = isOrWraps(r.arena.Adopt(r.plan.Entries[i].Base), crdKind)
		}
	}
	return r.crdBases[e.Index]
}

func (r *run) isSkippedCRD(object value.Value) bool {
	return r.plan.CRDs == v1beta1.CRDsSkip && !r.res.exists() && r.makesCRD(r.entry, object)
}

// applyLifecycle notes the current entry's policies on its resource.
func (r *run) applyLifecycle() {
	e, res := r.entry, r.res
	res.onDelete = cmp.Or(e.Delete, res.onDelete)
	skips := e.Update == v1beta1.UpdateSkip || e.Update == "" && r.plan.CRDs != v1beta1.CRDsCreateReplace && r.makesCRD(e, res.observed)
	if skips && res.exists() && !res.isLeaving() {
		res.asIs = true
	}
}

// declareAsIs makes a resource's desired state what Crossplane last applied.
func (r *run) declareAsIs(res *resource) (err error) {
	if err = r.budget.Spend(liveByteCost * res.observed.Size()); err == nil {
		res.Object, err = managed.Applied(r.arena, res.observed)
	}
	if err == nil {
		err = r.admit(res.Object, 0)
	}
	return err
}

// keep declares an existing resource that nothing composes, so that it is not deleted and holds nothing up.
func (r *run) keep(res *resource, reason string) error {
	r.res = res
	if err := r.declareAsIs(res); err != nil {
		return r.fail(r.place, err)
	}
	res.Ready = fnv1.Ready_READY_TRUE
	r.traceResource(OutcomeKept, reason)
	return nil
}

// keepOrphans keeps the existing resources that no entry has made, but that must not be deleted.
func (r *run) keepOrphans() error {
	r.place = "lifecycle"
	for _, res := range r.roster.sorted(func(res *resource) bool {
		return res.exists() && res.maker == nil && !res.asIs && (res.isMarked() || !res.isDesired()) && !res.isLeaving()
	}) {
		r.res = res
		policy, err := r.deletePolicyOfOrphan(res)
		switch {
		case err != nil:
			err = r.fail(r.place, err)
		case policy == v1beta1.DeleteDelete && res.isMarked():
			if !res.isDesired() { // An earlier step of this function may have kept it already.
				err = r.keep(res, "it is to be deleted, once its keep marks are off")
			}
			r.unmark(res)
		case !res.isDesired() && (policy == v1beta1.DeleteSkip || res.isMarked()):
			if err = r.keep(res, "nothing but a person deletes it"); err == nil {
				err = r.mark(res)
				r.pin(res)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deletePolicy returns the policy that an entry has for a resource that it makes, or "" if it has none.
func (r *run) deletePolicy(e *plan.Entry, observed value.Value) v1beta1.DeletePolicy {
	switch {
	case !e.Base.Exists():
		return ""
	case e.Delete == "" && r.makesCRD(e, observed):
		return v1beta1.DeleteSkip
	}
	return e.Delete
}

// deletePolicyOfOrphan returns the policy of the entries that used to make a resource. Skip prevails.
func (r *run) deletePolicyOfOrphan(res *resource) (v1beta1.DeletePolicy, error) {
	named, loops := r.plan.Named(res.Name), r.plan.Named(res.annotation(ForEachAnnotation))
	if err := r.budget.Spend(lookCost * (len(named) + len(loops))); err != nil {
		return "", err
	}
	var policy v1beta1.DeletePolicy
	consider := func(e *plan.Entry, made bool) {
		if made && policy != v1beta1.DeleteSkip {
			policy = cmp.Or(r.deletePolicy(e, res.observed), policy)
		}
	}
	for _, e := range named {
		consider(e, e.ForEach == nil)
	}
	for _, e := range loops {
		consider(e, e.ForEach != nil)
	}
	consider(res.leftOutBy, res.leftOutBy != nil)
	return policy, nil
}

// An identity is what makes two objects the same one to the API server.
type identity struct {
	groupKind
	namespace, name string
}

func identityOf(object value.Value) identity {
	metadata := object.Field("metadata")
	return identity{groupKindOf(object), metadata.Field("namespace").Str(), metadata.Field("name").Str()}
}

// refuseRenames fails if an entry makes a kept object under a new name, as Crossplane would delete the object first.
func (r *run) refuseRenames() error {
	var kept map[identity]string
	for _, t := range r.roster.turns {
		if t.res.exists() || t.res.Object.Field("metadata").Field("name").Str() == "" {
			continue
		}
		if kept == nil {
			kept = map[identity]string{}
			for _, res := range r.roster.sorted(func(res *resource) bool { return res.isMarked() && !res.isLeaving() }) {
				kept[identityOf(res.observed)] = res.Name
			}
		}
		// Crossplane puts all that a namespaced XR composes in its namespace, and a cluster-scoped kind has none.
		id := identityOf(t.res.Object)
		for _, id.namespace = range []string{cmp.Or(r.xr.Field("metadata").Field("namespace").Str(), id.namespace), ""} {
			if old, ok := kept[id]; ok {
				r.res = t.res
				return r.fail(t.entry.Place, fmt.Errorf("this %.253s is already composed under the name %.253q, and is kept; under a new name Crossplane would delete it and make it again, so use the old one", id.kind, old))
			}
		}
	}
	return nil
}
