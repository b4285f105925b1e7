package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/kinds"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// An identity is what makes two objects the same one to the API server.
type identity struct {
	kinds.GroupKind
	namespace, name string
}

func identityOf(object value.Value) identity {
	metadata := object.Field("metadata")
	return identity{kinds.Of(object), metadata.Field("namespace").Str(), metadata.Field("name").Str()}
}

// desiredIdentity is identityOf as Crossplane will apply it, which puts all of a namespaced XR's resources beside it.
func (r *run) desiredIdentity(res *resource) identity {
	id := identityOf(res.Object)
	id.namespace = cmp.Or(r.xr.observed.Field("metadata").Field("namespace").Str(), id.namespace)
	return id
}

// An identified is a resource that this step makes, with its object's name.
type identified struct {
	name string
	res  *resource
}

// checkIdentities looks for objects that would be composed under two names, at once or one after the other.
func (s scope) checkIdentities() error {
	anyNew := false
	for _, u := range s.resources.wanted {
		if res := u.res; res.maker == u.entry {
			if name := res.Object.Field("metadata").Field("name").Str(); name != "" {
				s.objects, anyNew = append(s.objects, identified{name, res}), anyNew || !res.exists()
			}
		}
	}
	if anyNew {
		if err := s.checkRenames(); err != nil {
			return err
		}
	}
	slices.SortStableFunc(s.objects, func(a, b identified) int { return strings.Compare(a.name, b.name) })
	var seen map[identity]*resource
	for i, o := range s.objects {
		if alone := (i == 0 || s.objects[i-1].name != o.name) && (i+1 == len(s.objects) || s.objects[i+1].name != o.name); alone || !o.res.isDesired() {
			continue
		}
		if seen == nil {
			seen = map[identity]*resource{}
		}
		id := s.desiredIdentity(o.res)
		if first := seen[id]; first == nil {
			seen[id] = o.res
		} else if err := s.reportDuplicate(first, o.res, id); err != nil {
			return err
		}
	}
	return nil
}

// reportDuplicate fails for an item. Plain entries only cause a warning, because function-patch-and-transform lets them be.
func (s scope) reportDuplicate(first, second *resource, id identity) error {
	s.entry, s.res = second.maker, second
	message := fmt.Sprintf("it is the same %.253s as %.253q, so the two would overwrite each other; give each its own metadata.name", id.Kind, s.nameOf(first))
	if first.maker.ForEach != nil || second.maker.ForEach != nil {
		return s.fail(s.entry.Place, errors.New(message))
	}
	s.warn(s.entry.Place, message)
	return nil
}

// checkRenames fails if an entry makes an observed object under a new name, because Crossplane would delete it first.
func (s scope) checkRenames() error {
	dropped := s.resources.sorted(func(res *resource) bool { return res.canBeKept() && (!res.isDesired() || res.isProtected()) })
	if len(dropped) == 0 {
		return nil
	}
	byIdentity := make(map[identity]*resource, len(dropped))
	for _, res := range dropped {
		byIdentity[identityOf(res.observed)] = res
	}
	for _, o := range s.objects {
		if o.res.exists() {
			continue
		}
		id := s.desiredIdentity(o.res)
		old := byIdentity[id]
		if id.namespace = ""; old == nil { // A cluster-scoped kind has none, whatever is desired.
			old = byIdentity[id]
		}
		switch {
		case old == nil, old.isDesired() && old.entry != nil && !o.res.isDesired():
			continue
		case !old.isProtected() && (old.leftOutBy != nil || o.res.onDelete == v1beta1.DeleteDelete):
			continue
		}
		advice := "give the entry that resourceName, or set lifecycle.delete: Delete to replace it"
		if old.isProtected() {
			advice = "it is kept, so give the entry that resourceName"
		}
		s.entry, s.res = o.res.maker, o.res
		return s.fail(s.entry.Place, fmt.Errorf("this %.253s is already composed under the name %.253q, and under a new name Crossplane would delete it and create it again; %s", id.Kind, s.nameOf(old), advice))
	}
	return nil
}
