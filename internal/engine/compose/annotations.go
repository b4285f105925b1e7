package compose

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const (
	// KeepAnnotation marks a resource that nothing but a person deletes.
	KeepAnnotation = "pt.fn.crossplane.io/keep"
	// ForEachAnnotation holds the name of the entry whose item a resource is.
	ForEachAnnotation = "pt.fn.crossplane.io/for-each"
)

var (
	keepPath    = value.Fields("metadata", "annotations", KeepAnnotation)
	forEachPath = value.Fields("metadata", "annotations", ForEachAnnotation)
	ownersPath  = value.Fields("metadata", "ownerReferences")
)

// finishResources gives each resource that has an entry its labels and annotations. No patch can undo that.
func (s scope) finishResources() error {
	for _, u := range s.resources.wanted {
		if res := u.res; res.entry != nil && res.isDesired() && !res.finished {
			s.res, res.finished = res, true
			s.at = s.siteAt(res.entry.Place)
			if err := s.finishResource(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s scope) finishResource() (err error) {
	res := s.res
	if res.asIs && res.maker != nil && !res.certain {
		return nil
	}
	if s.program.OriginLabels && !res.asIs && (res.certain || !res.exists() || hasOrigin(res.observed)) {
		err = s.labelOrigin()
	}
	if err == nil && res.loop != nil {
		err = s.annotate(forEachPath, res.loop.Name)
	}
	switch {
	case err != nil:
		return s.fail(res.entry.Place, fmt.Errorf("cannot finish the resource: %w", err))
	case res.onDelete == v1beta1.DeleteDelete:
		s.unprotect()
	case res.onDelete == v1beta1.DeleteSkip || res.maker != nil && kinds.IsCRD(res.Object):
		return s.protect()
	}
	return nil
}

// annotate sets an annotation that the resource's survival depends on.
func (s scope) annotate(path value.Path, text string) error {
	if err := s.arena.Set(&s.res.Object, path, value.NewString(text)); err != nil {
		return err
	}
	for _, m := range s.res.Object.Field("metadata").Field("annotations").Members() {
		if !m.Value.IsNil() && m.Value.Kind() != value.String {
			return fmt.Errorf("the annotation %.253q is %s, not a string, which would make Crossplane drop all annotations; convert it to a string", m.Key, m.Value.Kind())
		}
	}
	return nil
}

// ownAnnotations are the values of this function's annotations. They come from the entry alone: a nested XR has them
// too, and a patch that copies its annotations must not pass them on.
type ownAnnotations struct{ keep, forEach value.Value }

func ownAnnotationsOf(object value.Value) ownAnnotations {
	annotations := object.Field("metadata").Field("annotations")
	return ownAnnotations{annotations.Field(KeepAnnotation), annotations.Field(ForEachAnnotation)}
}

func reachesOwnAnnotations(path value.Path) bool {
	return len(path) <= len(keepPath) && path[0].Field == "metadata" && (keepPath.HasPrefix(path) || forEachPath.HasPrefix(path))
}

func (s scope) restoreOwnAnnotations(was ownAnnotations) {
	restore := func(path value.Path, v value.Value) {
		if v.Exists() {
			_ = s.arena.Set(&s.res.Object, path, v) // Annotations that are no object are for the API server to reject.
		} else {
			s.arena.Delete(&s.res.Object, path)
		}
	}
	restore(keepPath, was.keep)
	restore(forEachPath, was.forEach)
}

func (res *resource) isProtected() bool { return res.annotation(KeepAnnotation) == "true" }

// mayBeRetained reports whether a resource that is kept in doubt could be one that only its protection has kept.
func (res *resource) mayBeRetained() bool { return res.asIs && !res.certain && res.isProtected() }

// protect keeps the resource from being deleted. The annotation makes this function keep it. Being its own second owner
// makes the garbage collector spare it when the XR goes.
func (s scope) protect() error {
	res := s.res
	err := s.annotate(keepPath, "true")
	metadata := res.observed.Field("metadata")
	if others, ownsItself := otherOwners(res); err == nil && !ownsItself && metadata.Field("uid").Str() != "" {
		self := value.NewObject(
			textField("apiVersion", res.observed.Field("apiVersion").Str()),
			textField("kind", res.observed.Field("kind").Str()),
			textField("name", metadata.Field("name").Str()),
			textField("uid", metadata.Field("uid").Str()),
		)
		err = s.arena.Set(&res.Object, ownersPath, value.NewList(append(others, self)...))
	}
	if err != nil {
		return s.fail(s.at.place, fmt.Errorf("cannot mark the resource as kept: %w", err))
	}
	return nil
}

// unprotect undoes protect.
func (s scope) unprotect() {
	res := s.res
	s.arena.Delete(&res.Object, keepPath)
	if others, ownsItself := otherOwners(res); ownsItself && len(others) == 0 {
		s.arena.Delete(&res.Object, ownersPath)
	} else if ownsItself {
		_ = s.arena.Set(&res.Object, ownersPath, value.NewList(others...)) // The list was read at this path.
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
