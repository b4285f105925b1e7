package state

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A resource is how a cluster serves a type.
type resource struct {
	schema.GroupVersionKind

	plural               string
	namespaced, listable bool
}

// scope returns the namespace, if the type has namespaces.
func (r resource) scope(namespace string) string {
	if r.namespaced {
		return namespace
	}
	return ""
}

func apiPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return path.Join("/api", gv.Version)
	}
	return path.Join("/apis", gv.Group, gv.Version)
}

// resource asks only about the type's own group. With no version, it takes the one that the cluster prefers.
func (l *live) resource(ctx context.Context, gvk schema.GroupVersionKind) (resource, error) {
	return l.resources.do(ctx, gvk, func() (resource, error) {
		if r, err := l.find(ctx, gvk); err != nil || r.plural != "" {
			return r, err
		}
		versions, err := l.versions(ctx, gvk.Group)
		if err != nil {
			return resource{}, err
		}
		var served []string
		for _, v := range versions {
			r, err := l.find(ctx, gvk.GroupKind().WithVersion(v))
			if gvk.Version == "" && (err != nil || r.plural != "") {
				return r, err
			}
			if r.plural != "" {
				served = append(served, v)
			}
		}
		what := gvk.Kind
		if in := strings.Trim(gvk.GroupVersion().String(), "/"); in != "" {
			what += " in " + in
		}
		if len(served) > 0 {
			what += ", only in " + strings.Join(served, " and ")
		}
		return resource{}, fmt.Errorf("%w %s", ErrNotServed, what)
	})
}

// find returns no plural if the type is not served in exactly that version.
func (l *live) find(ctx context.Context, gvk schema.GroupVersionKind) (resource, error) {
	if !isSegment(gvk.Version) || gvk.Group != "" && !isSegment(gvk.Group) {
		return resource{}, nil
	}
	list, err := l.discover(ctx, apiPath(gvk.GroupVersion()))
	for _, r := range elements(member(list, "resources")) {
		if plural := unquote(member(r, "name")); unquote(member(r, "kind")) == gvk.Kind && isSegment(plural) { // Not buckets/status.
			return resource{gvk, plural, member(r, "namespaced") == "true", slices.Contains(elements(member(r, "verbs")), `"list"`)}, nil
		}
	}
	return resource{}, err
}

// versions returns those of a group, the preferred one first.
func (l *live) versions(ctx context.Context, group string) ([]string, error) {
	if group == "" {
		return []string{"v1"}, nil
	}
	if !isSegment(group) {
		return nil, nil
	}
	text, err := l.discover(ctx, apiPath(schema.GroupVersion{Group: group}))
	var versions []string
	for _, v := range append([]string{member(text, "preferredVersion")}, elements(member(text, "versions"))...) {
		if v = unquote(member(v, "version")); v != "" && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	return versions, err
}

// discover returns the JSON at a path, or "" if there is none.
func (l *live) discover(ctx context.Context, path string) (string, error) {
	return l.discovered.do(ctx, path, func() (string, error) {
		text, err := fetch(ctx, l.client.Get().AbsPath(path))
		switch {
		case kerrors.IsNotFound(err):
			return "", nil
		case kerrors.IsForbidden(err):
			return "", &Gap{Forbidden, fmt.Sprintf("the cluster denies API discovery at %s; log in, or grant the ClusterRole system:discovery", path)}
		case err != nil:
			return "", fmt.Errorf("cannot discover the cluster's APIs at %s: %w", path, err)
		}
		return text, nil
	})
}
