package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A Chain leads from an XR through what it waits for to the first causes.
type Chain struct {
	// Outermost has the reconciles of all the XRs, and From is the one to start at.
	Outermost, From *cluster.Result
	Secrets         *redact.Secrets
	// XR is From's as it is stored. Claim may be nil.
	XR, Claim *unstructured.Unstructured
}

// NewChain reconciles the XRs around one of a starting state, and returns its chain.
func NewChain(ctx context.Context, found *fleet.Found) Chain {
	t := found.Tree
	outermost := t.Inspect(ctx)
	for _, u := range slices.Collect(t.Cluster.Objects()) {
		t.Cluster.LoadSecretsOf(ctx, u)
	}
	return Chain{outermost, outermost.All()[slices.Index(t.Nodes, found.Node)], redact.New(outermost), found.Node.Object, found.Claim}
}

// Results returns From, and the reconciles of the XRs in that one which are not being deleted.
func (c Chain) Results() []*cluster.Result {
	return slices.DeleteFunc(c.Outermost.All(), func(r *cluster.Result) bool {
		stored := r.Cluster.Get(r.Input.Object)
		return r != c.From && (!strings.HasPrefix(r.Prefix, c.From.Prefix) || stored != nil && meta.WasDeleted(stored))
	})
}

// A link is an XR, a resource or a claim in a Chain. Its texts are masked.
type link struct {
	// name is the one that --resource takes, and state ends a sentence that starts with title.
	name, title, state string
	at                 diagnostic.Position
	facts              []string
	// stuck says that something is wrong with it, and own that this is not only for what it waits for.
	stuck, own bool
	// awaited says that a sibling waits for it.
	awaited bool
	// parts are a nested XR's resources that are stuck. awaits are its siblings.
	parts, awaits []*link
}

// HasCause reports whether the chain has more to tell than the reconcile does: an observed resource says what is wrong
// with it, or one is waited for.
func (c Chain) HasCause() bool {
	return len(c.From.Observed()) > 0 && slices.ContainsFunc(c.root().parts, func(l *link) bool { return len(l.facts)+len(l.awaits)+len(l.parts) > 0 })
}

func (c Chain) root() *link {
	l := &link{name: "the XR", title: fleet.Describe(c.XR)}
	describeObject(l, c.XR, c.Secrets.For(c.From).Text)
	c.addXR(l, c.From, c.XR)
	xr := c.XR
	if _, stored := conditionStatus(xr, "Ready"); !stored && c.From.XR != nil && len(c.From.Needs()) == 0 {
		xr = c.From.XR // One from a file has no status of its own.
	}
	if l.state == "" && isReady(xr) {
		l.state = "is ready"
	}
	l.state = cmp.Or(l.state, "is not ready")
	return l
}

// addXR adds what an XR's reconcile tells to its link. One that is being deleted waits for all its resources.
func (c Chain) addXR(l *link, r *cluster.Result, xr *unstructured.Unstructured) {
	mask, observed, said := c.Secrets.For(r).Text, r.Observed(), map[string]*standing{}
	if !meta.WasDeleted(xr) {
		said = standings(r)
		addOutcome(l, r, mask)
	}
	links := map[string]*link{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(observed)), maps.Keys(said)) {
		if links[name] == nil {
			links[name] = c.resource(r, name, observed[name], said[name], meta.WasDeleted(xr))
		}
	}
	names := slices.Sorted(maps.Keys(links))
	members := map[string][]*link{}
	for _, name := range names {
		if links[name].stuck {
			l.parts = append(l.parts, links[name])
		}
		if said[name] != nil {
			members[r.Flows().Group(name)] = append(members[r.Flows().Group(name)], links[name])
		}
	}
	for name, s := range said {
		for _, awaited := range slices.Compact(slices.Sorted(slices.Values(s.waitsFor))) {
			links[name].await(standsFor(links[awaited], members[awaited]))
		}
	}
	for _, gap := range r.Needs() {
		if gap.Ref != nil {
			name := mask(gap.Ref.Kind + "/" + gap.Ref.Name)
			l.parts = append(l.parts, &link{name: name, title: name, state: "is not known because " + mask(gap.Message), stuck: true})
		} else {
			l.facts = append(l.facts, "some details are unknown because "+mask(gap.Message))
		}
	}
	l.stuck = l.stuck || len(l.parts) > 0
}

func (l *link) await(others []*link) {
	for _, other := range others {
		if !slices.Contains(l.awaits, other) {
			l.awaits, other.awaited = append(l.awaits, other), true
		}
	}
}

// standsFor returns a resource, or else those of a loop's items that are stuck, or else all of them.
func standsFor(resource *link, items []*link) []*link {
	if resource != nil {
		return []*link{resource}
	}
	if stuck := slices.DeleteFunc(slices.Clone(items), func(l *link) bool { return !l.stuck }); len(stuck) > 0 {
		return stuck
	}
	return items
}

// addOutcome adds why an XR's next reconcile fails or is not known.
func addOutcome(l *link, r *cluster.Result, mask func(string) string) {
	switch {
	case r.Unknown() != "":
		l.facts = append(l.facts, "what its pipeline does is not known because "+mask(r.Unknown()))
	case r.Err != nil:
		l.facts, l.stuck, l.own = append(l.facts, "its reconcile fails: "+mask(diagnostic.Of(r.Err)[0].Message)), true, true
	}
	for _, f := range r.Findings {
		if f.IsRejection() && f.Resource == "" {
			l.facts, l.stuck, l.own = append(l.facts, mask(f.String())), true, true
		}
	}
}

// resource returns the link of a resource. It need not exist, and the pipeline need not speak of it.
func (c Chain) resource(r *cluster.Result, name string, u *unstructured.Unstructured, s *standing, ownerDeleted bool) *link {
	mask := c.Secrets.For(r).Text
	l := &link{name: mask(r.Prefix[len(c.From.Prefix):] + name), title: mask(name)}
	if u != nil {
		l.title += mask(fmt.Sprintf(" (%s %s)", u.GetKind(), u.GetName()))
		describeObject(l, u, maskQuotes(c.Secrets.For(r), name, u))
	}
	for _, f := range r.Findings {
		if f.IsRejection() && f.Resource == name && !ownerDeleted {
			l.facts, l.stuck, l.own = append(l.facts, mask(f.String())), true, true
		}
	}
	state := stateOf(r, name, u, s)
	if ownerDeleted {
		state = "still exists"
	}
	if l.stuck = l.stuck || state != ""; s != nil {
		l.at = s.at
	}
	if nested, rest := c.Outermost.Owner(r.Prefix + name + "/"); u != nil && rest == "" {
		c.addXR(l, nested, u)
	}
	if state == "" && (s != nil && s.ready || isReady(u)) {
		state = "is ready"
	}
	l.state = cmp.Or(l.state, mask(state), "exists")
	return l
}

// stateOf says how a resource keeps its XR from being ready, or returns "".
func stateOf(r *cluster.Result, name string, u *unstructured.Unstructured, s *standing) string {
	switch {
	case s == nil || s.held == "" && u != nil && !s.ready && r.Unknown() != "": // Only the object tells.
		if status, ok := conditionStatus(u, "Ready"); ok && status != "True" {
			return "is not ready"
		}
	case u == nil && slices.ContainsFunc(r.Gaps, func(g cluster.Gap) bool { return g.Ref != nil || g.Resource == name }):
		return "is not in the starting state"
	case s.held != "" && u == nil:
		return "is held back because " + s.held
	case s.held != "":
		return "is kept as it is because " + s.held
	case u == nil:
		return "does not exist yet"
	case s.notReady != "":
		return "is not ready because " + s.notReady
	case !s.ready:
		return "is not ready because no step marks it ready"
	}
	return ""
}
