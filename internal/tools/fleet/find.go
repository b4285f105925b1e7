package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/state"
)

// A Name is an XR or a claim as a user names it. Its Kind is in any form that kubectl takes.
type Name struct{ Kind, Namespace, Name string }

// UnmarshalText reads KIND/[NAMESPACE/]NAME.
func (n *Name) UnmarshalText(text []byte) error {
	parts := strings.Split(string(text), "/")
	if len(parts) < 2 || len(parts) > 3 || slices.Contains(parts, "") {
		return fmt.Errorf("expected KIND/NAME or KIND/NAMESPACE/NAME, not %q", text)
	}
	*n = Name{parts[0], strings.Join(parts[1:len(parts)-1], ""), parts[len(parts)-1]}
	return nil
}

// Found is an XR, in the tree of the outermost one above it.
type Found struct {
	Tree *Tree
	Node *Node
	// Claim is the claim that was named, or else the XR's, if the state has it.
	Claim *unstructured.Unstructured
	// Gap is set for an XR that only the files have, if the state cannot determine that it is new.
	Gap *state.Gap
}

// Find opens an XR of the state or of the files, or that of a claim. With no namespace it may be in any. If there is no
// such XR, the error says what comes close.
func (f *Fleet) Find(ctx context.Context, name Name) (*Found, error) {
	kind, err := f.findKind(name.Kind)
	if err != nil {
		return nil, err
	}
	key, err := f.findKey(ctx, Key{kind, cmp.Or(name.Namespace, f.Namespace), name.Name})
	if err != nil {
		return nil, err
	}
	item, err := f.start.State.Get(ctx, key.WithVersion(""), key.Namespace, key.Name)
	found, root := &Found{Gap: GapOf(err)}, Root{Key: key}
	if item != nil {
		if root, err = f.rootOf(ctx, item); err != nil {
			return nil, err
		}
	} else if f.edits[key] == nil {
		return nil, cmp.Or(err, fmt.Errorf("the claim refers to %s %s, which does not exist", key.Kind, key.Name))
	}
	found.Tree = f.Open(ctx, root)
	i := slices.IndexFunc(found.Tree.Nodes, func(n *Node) bool { return keyOf(n.Object) == key })
	if i < 0 { // Its controller no longer refers to it.
		found.Tree, i = f.Open(ctx, Root{Key: key}), 0
	}
	found.Node = found.Tree.Nodes[i]
	if ref := f.start.Composite(found.Node.Object).GetClaimReference(); ref != nil {
		claimKind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
		found.Claim, _ = f.start.Get(ctx, f.start.State, claimKind.WithVersion(""), ref.Namespace, ref.Name) // Only a find counts.
	}
	return found, nil
}

// findKind returns the kind of XR or claim that NAME, NAME.GROUP or NAME.VERSION.GROUP stands for.
func (f *Fleet) findKind(text string) (schema.GroupKind, error) {
	name, group, _ := strings.Cut(strings.ToLower(text), ".")
	_, afterVersion, _ := strings.Cut(group, ".")
	var all, matches []schema.GroupKind
	for _, kind := range slices.AppendSeq(slices.Collect(maps.Keys(f.kinds)), maps.Keys(f.claims)) {
		all = append(all, kind)
		if slices.Contains(f.namesOf(kind), name) && (strings.HasPrefix(kind.Group, group) || kind.Group == afterVersion) {
			matches = append(matches, kind)
		}
	}
	if i := slices.IndexFunc(matches, func(kind schema.GroupKind) bool { return kind.Group == group }); i >= 0 {
		return matches[i], nil
	}
	sorted := func(kinds []schema.GroupKind, text func(schema.GroupKind) string) (texts []string) {
		for _, kind := range kinds {
			texts = append(texts, text(kind))
		}
		return slices.Compact(slices.Sorted(slices.Values(texts)))
	}
	switch exact := schema.ParseGroupKind(text); {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return exact, fmt.Errorf("%q may be any of %s; name one of them", text, spelling.List(sorted(matches, schema.GroupKind.String)))
	case group != "" && len(f.stored.All()) == 0: // A dump may have the object, and no XRD.
		return exact, nil
	case len(all) == 0:
		return exact, fmt.Errorf("the state has no XRD and no Composition to say what %q is; add the output of: kubectl get xrd,compositions -o yaml", text)
	case group != "":
		return exact, fmt.Errorf("no XRD defines %q; %s", text, spelling.Suggest(text, sorted(all, schema.GroupKind.String)))
	default:
		return exact, fmt.Errorf("no XRD defines %q; %s", text, spelling.Suggest(text, sorted(all, func(kind schema.GroupKind) string { return kind.Kind })))
	}
}

// namesOf returns what kubectl calls a kind of XR or claim, in lower case.
func (f *Fleet) namesOf(kind schema.GroupKind) []string {
	plural, singular := meta.UnsafeGuessKindToResource(kind.WithVersion(""))
	def := f.start.Server.Definition(kind)
	if def == nil || !def.IsXRD() {
		return []string{singular.Resource, plural.Resource}
	}
	field := "names"
	if f.IsClaim(kind) {
		field = "claimNames"
	}
	short, _, _ := unstructured.NestedStringSlice(def.Object(), "spec", field, "shortNames")
	return append(short, singular.Resource, def.Text("spec", field, "singular"), def.Text("spec", field, "plural"))
}

// findKey returns the key of the XR that an XR's or a claim's stands for.
func (f *Fleet) findKey(ctx context.Context, wanted Key) (Key, error) {
	// The files come first, because they may have what is new. xrs has the XR of each XR or claim.
	xrs := map[Key]Key{}
	for key, e := range f.edits {
		if file := keyOf(e.file); file.GroupKind == wanted.GroupKind {
			xrs[file] = key
		}
	}
	var err error
	if len(wanted.among(xrs)) == 0 {
		err = f.addStored(ctx, wanted, xrs)
	}
	matches := wanted.among(xrs)
	switch {
	case len(matches) == 1 && xrs[matches[0]].Name == "":
		return wanted, f.unbound(ctx, matches[0])
	case len(matches) == 1:
		return xrs[matches[0]], nil
	case len(matches) > 1:
		return wanted, fmt.Errorf("%s is in several namespaces; name one of %s", wanted, spelling.Describe(matches, Key.String))
	case !isAbsence(err):
		return wanted, err
	}
	message := "there is no " + wanted.String()
	if gap := GapOf(err); gap != nil {
		message = gap.Message
	}
	keys := slices.SortedFunc(maps.Keys(xrs), Key.compare)
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = key.Name
	}
	if nearest := spelling.Nearest(wanted.Name, names); nearest != "" {
		message += "; did you mean " + spelling.Describe(filter(keys, func(key Key) bool { return key.Name == nearest }), Key.String) + "?"
	} else if len(keys) > 0 {
		message += "; the choices are " + spelling.Describe(keys, Key.String)
	}
	return wanted, errors.New(message)
}

// addStored adds an XR or claim of the state to xrs. If that takes a search, it adds all of its kind.
func (f *Fleet) addStored(ctx context.Context, wanted Key, xrs map[Key]Key) error {
	s, gvk := f.start.State, wanted.WithVersion("")
	add := func(item *state.Item) {
		key := Key{item.GroupKind(), item.Namespace, item.Name}
		if xrs[key] = key; key.Name == wanted.Name && !f.kinds[key.GroupKind] {
			ref, isBound, _ := unstructured.NestedStringMap(item.Object().Object, "spec", "resourceRef")
			if isBound || f.IsClaim(key.GroupKind) {
				xrs[key] = Key{GroupKind: schema.GroupKind{Group: key.Group, Kind: cmp.Or(f.claims[key.GroupKind].Kind, ref["kind"])}, Name: ref["name"]}
			}
		}
	}
	var err error
	if def := f.start.Server.Definition(wanted.GroupKind); wanted.Namespace != "" || def == nil || def.Scope != manifest.ScopeNamespaced && !f.IsClaim(wanted.GroupKind) {
		var item *state.Item
		if item, err = s.Get(ctx, gvk, wanted.Namespace, wanted.Name); item != nil {
			add(item)
			return nil
		}
	}
	items, listErr := s.List(ctx, gvk, "")
	for _, item := range items {
		add(item)
	}
	if kind, isClaim := f.claims[wanted.GroupKind]; isClaim && GapOf(listErr) != nil { // An XR names its claim.
		items, _ := s.List(ctx, kind.WithVersion(""), "") // Only a find counts.
		for _, item := range filter(items, func(item *state.Item) bool {
			return item.Controller == nil && item.Labels[xcrd.LabelKeyClaimName] != ""
		}) {
			xrs[Key{wanted.GroupKind, item.Labels[xcrd.LabelKeyClaimNamespace], item.Labels[xcrd.LabelKeyClaimName]}] = Key{GroupKind: kind, Name: item.Name}
		}
	}
	if wanted.Namespace != "" { // Others were listed only to suggest them.
		return err
	}
	return cmp.Or(err, listErr)
}

// unbound returns the error for a claim that has no XR.
func (f *Fleet) unbound(ctx context.Context, key Key) error {
	claim, err := f.start.Get(ctx, f.start.State, key.WithVersion(""), key.Namespace, key.Name)
	if claim == nil {
		return cmp.Or(err, errGone)
	}
	return &UnboundError{claim}
}

// An UnboundError is a claim for which Crossplane has made no XR.
type UnboundError struct{ Claim *unstructured.Unstructured }

func (e *UnboundError) Error() string { return Describe(e.Claim) + " has no XR yet" }

// among returns the keys that have this one's name, in its namespace if both have one.
func (k Key) among(keys map[Key]Key) []Key {
	return filter(slices.SortedFunc(maps.Keys(keys), Key.compare), func(o Key) bool {
		return o.Name == k.Name && (k.Namespace == "" || o.Namespace == "" || o.Namespace == k.Namespace)
	})
}

// String returns KIND/[NAMESPACE/]NAME.
func (k Key) String() string { return path.Join(k.Kind, k.Namespace, k.Name) }
