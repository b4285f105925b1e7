package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A Difference is one place where two responses differ.
type Difference struct {
	// Reconcile is the index of the first reconcile that had it.
	Reconcile int
	Step      string
	Subject   Subject
	// Field is a field path into the subject. It is empty for the whole.
	Field string
	// Theirs and Ours are safe to show.
	Theirs, Ours string
	// Patch is the last that is aimed at the field, if there is one.
	Patch diagnostic.Position
}

// An identity tells a difference from those of other reconciles. Its values are not masked.
type identity struct {
	step                string
	subject             Subject
	field, theirs, ours string
}

const (
	absent phrase = "(absent)"
	masked phrase = redact.Masked
)

func (c *comparison) compareStep(s *cluster.StepRun, theirs *fnv1.RunFunctionResponse, last bool) {
	call := s.Last()
	theirFatal, ourFatal := cluster.Fatal(theirs), cluster.Fatal(call.Response)
	if theirFatal != nil || ourFatal != nil {
		if theirFatal == nil || ourFatal == nil {
			c.add(s, Subject{Part: PartStep}, change{theirs: c.verdict(theirFatal), ours: c.verdict(ourFatal)}, false, nil)
		}
		return
	}

	a, b := outcomeOf(theirs, last), outcomeOf(call.Response, last)
	aimed := patchesBySubject(s.Trace)
	for _, subject := range keysOfBoth(a, b, Subject.compare) {
		x, y := orAbsent(a, subject), orAbsent(b, subject)
		if x == absent || y == absent {
			if subject.Part == PartResource {
				c.add(s, subject, change{theirs: presence(x), ours: presence(y)}, false, nil)
			}
			continue
		}
		changes := diff(nil, nil, x, y)
		secret := len(changes) > 0 && (subject.Part == PartConnection || subject.Part == PartResourceConnection || subject.Part == PartResource && (isSecret(x) || isSecret(y)))
		for _, ch := range changes {
			patch, sensitive := aimed[subject].at(ch.path, func(p *compose.PatchTrace) bool {
				return c.mask.Hides(c.result.FlowOf(slices.Index(c.result.Steps, s), p), p)
			})
			c.add(s, subject, ch, (sensitive || secret) && !isPublic(subject, ch.path) || c.holdsSecret(ch.theirs) || c.holdsSecret(ch.ours), patch)
		}
	}
}

func (c *comparison) verdict(fatal *fnv1.Result) phrase {
	if fatal == nil {
		return "succeeds"
	}
	return phrase("fails: " + c.mask.Text(fatal.GetMessage()))
}

// presence stands for a whole resource, which would be too much to show.
func presence(resource any) phrase {
	if obj, ok := resource.(map[string]any); ok {
		return phrase(fmt.Sprintf("a %v", cmp.Or(obj["kind"], any("resource with no kind"))))
	}
	return absent
}

func (c *comparison) add(s *cluster.StepRun, subject Subject, ch change, secret bool, patch *compose.PatchTrace) {
	id := identity{string(s.Place), subject, ch.path.String(), show(ch.theirs), show(ch.ours)}
	if c.seen[id] {
		return
	}
	c.seen[id] = true

	d := Difference{Reconcile: len(c.Stages) - 1, Step: s.Name, Subject: subject, Field: id.field, Theirs: id.theirs, Ours: id.ours}
	if secret && ch.theirs != absent {
		d.Theirs = string(masked)
	}
	if secret && ch.ours != absent {
		d.Ours = string(masked)
	}
	if patch != nil {
		d.Patch = c.composition.KeyAt(s.InputPlace(), patch.Patch.Place)
	}
	c.Differences = append(c.Differences, d)
}

func show(v any) string {
	if p, ok := v.(phrase); ok {
		return string(p)
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // It came from AsMap, which gives only what JSON can hold.
	return strings.TrimSuffix(b.String(), "\n")
}

// A change is two values at one path that are not equal.
type change struct {
	path         value.Path
	theirs, ours any
}

// diff appends the smallest changes that account for how two values differ. Lists are compared item by item.
func diff(changes []change, path value.Path, theirs, ours any) []change {
	switch a := theirs.(type) {
	case map[string]any:
		if b, ok := ours.(map[string]any); ok {
			for _, key := range keysOfBoth(a, b, strings.Compare) {
				changes = diff(changes, append(path, value.Segment{Field: key}), orAbsent(a, key), orAbsent(b, key))
			}
			return changes
		}
	case []any:
		if b, ok := ours.([]any); ok {
			for i := range max(len(a), len(b)) {
				changes = diff(changes, append(path, value.Segment{Type: value.SegmentIndex, Index: uint32(i)}), item(a, i), item(b, i))
			}
			return changes
		}
	}
	if reflect.DeepEqual(theirs, ours) {
		return changes
	}
	return append(changes, change{slices.Clone(path), theirs, ours})
}

func keysOfBoth[K comparable](a, b map[K]any, order func(K, K) int) []K {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.SortFunc(keys, order)
	return slices.Compact(keys)
}

func orAbsent[K comparable](m map[K]any, key K) any {
	if v, ok := m[key]; ok {
		return v
	}
	return absent
}

func item(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return absent
}

// An aim is a patch, and the field that it is aimed at, whether or not it wrote.
type aim struct {
	patch  *compose.PatchTrace
	target value.Path
}

type aims []aim

func patchesBySubject(trace *compose.Trace) map[Subject]aims {
	bySubject := map[Subject]aims{}
	for p := range trace.Patches() {
		if p.Patch.Target == nil || len(p.Patch.Target.Segments) == 0 {
			continue
		}
		target := p.Patch.Target.Segments
		subject := Subject{Part: PartContext}
		switch p.Patch.To {
		case program.Resource:
			subject = Subject{p.Section.Resource, PartResource}
		case program.XR:
			subject.Part = PartXR
		case program.Environment:
			target = append(value.Fields(program.EnvironmentKey), target...)
		case program.Context:
		default:
			continue
		}
		bySubject[subject] = append(bySubject[subject], aim{p, target})
	}
	return bySubject
}

// at returns the last patch whose target holds a path or lies within it, and whether any such handles secret data.
func (as aims) at(path value.Path, hides func(*compose.PatchTrace) bool) (last *compose.PatchTrace, sensitive bool) {
	for _, a := range as {
		if a.target.Overlaps(path) {
			last, sensitive = a.patch, sensitive || hides(a.patch)
		}
	}
	return last, sensitive
}
