package compose

import (
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/plan"
	"github.com/function-patchwork/function-patchwork/internal/protocol"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// A resource is all that a run knows under one composed resource's name.
type resource struct {
	// Desired has an absent Object while the resource is not desired.
	protocol.Desired
	// observed is absent, and source nil, for a resource that does not exist.
	observed value.Value
	source   *protocol.Resource
	// live is the part of observed that Crossplane applied, once it has been asked for.
	live value.Value

	treatment
	// leftOutBy is the entry that last decided not to make the resource, for now or for good.
	leftOutBy *plan.Entry
	// heldBack says that some entry wants the resource, but not yet.
	heldBack bool
}

// A treatment is what a step's entries have decided about a resource. An entry with a base starts it afresh.
type treatment struct {
	// entry is the last entry that composed the resource, and maker the last with a base.
	entry, maker *plan.Entry
	// loop is the forEach entry whose item it is.
	loop *plan.Entry
	// asIs says that the resource is declared again as it is, whatever patches would write.
	asIs bool
	// onDelete is the policy that an entry has given.
	onDelete v1beta1.DeletePolicy
	// finished says that it has its labels and marks.
	finished bool
}

func (res *resource) exists() bool    { return res.source != nil }
func (res *resource) isDesired() bool { return res.Object.Exists() }
func (res *resource) isReady() bool   { return res.isDesired() && res.Ready == fnv1.Ready_READY_TRUE }

// isLeaving reports whether somebody has deleted the resource, which waits for its finalizers.
func (res *resource) isLeaving() bool {
	return !res.observed.Field("metadata").Field("deletionTimestamp").IsEmpty()
}

// annotation returns an annotation of the observed resource.
func (res *resource) annotation(key string) string {
	return res.observed.Field("metadata").Field("annotations").Field(key).Str()
}

// A roster has every resource that is observed, desired or named by an entry.
type roster struct {
	// all is in no particular order.
	all    []*resource
	byName map[string]*resource
	// turns has each resource that an entry stands for, in the order of the run.
	turns []turn
}

// A turn is one entry's work on one resource.
type turn struct {
	entry *plan.Entry
	res   *resource
}

// named returns the resource of a name, which is neither observed nor desired if the name is new.
func (ro *roster) named(name string) *resource {
	res := ro.byName[name]
	if res != nil {
		return res
	}
	if spare := ro.all[len(ro.all):cap(ro.all)]; len(spare) > 0 && spare[0] != nil {
		res = spare[0]
	} else {
		res = new(resource)
	}
	res.Name = name
	ro.all, ro.byName[name] = append(ro.all, res), res
	return res
}

// dropTurn forgets the last turn, whose resource is not wanted after all. Nothing waits for such a one.
func (ro *roster) dropTurn() {
	last := len(ro.turns) - 1
	ro.turns[last], ro.turns = turn{}, ro.turns[:last]
}

// sorted returns the resources that pass a test, by name.
func (ro *roster) sorted(test func(*resource) bool) []*resource {
	var passed []*resource
	for _, res := range ro.all {
		if test(res) {
			passed = append(passed, res)
		}
	}
	slices.SortFunc(passed, func(a, b *resource) int { return strings.Compare(a.Name, b.Name) })
	return passed
}

func (ro *roster) reset() {
	for _, res := range ro.all {
		*res = resource{}
	}
	// Clearing a map takes as long as its largest size ever did.
	if len(ro.byName) > 256 {
		ro.byName = map[string]*resource{}
	}
	clear(ro.byName)
	clear(ro.turns)
	ro.all, ro.turns = ro.all[:0], ro.turns[:0]
}

func namesOf(resources []*resource) []string {
	names := make([]string, len(resources))
	for i, res := range resources {
		names[i] = res.Name
	}
	return names
}
