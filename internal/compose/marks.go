package compose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/transform"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// KeepAnnotation marks a resource that nothing but a person deletes.
const KeepAnnotation = "pt.fn.crossplane.io/keep"

const (
	originPrefix = "pt.fn.crossplane.io/"
	labelLength  = 63
)

var (
	keepPath    = value.Fields("metadata", "annotations", KeepAnnotation)
	forEachPath = value.Fields("metadata", "annotations", ForEachAnnotation)
	ownersPath  = value.Fields("metadata", "ownerReferences")
	uidPath     = value.Fields("metadata", "uid")
	labelsPath  = value.Fields("metadata", "labels")
)

// finish gives each resource that has an entry its final form. It comes last so that no patch can undo it.
func (r *run) finish() error {
	for _, t := range r.roster.turns {
		if res := t.res; res.entry != nil && res.isDesired() && !res.finished {
			r.res, r.place, res.finished = res, res.entry.Place, true
			if err := r.finishResource(res); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) finishResource(res *resource) error {
	var err error
	if res.asIs {
		err = r.declareAsIs(res)
	} else if r.plan.OriginLabels {
		err = r.labelOrigin(res)
	}
	if err == nil && res.loop != nil {
		err = r.annotate(res, forEachPath, res.loop.Name)
	}
	switch {
	case err != nil:
		return r.fail(r.place, fmt.Errorf("cannot finish the resource: %w", err))
	case res.onDelete == v1beta1.DeleteDelete:
		r.unmark(res)
	case res.onDelete == v1beta1.DeleteSkip || res.maker != nil && isOrWraps(res.Object, crdKind):
		return r.mark(res)
	}
	return nil
}

// annotate sets an annotation that a resource's survival depends on.
func (r *run) annotate(res *resource, path value.Path, text string) error {
	if err := r.arena.Set(&res.Object, path, value.NewString(text)); err != nil {
		return err
	}
	for _, m := range res.Object.Field("metadata").Field("annotations").Members() {
		if !m.Value.IsNil() && m.Value.Kind() != value.String {
			return fmt.Errorf("the annotation %.253q is %s, not text, which would make Crossplane drop all annotations; convert it to a string", m.Key, m.Value.Kind())
		}
	}
	return nil
}

func (res *resource) isMarked() bool { return res.annotation(KeepAnnotation) == "true" }

// mark protects a desired resource. The annotation makes this function keep it. Being its own second owner makes the
// garbage collector spare it when the XR goes.
func (r *run) mark(res *resource) error {
	err := r.annotate(res, keepPath, "true")
	metadata := res.observed.Field("metadata")
	if others, marked := otherOwners(res); err == nil && !marked && metadata.Field("uid").Str() != "" {
		self := value.NewObject(
			textField("apiVersion", res.observed.Field("apiVersion").Str()),
			textField("kind", res.observed.Field("kind").Str()),
			textField("name", metadata.Field("name").Str()),
			textField("uid", metadata.Field("uid").Str()),
		)
		err = r.arena.Set(&res.Object, ownersPath, value.NewList(append(others, self)...))
	}
	if err != nil {
		return r.fail(r.place, fmt.Errorf("cannot mark the resource as kept: %w", err))
	}
	return nil
}

// pin declares a kept resource's UID, which no manager owns. If a person deletes the resource between this response and
// Crossplane's applying it, the API server then refuses the write, which would otherwise make it again for good.
func (r *run) pin(res *resource) {
	metadata := res.observed.Field("metadata")
	if uid := metadata.Field("uid"); res.isMarked() && uid.Str() != "" && !metadata.Field("managedFields").IsEmpty() {
		_ = r.arena.Set(&res.Object, uidPath, uid) // Its metadata is an object.
	}
}

// unmark takes the marks off a desired resource.
func (r *run) unmark(res *resource) {
	r.arena.Delete(&res.Object, keepPath)
	if others, marked := otherOwners(res); marked && len(others) == 0 {
		r.arena.Delete(&res.Object, ownersPath)
	} else if marked {
		_ = r.arena.Set(&res.Object, ownersPath, value.NewList(others...)) // The list was read at this path.
	}
}

// otherOwners returns a desired resource's owner references but that to itself, and whether it has that one.
func otherOwners(res *resource) (others []value.Value, ownsItself bool) {
	uid := res.observed.Field("metadata").Field("uid")
	for _, owner := range res.Object.Field("metadata").Field("ownerReferences").Items() {
		if uid.Exists() && value.Equal(owner.Field("uid"), uid) {
			ownsItself = true
		} else {
			others = append(others, owner)
		}
	}
	return others, ownsItself
}

// labelOrigin labels a resource, and the manifest inside it, with where it comes from.
func (r *run) labelOrigin(res *resource) error {
	if r.origin == nil {
		metadata := r.xr.Field("metadata")
		r.origin = appendOrigin(r.origin, "kind", r.xr.Field("kind").Str())
		r.origin = appendOrigin(r.origin, "name", metadata.Field("name").Str())
		r.origin = appendOrigin(r.origin, "namespace", metadata.Field("namespace").Str())
	}
	labels := appendOrigin(r.origin, "resource", res.Name)
	paths := []value.Path{labelsPath}
	if manifestOf(res.Object).Kind() == value.Object {
		paths = append(paths, slices.Concat(manifestPath, labelsPath))
	}
	for _, path := range paths {
		path = append(slices.Clip(path), value.Segment{})
		for _, label := range labels {
			path[len(path)-1].Field = label.Key
			if err := r.arena.Set(&res.Object, path, label.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendOrigin(labels []value.Member, key, text string) []value.Member {
	if text == "" {
		return labels
	}
	return append(labels, textField(originPrefix+key, labelValue(text)))
}

// labelValue makes a valid label value of any text.
func labelValue(text string) string {
	cleaned := strings.Trim(strings.Map(func(c rune) rune {
		if 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '.' || c == '_' {
			return c
		}
		return '-'
	}, text), "-._")
	if cleaned == "" {
		return transform.ShortHash(text)
	}
	return transform.Shorten(cleaned, labelLength, true)
}
