// Package state reads what a cluster holds, from what kubectl wrote or from the cluster itself. It never writes.
package state

import (
	"context"
	"encoding/json"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A State is the objects of a cluster. It is safe for concurrent use.
//
// Where it cannot tell, its error is a *Gap. A type with no version stands for the version that is at hand. A namespace
// is ignored for a kind that has none.
type State interface {
	// Get returns nil only for an object that is known not to exist.
	Get(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (*Item, error)
	// List returns the objects of a namespace, or of all if that is empty, sorted by namespace and name. Callers must
	// not change the slice.
	List(ctx context.Context, gvk schema.GroupVersionKind, namespace string) ([]*Item, error)
	// Controlled returns the objects that those of a kind control, by the controller's name. A cluster gives none, because its
	// XRs always say what they compose.
	Controlled(kind schema.GroupKind) map[string][]*Item
	// Missing returns the objects of a kind that others reference and a dump lacks. Callers must not change the slice.
	Missing(kind schema.GroupKind) []Reference
	// CRD returns nil if the kind has none, or if that cannot be read.
	CRD(ctx context.Context, kind schema.GroupKind) (*Item, error)
}

// ErrNotServed says that the cluster is known not to serve a type.
var ErrNotServed = errors.New("the cluster does not serve")

// A Gap is something that a state cannot tell.
type Gap struct { //nolint:errname // It is an answer, that the state cannot tell.
	Reason GapReason
	// Message is a clause that says what is lacking, and then what to dump or to grant.
	Message string
}

func (g *Gap) Error() string { return g.Message }

// MayBeNew reports whether a dump has no sign of the object at all, as is so for one that does not exist yet.
func (g *Gap) MayBeNew() bool { return g.Reason == NoKind || g.Reason == NoObject }

// A GapReason says why a state cannot tell.
type GapReason int

// The reasons.
const (
	// NoKind is a dump with no object of the kind.
	NoKind GapReason = iota
	// NoObject is a dump with other objects of the kind.
	NoObject
	// NoVersion is a dump that has the object, or one of those to list, only in another version.
	NoVersion
	// Exists is a dump that lacks an object, but has others that the object controls, or that reference it.
	Exists
	// Forbidden is a read that the cluster rejects.
	Forbidden
)

// An Item is an object, kept as JSON, which takes a tenth of the memory.
type Item struct {
	schema.GroupVersionKind

	Namespace, Name string
	Labels          map[string]string
	// Controller is nil if it has none.
	Controller *metav1.OwnerReference

	resourceVersion string
	// json is valid and compact.
	json string
}

// Object decodes the item anew, as Kubernetes would.
func (i *Item) Object() *unstructured.Unstructured {
	v, _ := decode(i.json)
	object, _ := v.(map[string]any)
	return &unstructured.Unstructured{Object: object}
}

// NewItem returns the Item of an object, which must hold only JSON values.
func NewItem(u *unstructured.Unstructured) *Item {
	data, _ := json.Marshal(u.Object)
	return &parseObject(string(data)).Item
}
