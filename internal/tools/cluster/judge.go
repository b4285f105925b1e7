package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Finding is a write that would not be stored.
type Finding struct {
	// Given says that the fault is in the XR as it was given, and no write of the pipeline's.
	Given bool
	// Refused says that the object's whole write fails. Otherwise only this
	// field is dropped, in silence.
	Refused bool
	// Resource is the composed resource's name. It is empty for the XR.
	Resource string
	// Field is empty for the object as a whole.
	Field  string
	Reason string
	// Origins are what wrote the field, latest first. There is at least one.
	Origins []Origin
}

// An Origin is a patch, a base or a step.
type Origin struct {
	Position diagnostic.Position
	// What describes it to a reader who sees its line: "this patch".
	What string
}

// Message says what happens, and why.
func (f Finding) Message() string {
	object := "the XR"
	if f.Resource != "" {
		object = fmt.Sprintf("resource %q", f.Resource)
	}
	switch {
	case f.Given:
		return "the XR does not meet its XRD: " + strings.TrimPrefix(f.Field+": "+f.Reason, ": ")
	case !f.Refused:
		return fmt.Sprintf("%s of %s is dropped: %s", f.Field, object, f.Reason)
	case f.Resource == "":
		object += "'s status"
	}
	if f.Field == "" {
		return fmt.Sprintf("the API server would refuse %s: %s", object, f.Reason)
	}
	return fmt.Sprintf("the API server would refuse %s: %s: %s", object, f.Field, f.Reason)
}

func (r *reconcile) report(f Finding, t target, path value.Path, origins []origin) {
	f.Resource, f.Field = t.resource, path.String()
	for _, o := range origins {
		f.Origins = append(f.Origins, Origin{o.position, o.what})
	}
	r.result.Findings = append(r.result.Findings, f)
}

// judgeGiven finds why the API server would not take the spec of the XR or claim, if that has a file and a definition.
func (r *reconcile) judgeGiven(ctx context.Context) error {
	e, err := r.endpoint(r.XR.GroupVersionKind())
	if e == nil || r.XRSource == nil {
		return err
	}
	u := r.XR.DeepCopy()
	delete(u.Object, "status")
	delete(u.Object, "metadata")
	u.SetName(r.XR.GetName())
	e.Default(u)
	problems, err := e.Apply(ctx, apiserver.Write{Applied: u, Manager: managedfields.CompositeManager})
	for _, p := range problems {
		origins := []Origin{{Position: r.XRSource.KeyAtPath(p.Path)}}
		r.result.Findings = append(r.result.Findings, Finding{Given: true, Field: p.Path.String(), Reason: p.Message, Origins: origins})
	}
	return err
}

// judge finds what the API server would drop or refuse of each object that has a definition.
func (r *reconcile) judge(ctx context.Context, appliedXR *unstructured.Unstructured) error {
	xr, err := r.endpoint(r.xr.GroupVersionKind())
	if err != nil {
		return err
	}
	if xr != nil {
		t := target{xr: true}
		r.findDropped(t, "Crossplane writes only the XR's status", func(key string) bool { return key != "status" })
		if err := r.apply(ctx, t, xr, apiserver.Write{Applied: appliedXR, Live: r.stored, Manager: managedfields.CompositeManager, Status: true}); err != nil {
			return err
		}
	}
	for _, c := range r.result.Composed {
		if !c.judged {
			continue
		}
		if err := r.judgeComposed(ctx, c, xr); err != nil {
			return err
		}
	}
	return nil
}

func (r *reconcile) judgeComposed(ctx context.Context, c Composed, xr *apiserver.Endpoint) error {
	t, gvk := target{resource: c.Name}, c.Resource.GroupVersionKind()
	def := r.definition(gvk.GroupKind())
	if served := def.ServedVersions(); !slices.Contains(served, gvk.Version) {
		r.refuse(t, apiserver.Problem{Path: value.Fields("apiVersion"), Message: fmt.Sprintf("%s serves only [%s]", def.Describe(), strings.Join(served, ", "))})
		return nil
	}
	e, err := r.endpoint(gvk)
	if err != nil {
		return err
	}
	// It takes the XRD to tell: a file's XR often lacks its namespace, or has one that it should not.
	if xr != nil && !xr.Namespaced() && e.Namespaced() && c.Resource.GetNamespace() == "" {
		r.refuse(t, apiserver.Problem{Path: value.Fields("metadata", "namespace"), Message: "Required value: the kind is namespaced and the XR is not"})
	}

	w := apiserver.Write{Applied: c.Resource, Manager: managedfields.ComposedManager}
	if live := r.observed[c.Name]; live != nil && live.GroupVersionKind().GroupKind() == gvk.GroupKind() {
		w.Live = live
		for _, m := range live.GetManagedFields() {
			if strings.HasPrefix(m.Manager, managedfields.ComposedManager) {
				w.Manager = m.Manager
			}
		}
	}
	if err := r.apply(ctx, t, e, w); err != nil {
		return err
	}
	if e.StatusSubresource() {
		r.findDropped(t, gvk.Kind+" has a status subresource", func(key string) bool { return key == "status" })
		delete(c.Resource.Object, "status")
	}
	return nil
}

func (r *reconcile) apply(ctx context.Context, t target, e *apiserver.Endpoint, w apiserver.Write) error {
	problems, err := e.Apply(ctx, w)
	if _, ok := errors.AsType[*diagnostic.Diagnostic](err); ok {
		return err
	}
	if err != nil {
		problems = []apiserver.Problem{{Message: err.Error()}}
	}
	for _, p := range problems {
		r.refuse(t, p)
	}
	return nil
}

func (r *reconcile) refuse(t target, p apiserver.Problem) {
	path := p.Path
	if t.xr && len(path) == 0 {
		path = value.Fields("status") // Only that can have broken a rule on the whole XR.
	}
	origins := r.origins(t, path)
	if o, ok := r.skippedPatch(t, path); ok && t.at(r.desired(), path) == nil {
		o.what += ", which was skipped: " + o.patch.Skipped.Text
		origins = []origin{o}
	}
	r.report(Finding{Refused: true, Reason: p.Message}, t, p.Path, origins)
}

func (r *reconcile) desired() *fnv1.State {
	for _, s := range slices.Backward(r.result.Steps) {
		if !s.Skipped {
			return s.Last().Response.GetDesired()
		}
	}
	return nil
}

// findDropped reports the writes to those top-level fields of a target that
// are not stored: each patch's, then what came from a base or another function.
func (r *reconcile) findDropped(t target, reason string, dropped func(key string) bool) {
	desired := r.desired()
	for _, s := range r.result.Steps {
		for p := range s.Trace.Patches() {
			if !t.writtenBy(p) || len(p.Writes) == 0 {
				continue
			}
			if path := p.Writes[0].Path; len(path) > 0 && dropped(path[0].Field) && t.at(desired, path) != nil {
				r.report(Finding{Reason: reason}, t, path, []origin{r.patchOrigin(s, p)})
			}
		}
	}

	// Functions echo the observed XR's type and name, which loses nothing.
	var observed *fnv1.State
	if i := slices.IndexFunc(r.result.Steps, func(s *StepRun) bool { return !s.Skipped }); i >= 0 && t.xr {
		observed = r.result.Steps[i].Last().Request.GetObserved()
	}
	var walk func(path value.Path)
	walk = func(path value.Path) {
		v := t.at(desired, path)
		if fields := v.GetStructValue(); fields != nil {
			for _, key := range slices.Sorted(maps.Keys(fields.GetFields())) {
				if len(path) > 0 || dropped(key) {
					walk(slices.Concat(path, value.Fields(key)))
				}
			}
			return
		}
		if v == nil || proto.Equal(v, t.at(observed, path)) {
			return
		}
		if origins := r.origins(t, path); origins[0].patch == nil {
			r.report(Finding{Reason: reason}, t, path, origins[:1])
		}
	}
	walk(nil)
}
