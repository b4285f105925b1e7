package compose

import (
	"cmp"
	"fmt"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/managed"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const skippedCRD = "it is a CRD, and crds is Skip"

// composesCRD reports whether the current entry makes a CRD, given its resource.
func (r *run) composesCRD(object value.Value) bool {
	return r.entry.Base.Exists() && isOrWraps(object, crdKind)
}

func (r *run) isSkippedCRD(object value.Value) bool {
	return r.plan.CRDs == v1beta1.CRDsSkip && !r.res.exists() && r.composesCRD(object)
}

// applyLifecycle notes the current entry's policies on its resource.
func (r *run) applyLifecycle() {
	e, res := r.entry, r.res
	res.onDelete = cmp.Or(e.Delete, res.onDelete)
	skips := e.Update == v1beta1.UpdateSkip || e.Update == "" && r.plan.CRDs != v1beta1.CRDsCreateReplace && r.composesCRD(res.observed)
	if skips && res.exists() && !res.isLeaving() {
		res.asIs = true
	}
}

// declareAsIs makes a resource's desired state what Crossplane last applied.
func (r *run) declareAsIs(res *resource) (err error) {
	if err = r.budget.Spend(liveByteCost * res.observed.Size()); err == nil {
		res.Object, err = managed.Applied(r.arena, res.observed)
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
		policy := r.deletePolicyOfOrphan(res)
		var err error
		switch {
		case policy == v1beta1.DeleteDelete && res.isMarked():
			if !res.isDesired() { // An earlier step of this function may have kept it already.
				err = r.keep(res, "it is to be deleted, once its keep marks are off")
			}
			r.unmark(res)
		case !res.isDesired() && (policy == v1beta1.DeleteSkip || res.isMarked()):
			if err = r.keep(res, "nothing but a person deletes it"); err == nil {
				err = r.mark(res)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// deletePolicyOfOrphan returns the policy of the entries that used to make a resource. Skip prevails.
func (r *run) deletePolicyOfOrphan(res *resource) v1beta1.DeletePolicy {
	isLoop := func(e *plan.Entry) bool { return e.ForEach != nil }
	makers := slices.Concat(
		slices.DeleteFunc(slices.Clone(r.plan.Named(res.Name)), isLoop),
		slices.DeleteFunc(slices.Clone(r.plan.Named(res.annotation(ForEachAnnotation))), func(e *plan.Entry) bool { return !isLoop(e) }),
		[]*plan.Entry{res.leftOutBy},
	)
	var policy v1beta1.DeletePolicy
	for _, e := range makers {
		switch {
		case e == nil || !e.Base.Exists():
		case e.Delete == v1beta1.DeleteSkip || e.Delete == "" && isOrWraps(res.observed, crdKind):
			return v1beta1.DeleteSkip
		case e.Delete != "":
			policy = e.Delete
		}
	}
	return policy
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
				return r.fail(t.entry.Place, fmt.Errorf("this %s is already composed under the name %q, and is kept; under a new name Crossplane would delete it and make it again, so use the old one", id.kind, old))
			}
		}
	}
	return nil
}
