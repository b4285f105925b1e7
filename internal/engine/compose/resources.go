package compose

import (
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/protocol"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A resource is all that a run knows of the XR, or under one composed resource's name.
type resource struct {
	// Desired has an absent Object until something makes the resource.
	protocol.Desired
	// observed is absent, and source nil, for a resource that does not exist.
	observed value.Value
	source   *protocol.Resource
	// live is the part of observed that Crossplane applied, once it has been asked for.
	live value.Value
	// leftOutBy is the entry that last decided not to make the resource.
	leftOutBy *program.Entry
	// namedBy is the entry whose resourceName has given its name, if one has.
	namedBy *program.Entry

	progress
}

// progress is what the steps so far have done with a resource. An entry with a base starts it afresh.
type progress struct {
	// entry is the last entry that composed the resource, maker the last with a base, and loop the one whose item it is.
	entry, maker, loop *program.Entry
	// heldBack is why the resource is not created yet, if it is not. It keeps its Object, for selectors to match.
	heldBack *unknown
	// keptFor is why its template is not known, if that keeps it as it is.
	keptFor *unknown
	// onDelete is the policy that an entry has given.
	onDelete v1beta1.DeletePolicy
	// inherited are the paths at which an earlier step has kept live values, until they are sealed in Object.
	inherited []value.Path
	// lastWrite is the position of its last write among the call's, counting from 1.
	lastWrite int
	// asIs says that it is declared as it is, whatever patches would write, and sealed that Object may have sealed lists.
	asIs, sealed bool
	// nameIsUnknown says that it is held back, and may turn out to be any existing object of its kind.
	nameIsUnknown bool
	// certain says that an entry has composed it beyond doubt, and finished that it has its labels and annotations.
	certain, finished bool
}

func (res *resource) exists() bool    { return res.source != nil }
func (res *resource) isDesired() bool { return res.Object.Exists() && res.heldBack == nil }
func (res *resource) isReady() bool   { return res.isDesired() && res.Ready == fnv1.Ready_READY_TRUE }

// isDeleting reports whether somebody has deleted the resource, which waits for its finalizers.
func (res *resource) isDeleting() bool {
	return !res.observed.Field("metadata").Field("deletionTimestamp").IsEmpty()
}

// canBeKept reports whether declaring the resource as it is would change nothing. It could bring a deleted one back.
func (res *resource) canBeKept() bool { return res.exists() && !res.isDeleting() }

// annotation returns an annotation of the observed resource.
func (res *resource) annotation(key string) string {
	return res.observed.Field("metadata").Field("annotations").Field(key).Str()
}

// resources has every composed resource that is observed, desired or named by an entry.
type resources struct {
	// all is in no particular order.
	all    []*resource
	byName map[string]*resource
	// wanted has each resource that an entry stands for and has not left out, in the order of the run.
	wanted []use
}

// A use is one entry's work on one resource.
type use struct {
	entry *program.Entry
	res   *resource
	item  *item
}

// named returns the resource of a name, which is neither observed nor desired if the name is new.
func (rs *resources) named(name string) *resource {
	res := rs.byName[name]
	if res != nil {
		return res
	}
	if spare := rs.all[len(rs.all):cap(rs.all)]; len(spare) > 0 && spare[0] != nil {
		res = spare[0]
	} else {
		res = new(resource)
	}
	res.Name = name
	rs.all, rs.byName[name] = append(rs.all, res), res
	return res
}

// sorted returns the resources that pass a test, by name.
func (rs *resources) sorted(test func(*resource) bool) []*resource {
	var passed []*resource
	for _, res := range rs.all {
		if test(res) {
			passed = append(passed, res)
		}
	}
	slices.SortFunc(passed, func(a, b *resource) int { return strings.Compare(a.Name, b.Name) })
	return passed
}

func (rs *resources) reset() {
	for _, res := range rs.all {
		*res = resource{}
	}
	// Clearing a map takes as long as its largest size ever did.
	if len(rs.byName) > 256 {
		rs.byName = map[string]*resource{}
	}
	clear(rs.byName)
	clear(rs.wanted)
	rs.all, rs.wanted = rs.all[:0], rs.wanted[:0]
}
