package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Difference is one place where two responses differ.
type Difference struct {
	// Reconcile is the index of the first reconcile that had it.
	Reconcile int
	// XR names the nested XR whose step it is. It is empty for the XR itself.
	XR      string
	Step    string
	Subject Subject
	// Field is a field path into the subject. It is empty for the whole.
	Field string
	// Theirs and Ours are safe to show.
	Theirs, Ours string
	// Patch is the last that targets the field, if there is one.
	Patch diagnostic.Position
}

// An identity tells a difference from those of other reconciles. Its values are not masked.
type identity struct {
	prefix              string
	step                int
	subject             Subject
	field, theirs, ours string
}

func (c *comparison) compareStep(step int, theirs *fnv1.RunFunctionResponse) {
	s := c.result.Steps[step]
	theirFatal, ourFatal := cluster.Fatal(theirs), cluster.Fatal(s.Response)
	if theirFatal != nil || ourFatal != nil {
		if theirFatal == nil || ourFatal == nil {
			c.add(step, Subject{Part: PartStep}, change{theirs: describeFatal(theirFatal), ours: describeFatal(ourFatal)}, false, nil)
		}
		return
	}

	last := step == len(c.result.Composition.Steps)-1
	a, b := effectsOf(theirs, last), effectsOf(s.Response, last)
	patches := patchesBySubject(s.Trace)
	subjects := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.SortFunc(subjects, Subject.compare)
	for _, subject := range slices.Compact(subjects) {
		x, y := orAbsent(a[subject]), orAbsent(b[subject])
		if x == absent || y == absent {
			if subject.Part == PartResource {
				c.add(step, subject, change{theirs: describeResource(x), ours: describeResource(y)}, false, nil)
			}
			continue
		}
		changes := diff(x, y)
		secret := len(changes) > 0 && (subject.Part == PartConnection || subject.Part == PartResourceConnection || subject.Part == PartResource && (isSecret(x) || isSecret(y)))
		for _, ch := range changes {
			c.add(step, subject, ch, secret, patches[subject])
		}
	}
}

func describeFatal(fatal *fnv1.Result) description {
	if fatal == nil {
		return "succeeds"
	}
	return description("fails: " + fatal.GetMessage())
}

// describeResource stands for a whole resource, which would be too much to show.
func describeResource(resource any) description {
	if obj, ok := resource.(map[string]any); ok {
		return description(fmt.Sprintf("a %v", cmp.Or(obj["kind"], any("resource with no kind"))))
	}
	return absent
}

// add records a change, unless an earlier reconcile had it. secret says that the whole subject is.
func (c *comparison) add(step int, subject Subject, ch change, secret bool, patches []targetedPatch) {
	id := identity{c.result.Prefix, step, subject, ch.path.String(), show(ch.theirs), show(ch.ours)}
	if c.seen[id] {
		return
	}
	c.seen[id] = true

	s := c.result.Steps[step]
	d := Difference{Reconcile: len(c.Stages) - 1, Step: s.Name, Subject: Subject{c.secrets.Literal(subject.Resource), subject.Part}, Field: c.secrets.Text(id.field)}
	if c.result.Prefix != "" {
		d.XR = c.secrets.Literal(strings.TrimSuffix(c.result.Prefix, "/"))
	}
	for _, p := range patches {
		if p.target.Overlaps(ch.path) {
			d.Patch = c.result.Composition.KeyAt(s.InputPlace(), p.Patch.Place)
			secret = secret || c.secrets.Hides(c.result.FlowOf(step, p.PatchTrace), p.PatchTrace)
		}
	}
	secret = secret || subject.Part == PartResource && c.templateHides(subject.Resource, ch.path)
	secret = secret && !isPublic(subject, ch.path) || c.holdsSecret(ch.theirs) || c.holdsSecret(ch.ours)
	d.Theirs, d.Ours = c.mask(ch.theirs, secret), c.mask(ch.ours, secret)
	c.Differences = append(c.Differences, d)
}

// show returns a description as it is, and any other value as JSON.
func show(v any) string {
	if p, ok := v.(description); ok {
		return string(p)
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // It came from AsMap, which gives only what JSON can hold.
	return strings.TrimSuffix(b.String(), "\n")
}

// A targetedPatch is a patch and its target within a subject, whether or not it wrote.
type targetedPatch struct {
	*compose.PatchTrace
	target value.Path
}

func patchesBySubject(trace *compose.Trace) map[Subject][]targetedPatch {
	bySubject := map[Subject][]targetedPatch{}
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
		bySubject[subject] = append(bySubject[subject], targetedPatch{p, target})
	}
	return bySubject
}
