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
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/function-patchwork/function-patchwork/internal/engine/managedfields"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// validateInput finds why the API server would reject the spec of the XR or claim, if that has a source and a definition.
func (r *reconcile) validateInput(ctx context.Context) error {
	e, err := r.server.Endpoint(r.Input.Object.GroupVersionKind())
	if e == nil || r.Input.Source == nil {
		return err
	}
	u := r.Input.Object.DeepCopy()
	delete(u.Object, "status")
	delete(u.Object, "metadata")
	u.SetName(r.Input.Object.GetName())
	e.Default(u)
	problems, err := e.Validate(ctx, apiserver.Write{Applied: u, Manager: managedfields.CompositeManager})
	for _, p := range problems {
		r.Findings = append(r.Findings, Finding{p, CodeInvalidXR, "", []origin{{position: r.Input.Source.KeyAtPath(p.Path)}}})
	}
	return err
}

// validateWrites finds what the API server would drop or reject of each object whose kind is defined or built in.
func (r *reconcile) validateWrites(ctx context.Context, appliedXR *unstructured.Unstructured) error {
	xr, err := r.server.Endpoint(r.xr.GroupVersionKind())
	if err != nil {
		return err
	}
	if xr != nil && !r.isStatusStored(appliedXR) {
		if err := r.validateStatus(ctx, xr, appliedXR); err != nil {
			return err
		}
	}
	for _, c := range r.Composed {
		if message := r.checkUID(c, xr); message != "" {
			r.reportRejected(target{resource: c.Name}, apiserver.Problem{Path: value.Fields("metadata", "uid"), Message: message, QuotesNoValue: true, Malformed: true})
			continue
		}
		if live := r.observed[c.Name]; live != nil && r.Cluster.start != nil && r.Cluster.isApplied(live, c.Resource) {
			continue
		}
		if ok, err := r.findExisting(ctx, c); err != nil {
			return err
		} else if !ok {
			continue
		}
		if err := r.validateComposed(ctx, c, xr); err != nil {
			return err
		}
		if err := r.validateManifest(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (r *reconcile) validateStatus(ctx context.Context, e *apiserver.Endpoint, applied *unstructured.Unstructured) error {
	t := target{xr: true}
	r.findDropped(t, "Crossplane writes only the XR's status", func(key string) bool { return key != "status" })
	problems, err := judge(ctx, e, apiserver.Write{Applied: applied, Live: r.stored, Manager: managedfields.CompositeManager, Status: true})
	for _, p := range problems {
		r.reportRejected(t, p)
	}
	if err == nil && len(problems) == 0 {
		status := &unstructured.Unstructured{Object: map[string]any{"status": applied.Object["status"]}}
		r.findEmptied(t, nil, e, status)
		e.Prune(status) // The next reconcile observes what is stored.
	}
	return err
}

func (r *reconcile) validateComposed(ctx context.Context, c Composed, xr *apiserver.Endpoint) error {
	t, gvk := target{resource: c.Name}, c.Resource.GroupVersionKind()
	if def := r.server.Definition(gvk.GroupKind()); def != nil {
		if err := def.Complete(); err != nil {
			return err
		}
	}
	if p := r.checkServed(gvk); p != nil {
		r.reportRejected(t, *p)
		return nil
	}
	h, err := r.server.Handler(gvk)
	if h == nil {
		return err
	}
	// Go by the XRD's scope, because an XR in a file often lacks its namespace, or has one that it should not.
	if xr != nil && !xr.Namespaced() && h.Namespaced() && c.Resource.GetNamespace() == "" {
		r.reportRejected(t, apiserver.Problem{Path: value.Fields("metadata", "namespace"), Message: "Required value: the kind is namespaced and the XR is not", QuotesNoValue: true})
	}

	w := apiserver.Write{Applied: c.Resource}
	if live := r.observed[c.Name]; live != nil && live.GroupVersionKind().GroupKind() == gvk.GroupKind() {
		w.Live = live
	}
	w.Manager, _ = Manager(w.Live)
	problems, err := judge(ctx, h, w)
	if err != nil {
		return err
	}
	for _, p := range problems {
		r.reportRejected(t, p)
	}
	if h.StatusSubresource() {
		r.findDropped(t, gvk.Kind+" has a status subresource", func(key string) bool { return key == "status" })
		if c.Defined { // Else it is printed as crossplane render does.
			delete(c.Resource.Object, "status")
		}
	}
	if len(problems) == 0 {
		r.findEmptied(t, nil, h, c.Resource)
	}
	return nil
}

// checkUID returns why a resource cannot declare the UID that it does, or "".
func (r *reconcile) checkUID(c Composed, xr *apiserver.Endpoint) string {
	switch live := r.observed[c.Name]; {
	case c.Resource.GetUID() == "":
	case xr == nil || !ptr.Deref(xr.Schema().Properties["spec"].XPreserveUnknownFields, false):
		r.refsRejected = true
		return "Crossplane copies it to the XR's resourceRefs and then applies no resource, unless the XRD's spec preserves unknown fields"
	case live == nil || live.GetUID() != c.Resource.GetUID():
		return "only the API server sets it"
	}
	return ""
}

// checkServed returns a problem if a kind's definition does not serve the version.
func (r *reconcile) checkServed(gvk schema.GroupVersionKind) *apiserver.Problem {
	def := r.server.Definition(gvk.GroupKind())
	if def == nil || slices.Contains(def.ServedVersions(), gvk.Version) {
		return nil
	}
	return &apiserver.Problem{Path: value.Fields("apiVersion"), Message: fmt.Sprintf("%s serves only [%s]", def.Describe(), strings.Join(def.ServedVersions(), ", "))}
}

// judge returns why a write is rejected. It fails only for a fault in the schema.
func judge(ctx context.Context, h apiserver.Handler, w apiserver.Write) ([]apiserver.Problem, error) {
	problems, err := h.Validate(ctx, w)
	if _, ok := errors.AsType[*diagnostic.Diagnostic](err); err != nil && !ok {
		return []apiserver.Problem{{Message: err.Error()}}, nil
	}
	return problems, err
}

// findEmptied warns of what is pruned from a valid object, which lies at a path of the target.
func (r *reconcile) findEmptied(t target, at value.Path, h apiserver.Handler, u *unstructured.Unstructured) {
	const reason = "the API server empties an object whose schema has neither properties nor x-kubernetes-preserve-unknown-fields"
	for _, path := range h.Emptied(u) {
		path = slices.Concat(at, path)
		r.reportDropped(t, path, reason, r.origins(t, path)...)
	}
}

func (r *reconcile) reportRejected(t target, p apiserver.Problem) { r.reportProblem(CodeRefused, t, p) }

func (r *reconcile) reportProblem(code diagnostic.Code, t target, p apiserver.Problem) {
	path := p.Path
	if t.xr && len(path) == 0 {
		path = value.Fields("status") // Only that can have broken a rule on the whole XR.
	}
	origins := r.origins(t, path)
	if o, ok := r.skippedPatch(t, path); ok && t.at(r.desired(), path) == nil {
		o.label += ", which was skipped: " + o.patch.Skipped.Text
		origins = []origin{o}
	}
	r.Findings = append(r.Findings, Finding{p, code, t.resource, origins})
}

func (r *Result) desired() *fnv1.State {
	for _, s := range slices.Backward(r.Steps) {
		if !s.Skipped() {
			return s.Response.GetDesired()
		}
	}
	return nil
}

// findDropped reports the writes to those top-level fields of a target that
// are not stored: each patch's, then what came from a base or another function.
func (r *reconcile) findDropped(t target, reason string, dropped func(key string) bool) {
	desired := r.desired()
	for _, s := range r.Steps {
		for p := range s.Trace.Patches() {
			if !t.writtenBy(p) || len(p.Writes) == 0 {
				continue
			}
			if path := p.Writes[0].Path; len(path) > 0 && dropped(path[0].Field) && t.at(desired, path) != nil {
				r.reportDropped(t, path, reason, r.patchOrigin(s, p, nil))
			}
		}
	}

	// Functions echo the observed XR's type and name, which loses nothing.
	var observed *fnv1.State
	if i := slices.IndexFunc(r.Steps, func(s *StepRun) bool { return !s.Skipped() }); i >= 0 && t.xr {
		observed = r.Steps[i].Request.GetObserved()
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
			r.reportDropped(t, path, reason, origins[0])
		}
	}
	walk(nil)
}
