package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

var kindPath = value.Fields("kind")

// A difference is a Field that is not masked yet.
type difference struct {
	jsondiff.Difference

	pending bool
	at      diagnostic.Position
}

// creation returns the fields of a new resource.
func creation(desired *unstructured.Unstructured) (fields []difference) {
	given := content(desired, false)
	delete(given, "apiVersion")
	delete(given, "kind")
	for _, d := range jsondiff.Leaves(nil, given) {
		fields = append(fields, difference{Difference: d})
	}
	return fields
}

// differences returns the fields of a resource that change. Where it cannot determine whether some are removed, it leaves
// those out, and doubt says so.
func (r *reader) differences(n *node, result *cluster.Result, name string, before, after *unstructured.Unstructured) (fields []difference, doubt string) {
	tracked, isXR := cluster.HasManagedFields(before), r.tree.Cluster.Follows(after)
	if before == after && tracked {
		return nil, ""
	}
	w := write{node: n, name: name, live: before, desired: result.ComposedNamed(name), tracked: tracked}
	defined := r.tree.Fleet.Defines(after.GroupVersionKind().GroupKind())
	all := jsondiff.Leaves(content(before, isXR), content(after, isXR))
	for _, d := range all {
		if defined || w.happens(d) {
			fields = append(fields, difference{Difference: d, at: result.Origin(name, d.Path)})
		}
	}
	advice := "%s may be removed, or may be a default; dump the Compositions and their revisions"
	if tracked {
		r.noteDefaults(after, len(fields) > 0, all)
	} else {
		r.tree.Fleet.Note("Some resources have no managedFields, which say what fields an apply removes. Dump with --show-managed-fields.")
		advice = "%s may be removed, but the plan cannot tell without managedFields; dump with --show-managed-fields"
		w.findUntracked(after, isXR)
	}
	if len(w.unsure) > 0 {
		doubt = fmt.Sprintf(advice, few(w.unsure))
	}
	return fields, doubt
}

// A write is Crossplane's apply of a resource that exists.
type write struct {
	node          *node
	name          string
	live, desired *unstructured.Unstructured
	// tracked says that live has managedFields.
	tracked bool
	// unsure has the paths that may be removed.
	unsure []string
}

// applied returns what the Composition that the XR runs now gives the resource at a path, and whether that is known.
func (w *write) applied(path value.Path) (v any, known bool) {
	if baseline := w.node.baseline(); baseline != nil {
		if was := baseline.ComposedNamed(w.name); was != nil {
			return jsondiff.At(was.Object, path), true
		}
	}
	return nil, false
}

// happens reports whether a real API server would make a difference too, which the simulated one has made without the
// kind's defaults and list keys.
func (w *write) happens(d jsondiff.Difference) bool {
	if i := slices.IndexFunc(d.Path, func(s value.Segment) bool { return s.Type == value.SegmentIndex }); i >= 0 && !w.tracked {
		if was, known := w.applied(d.Path[:i]); known && reflect.DeepEqual(was, jsondiff.At(w.desired.Object, d.Path[:i])) {
			return false // The list may be one that merges, with items of others.
		}
	}
	manager, _ := cluster.Manager(w.live)
	switch isField := d.Path[len(d.Path)-1].Type == value.SegmentField; {
	case d.After != nil:
		return true
	case w.tracked && isFilledIn(w.live, manager, d.Path):
		return false
	case w.tracked && (!isField || !apiserver.InAtomic(w.live, manager, d.Path)):
		return true
	}
	// Within a value that is replaced whole, a field may be a default, which the API server puts back.
	was, known := w.applied(d.Path)
	if !known {
		w.unsure = append(w.unsure, d.Path.String())
	}
	return was != nil
}

// findUntracked finds the fields that the simulation has left for want of managedFields. The API server removes those that
// Crossplane has applied before.
func (w *write) findUntracked(after *unstructured.Unstructured, isXR bool) {
	stored := w.desired.DeepCopy()
	apiserver.EncodeSecret(stored)
	for _, d := range jsondiff.Leaves(content(after, isXR), content(stored, isXR)) {
		if d.After != nil {
			continue
		}
		if was, known := w.applied(d.Path); was != nil || !known {
			w.unsure = append(w.unsure, d.Path.String())
		}
	}
}

// noteDefaults says so if an update may get defaults that are not known.
func (r *reader) noteDefaults(u *unstructured.Unstructured, changes bool, all []jsondiff.Difference) {
	switch gvk := u.GroupVersionKind(); {
	case !changes || r.tree.Fleet.Defines(gvk.GroupKind()):
	case apiserver.NewBuiltIn(gvk) == nil:
		r.tree.Fleet.Note("If the CRD of a kind is missing, its defaults are not applied, and writes to it are not checked. Dump the CRDs, or give them with --crds.")
	case slices.ContainsFunc(all, mayGetDefault):
		r.tree.Fleet.Note("In built-in kinds, Kubernetes may set defaults for removed fields and new list items. They are not shown.")
	}
}

// isFilledIn reports whether a path is that of a field of a keyed item which Crossplane has not set. It goes when the item
// gets a new key, such as another port, and is taken to be a default that the new item gets too.
func isFilledIn(live *unstructured.Unstructured, manager string, path value.Path) bool {
	n := len(path)
	return n > 1 && path[n-1].Type == value.SegmentField && path[n-2].Type == value.SegmentIndex &&
		apiserver.Owns(live, manager, path[:n-1]) && !apiserver.Owns(live, manager, path)
}

// mayGetDefault reports whether a difference removes a field of a spec, or writes more than a scalar to one.
func mayGetDefault(d jsondiff.Difference) bool {
	switch d.After.(type) {
	case nil, map[string]any, []any:
		return d.Path[0].Field == "spec"
	}
	return false
}

func few(paths []string) string {
	const most = 3
	if paths = slices.Compact(paths); len(paths) > most {
		return fmt.Sprintf("%s or one of %s", strings.Join(paths[:most], ", "), spelling.Count(len(paths)-most, "other field"))
	}
	return strings.Join(paths, " or ")
}

// content returns a resource less what is not the Composition's doing: its status, and what the API server and Crossplane
// keep in it. Only the maps that lose a field are copied.
func content(u *unstructured.Unstructured, isXR bool) map[string]any {
	without := func(v any, keys ...string) map[string]any {
		fields, _ := v.(map[string]any)
		rest := make(map[string]any, len(fields))
		maps.Copy(rest, fields)
		for _, key := range keys {
			delete(rest, key)
		}
		return rest
	}
	object, kept := without(u.Object, "status", "metadata"), map[string]any{}
	metadata, _ := u.Object["metadata"].(map[string]any)
	owners, _ := metadata["ownerReferences"].([]any)
	owners = slices.DeleteFunc(slices.Clone(owners), func(ref any) bool { return jsondiff.At(ref, value.Fields("controller")) == true })
	if kept["finalizers"] = metadata["finalizers"]; len(owners) > 0 {
		kept["ownerReferences"] = owners
	}
	putIfAny := func(into map[string]any, key string, fields map[string]any) {
		if delete(into, key); len(fields) > 0 {
			into[key] = fields
		}
	}
	putIfAny(kept, "labels", without(metadata["labels"], xcrd.LabelKeyNamePrefixForComposed, xcrd.LabelKeyClaimName, xcrd.LabelKeyClaimNamespace))
	putIfAny(kept, "annotations", without(metadata["annotations"], xcrd.AnnotationKeyCompositionResourceName))
	if object["metadata"] = kept; isXR {
		spec := without(object["spec"], "resourceRefs")
		putIfAny(spec, "crossplane", without(spec["crossplane"], "resourceRefs"))
		putIfAny(object, "spec", spec)
	}
	return object
}

// withPending returns the fields that change, with those that are known after apply in place of any that they overlap.
func withPending(fields, pending []difference) []difference {
	fields = slices.DeleteFunc(fields, func(d difference) bool {
		return slices.ContainsFunc(pending, func(p difference) bool { return d.Path.HasPrefix(p.Path) })
	})
	return append(fields, pending...)
}
