package apiserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/merge"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// An apply is one forced server-side apply. It runs the merge that is inside the API server's field manager, which
// itself spends most of its time on converting managedFields to JSON and back.
type apply struct {
	Write

	// withStatus is false if the merge leaves out the status, and who owns it.
	withStatus bool
	// dryRun says that managedFields will not be called.
	dryRun bool

	// entries are the managedFields, and ours is the index of the manager's.
	entries []any
	ours    int
	// before and after have the entries' fields, by index.
	before, after fieldpath.ManagedFields
}

// anyVersion stands for the version of every entry. We cannot convert, so a field is taken to have one path in all.
const anyVersion = "any"

var updater = (&merge.UpdaterBuilder{Converter: noConversion{}, ReturnInputOnNoop: true}).BuildUpdater()

type noConversion struct{}

func (noConversion) Convert(v *typed.TypedValue, _ fieldpath.APIVersion) (*typed.TypedValue, error) {
	return v, nil
}

func (noConversion) IsMissingVersionError(error) bool { return false }

// unowned is what the API server strips from every manager's fields.
var unowned = func() *fieldpath.Set {
	set := fieldpath.NewSet(fieldpath.MakePathOrDie("apiVersion"), fieldpath.MakePathOrDie("kind"), fieldpath.MakePathOrDie("metadata"))
	for _, name := range unownedMetadata {
		set.Insert(fieldpath.MakePathOrDie("metadata", name))
	}
	return set
}()

// merge takes the parts of Live and Applied that are to be merged. Its result has no managedFields, and shares values with them.
func (a *apply) merge(live, applied *typed.TypedValue) (*unstructured.Unstructured, error) {
	if managedFields(a.Applied) != nil {
		return nil, errors.New("metadata.managedFields must be nil")
	}
	if err := a.readOwners(live); err != nil {
		return nil, err
	}
	set, err := applied.ToFieldSet()
	if err != nil {
		return nil, err
	}
	owners, ours := maps.Clone(a.before), strconv.Itoa(a.ours)
	// The search for fields that are no longer applied is half of a merge, and is not made for a new manager.
	keepsAll := owners[ours].Set().Difference(set).Empty()
	if keepsAll {
		delete(owners, ours)
	}
	var merged *typed.TypedValue
	if keepsAll && a.dryRun {
		merged, err = live.Merge(applied)
	} else {
		merged, a.after, err = updater.Apply(live, applied, anyVersion, owners, ours, true)
	}
	if err != nil {
		return nil, err
	}
	fields, _ := merged.AsValue().Unstructured().(map[string]any)
	return &unstructured.Unstructured{Object: fields}, nil
}

// readOwners sets entries, ours and before.
func (a *apply) readOwners(live *typed.TypedValue) error {
	a.entries = slices.Clone(managedFields(a.Live))
	if len(a.entries) == 0 { // What is there already is given an owner.
		owners, err := live.Empty().Compare(live)
		if err != nil {
			return err
		}
		a.entries = []any{a.newEntry("before-first-apply", "Update", encodeSet(owners.Added.Difference(unowned)))}
	}
	if a.ours = applyIndex(a.entries, a.Manager, a.subresource()); a.ours < 0 {
		a.ours = 0
		for a.ours < len(a.entries) && isApply(a.entries[a.ours]) {
			a.ours++
		}
		a.entries = slices.Insert(a.entries, a.ours, any(map[string]any{}))
	}
	a.before = fieldpath.ManagedFields{}
	for i, entry := range a.entries {
		fields, set := fieldsOf(entry), fieldpath.NewSet()
		if !a.withStatus {
			fields = without(fields, "f:status")
		}
		if err := fields.decode(set); err != nil {
			return fmt.Errorf("metadata.managedFields cannot be read: %w", err)
		}
		a.before[strconv.Itoa(i)] = fieldpath.NewVersionedSet(set, anyVersion, isApply(entry))
	}
	return nil
}

// managedFields returns the entries after the merge. Those that it left alone are Live's own.
func (a *apply) managedFields() (entries []any) {
	for i, entry := range a.entries {
		set, old := fieldpath.NewSet(), fieldsOf(entry)
		if after := a.after[strconv.Itoa(i)]; after != nil {
			set = after.Set()
		}
		switch {
		case i == a.ours:
			entry = a.newEntry(a.Manager, "Apply", encodeSet(set.Difference(unowned)).withDotsOf(old))
		case !set.Equals(a.before[strconv.Itoa(i)].Set()):
			fields, changed := encodeSet(set), maps.Clone(entry.(map[string]any))
			if !a.withStatus && old["f:status"] != nil {
				fields["f:status"] = old["f:status"]
			}
			changed["fieldsV1"], entry = map[string]any(fields), changed
		}
		if len(fieldsOf(entry)) > 0 {
			entries = append(entries, entry)
		}
	}
	return entries
}

// newEntry has no time, so that runs are equal.
func (a *apply) newEntry(manager, operation string, fields map[string]any) map[string]any {
	return map[string]any{"manager": manager, "operation": operation, "apiVersion": a.Applied.GetAPIVersion(), "fieldsType": "FieldsV1", "fieldsV1": fields}
}

func (w Write) subresource() string {
	if w.Status {
		return "status"
	}
	return ""
}

// without returns a shallow copy of an object, less a field.
func without(object map[string]any, key string) map[string]any {
	rest := make(map[string]any, len(object))
	maps.Copy(rest, object)
	delete(rest, key)
	return rest
}

// WithoutManagedFields returns a copy of an object and of its metadata, which shares all else.
func WithoutManagedFields(u *unstructured.Unstructured) *unstructured.Unstructured {
	fields := without(u.Object, "metadata")
	if metadata, ok := u.Object["metadata"].(map[string]any); ok {
		fields["metadata"] = without(metadata, "managedFields")
	}
	return &unstructured.Unstructured{Object: fields}
}
