// Package cluster simulates a cluster with Crossplane in it: it holds objects, reconciles XRs, and applies the outcome
// as the API server would.
package cluster

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// Now is the time of all that happens, as in crossplane render.
var Now = metav1.NewTime(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))

// A Cluster holds objects. They are replaced, never changed in place, so callers may keep those that they get or give,
// but must not change them. It is not safe for concurrent use.
type Cluster struct {
	Functions Functions
	// Compositions are those that a nested XR may use.
	Compositions []*manifest.Composition
	// Nested says that a composed resource that is an XR is reconciled too, if its Composition is among them.
	Nested bool
	// SkipSteps names the pipeline steps to leave out. Unlike those that cannot be run, they are known to do nothing.
	SkipSteps []string
	// Outside returns what XRs outside this cluster leave of an object of the starting state that one of them controls. That
	// is nil if they delete it, or if the gap says why it is unknown. The field may be nil.
	Outside func(*unstructured.Unstructured) (*unstructured.Unstructured, *state.Gap)

	server  *apiserver.Server
	objects map[objectKey]*unstructured.Unstructured
	// details has the connection details that providers and Crossplane publish, by their resource.
	details map[types.UID]map[string]string
	// applied has what Crossplane last applied to each resource, unless another has edited that since.
	applied map[types.UID]*unstructured.Unstructured
	// prepared has those of Compositions that a nested XR has used.
	prepared map[*manifest.Composition]*Composition
	// made has the resources that the simulation has created. Their count gives one that is made again a new UID.
	made map[types.UID]bool
	// statuses has the status that Crossplane last applied to each XR.
	statuses map[types.UID]map[string]any

	// start is nil if the objects are all that there is. gone has those of its objects that are deleted, and gaps what
	// it lacks of each XR's resources.
	start *Start
	gone  map[objectKey]bool
	gaps  map[objectKey][]Gap
	// seed keeps new UIDs apart from those of the starting state, which may be a simulation's too.
	seed string
}

type objectKey struct{ apiVersion, kind, namespace, name string }

func keyOf(u *unstructured.Unstructured) objectKey {
	return objectKey{u.GetAPIVersion(), u.GetKind(), u.GetNamespace(), u.GetName()}
}

// An XR is a composite resource, and what it is reconciled with. Its fields may be replaced between reconciles.
type XR struct {
	// Object may be a claim, if the cluster has its XRD.
	Object *unstructured.Unstructured
	// Source is the document that Object was read from. If it is set, Object is validated against its XRD.
	Source      *manifest.Document
	Composition *Composition
	// Context is the first step's context.
	Context map[string]any

	// refs are its composed resources. If none exists, those that Object refers to count.
	refs []objectKey
	// notRun is the step that was not run for an XR above this one, and could have changed it.
	notRun *StepRun
}

// New returns a cluster that has these XRDs and CRDs, and no objects.
func New(definitions *manifest.Definitions) *Cluster { return newCluster(apiserver.New(definitions)) }

func newCluster(server *apiserver.Server) *Cluster {
	return &Cluster{
		server:   server,
		made:     map[types.UID]bool{},
		statuses: map[types.UID]map[string]any{},
		gone:     map[objectKey]bool{},
		gaps:     map[objectKey][]Gap{},
		objects:  map[objectKey]*unstructured.Unstructured{},
		details:  map[types.UID]map[string]string{},
		applied:  map[types.UID]*unstructured.Unstructured{},
		prepared: map[*manifest.Composition]*Composition{},
	}
}

// Add stores objects as they are.
func (c *Cluster) Add(objects ...*unstructured.Unstructured) {
	for _, u := range objects {
		c.objects[keyOf(u)] = u
	}
}

// AddComposed stores objects as they are, as composed resources of an XR.
func (c *Cluster) AddComposed(xr *XR, objects ...*unstructured.Unstructured) {
	c.Add(objects...)
	for _, u := range objects {
		xr.refs = append(xr.refs, keyOf(u))
	}
}

// Delete removes objects and their connection Secrets, but no object that has been written since. A composed resource
// takes with it all that Kubernetes would delete.
func (c *Cluster) Delete(objects ...*unstructured.Unstructured) {
	for _, u := range objects {
		if c.objects[keyOf(u)] == u && xcrd.GetCompositionResourceName(u) != "" {
			c.remove(c.cascade(Removal{Object: u}))
		}
		c.drop(u)
	}
}

func (c *Cluster) drop(u *unstructured.Unstructured) {
	if key := keyOf(u); c.objects[key] == u {
		delete(c.objects, key)
		c.gone[key] = true
		if secret := c.connectionSecret(u); secret != nil {
			delete(c.objects, keyOf(secret))
		}
	}
}

// Objects iterates over all objects, in no order.
func (c *Cluster) Objects() iter.Seq[*unstructured.Unstructured] { return maps.Values(c.objects) }

// Resources are composed resources, by their names in the Composition.
type Resources map[string]*unstructured.Unstructured

// Resources returns the composed resources of an XR that exist.
func (c *Cluster) Resources(xr *XR) Resources {
	resources := Resources{}
	for _, u := range c.lookUp(xr.refs) {
		resources[xcrd.GetCompositionResourceName(u)] = u
	}
	return resources
}

func (c *Cluster) lookUp(keys []objectKey) (existing []*unstructured.Unstructured) {
	for _, key := range keys {
		if u := c.objects[key]; u != nil {
			existing = append(existing, u)
		}
	}
	return existing
}

// secret returns a Secret's data, with its stringData folded in as the API server does.
func (c *Cluster) secret(namespace, name string) (data map[string][]byte, found bool, err error) {
	u := c.objects[objectKey{"v1", "Secret", namespace, name}]
	if u == nil {
		return nil, false, nil
	}
	s := &corev1.Secret{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(u.Object, s); err != nil {
		return nil, true, fmt.Errorf("cannot read %s, whose data must be base64 and whose stringData must be strings: %w", describe(u), err)
	}
	if s.Data == nil {
		s.Data = map[string][]byte{}
	}
	for key, text := range s.StringData {
		s.Data[key] = []byte(text)
	}
	return s.Data, true, nil
}

// fetch returns what a selector matches, sorted by namespace and name.
func (c *Cluster) fetch(ctx context.Context, s *fnv1.ResourceSelector) (*fnv1.Resources, error) {
	if c.start != nil {
		if err := c.loadRequired(ctx, s); err != nil {
			return nil, err
		}
	}
	_, byName := s.GetMatch().(*fnv1.ResourceSelector_MatchName)
	selector := labels.SelectorFromValidatedSet(s.GetMatchLabels().GetLabels())
	var keys []objectKey
	for key, u := range c.objects {
		switch {
		case key.apiVersion != s.GetApiVersion() || key.kind != s.GetKind():
		case key.namespace != s.GetNamespace() && (byName || s.GetNamespace() != ""):
		case byName && key.name == s.GetMatchName(), !byName && selector.Matches(labels.Set(u.GetLabels())):
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b objectKey) int { return strings.Compare(a.namespace+"/"+a.name, b.namespace+"/"+b.name) })

	resources := &fnv1.Resources{}
	for _, key := range keys {
		resource, err := encodeResource(c.objects[key])
		if err != nil {
			return nil, err
		}
		resources.Items = append(resources.Items, resource)
	}
	return resources, nil
}

func describe(u *unstructured.Unstructured) string {
	return fmt.Sprintf("%s %q", u.GetKind(), u.GetName())
}
