package explain

import (
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A spot is a part of all the data that a pipeline sees: a root, for some roots a name, and then fields. It makes no
// difference between observed and desired state, as one reconcile's desired state is the next one's observed. The
// empty spot is everything.
type spot []string

// The roots.
const (
	rootXR        = "xr"
	rootContext   = "context"
	rootResources = "resources"
	rootRequired  = "required"
	rootDetails   = "details"
	rootSecretRef = "secretRef"
)

var environmentSpot = spot{rootContext, plan.EnvironmentKey}

// at follows a path as far as its first index, wildcard or filter: items move, so a list counts as one value.
func (s spot) at(path value.Path) spot {
	s = slices.Clip(s)
	for _, segment := range path {
		if segment.Type != value.SegmentField {
			break
		}
		s = append(s, segment.Field)
	}
	return s
}

func (s spot) under(prefix ...string) bool {
	return len(s) >= len(prefix) && slices.Equal(s[:len(prefix)], prefix)
}

// isIdentity reports whether the spot is the name or namespace of the XR or a resource, which anybody may see.
func (s spot) isIdentity() bool {
	fields := len(s) == 3 && s.under(rootXR) || len(s) == 4 && s.under(rootResources)
	return fields && s[len(s)-2] == "metadata" && (s[len(s)-1] == "name" || s[len(s)-1] == "namespace")
}

// asDeclared gives the spot that a provider copies to this one, if it is under status.atProvider.
func (s spot) asDeclared() spot {
	if len(s) >= 4 && s[0] == rootResources && s[2:].under("status", "atProvider") {
		return slices.Concat(s[:2], spot{"spec", "forProvider"}, s[4:])
	}
	return s
}

// A spotSet is a tree of spots. The zero value is empty.
type spotSet struct {
	whole bool
	below map[string]*spotSet
}

func (set *spotSet) add(s spot) {
	for _, key := range s {
		if set.below[key] == nil {
			if set.below == nil {
				set.below = map[string]*spotSet{}
			}
			set.below[key] = &spotSet{}
		}
		set = set.below[key]
	}
	set.whole = true
}

// meets reports whether a spot is in the set, lies within one that is, or holds one that is.
func (set *spotSet) meets(s spot) bool {
	for _, key := range s {
		if set.whole {
			return true
		}
		if set = set.below[key]; set == nil {
			return false
		}
	}
	return set.whole || len(set.below) > 0
}

// within reports whether a place in the input is another one, or a part of it.
func within(place, outer string) bool {
	rest, ok := strings.CutPrefix(place, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
