package plan

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
	"github.com/function-patchwork/function-patchwork/internal/tools/once"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// secrecy is what the maskers of all trees share.
type secrecy struct {
	moves  once.Map[*cluster.Composition, bool]
	screen func() *redact.Screen
}

func newSecrecy(ctx context.Context, f *fleet.Fleet) *secrecy {
	return &secrecy{screen: sync.OnceValue(func() *redact.Screen {
		var secrets []*unstructured.Unstructured
		if !f.Live { // A cluster's Secrets are read only by name.
			items, _ := f.Start().State.List(ctx, corev1.SchemeGroupVersion.WithKind("Secret"), "") // There may be none.
			for _, item := range items {
				secrets = append(secrets, item.Object())
			}
		}
		return redact.NewScreen(secrets)
	})}
}

// A masker keeps a tree's secret data out of its plan: what the new Compositions move, and what the old ones have.
type masker struct {
	newer, older func() map[*node]*redact.Secrets
	// blind says that some old Composition cannot be followed. Then an old secret is known by its data, name or form,
	// unless lacksSecrets says that there is no data to compare with.
	blind, lacksSecrets func() bool
	note                func(string)
}

func (r *reader) newMasker(ctx context.Context) *masker {
	movesSecrets := func(n *node) bool {
		current := r.tree.Current(ctx, n.Node)
		moves, _ := r.secrecy.moves.Get(current, func() (bool, error) {
			return current != nil && redact.MayMoveSecrets(current, r.tree.Cluster.Functions), nil
		})
		return moves
	}
	m := &masker{note: r.tree.Fleet.Note}
	m.blind = sync.OnceValue(func() bool {
		return slices.ContainsFunc(r.nodes, func(n *node) bool {
			return n.Before != nil && (r.tree.Current(ctx, n.Node) == nil || movesSecrets(n) && n.baseline() == nil)
		})
	})
	m.lacksSecrets = sync.OnceValue(func() bool { return slices.ContainsFunc(r.nodes, (*node).lacksSecrets) })
	m.newer = sync.OnceValue(func() map[*node]*redact.Secrets {
		var suspects redact.Suspects
		if m.blind() {
			var resources []*unstructured.Unstructured
			for _, n := range r.nodes {
				resources = slices.AppendSeq(append(resources, cmp.Or(n.Before, n.Object)), maps.Values(n.Resources))
			}
			suspects = r.secrecy.screen().Suspects(resources)
		}
		return r.secretsOf(suspects, func(n *node) *cluster.Result {
			if n.last == nil && n.current() != nil { // It may pass a secret to one that is reconciled.
				return new(*n.current())
			}
			return n.last
		})
	})
	m.older = sync.OnceValue(func() map[*node]*redact.Secrets {
		if !slices.ContainsFunc(r.nodes, movesSecrets) {
			return nil
		}
		return r.secretsOf(redact.Suspects{}, func(n *node) *cluster.Result { return n.current() })
	})
	return m
}

// lacksSecrets reports whether an XR may have Secrets whose data is not at hand: required ones, composed ones, or those
// with connection details.
func (n *node) lacksSecrets() bool {
	if old := n.current(); old != nil && n.baseline() == nil && old.Cluster.Functions.RequiredKinds(old.Composition)["Secret"] {
		return true
	}
	if len(n.Reconciles) == 0 || len(n.Reconciles[0].Steps) == 0 { // Nothing has looked for them.
		return slices.ContainsFunc(slices.Collect(maps.Values(n.Resources)), func(u *unstructured.Unstructured) bool {
			return jsondiff.At(u.Object, value.Fields("spec", "writeConnectionSecretToRef")) != nil
		})
	}
	return slices.ContainsFunc(n.Reconciles[0].Gaps, func(gap cluster.Gap) bool {
		return gap.Details || gap.Ref != nil && gap.Ref.Kind == "Secret"
	})
}

// secretsOf returns the secrets of each XR that has a result. They pass between the XRs.
func (r *reader) secretsOf(suspects redact.Suspects, resultOf func(*node) *cluster.Result) map[*node]*redact.Secrets {
	all := map[*node]*redact.Secrets{}
	var outermost *cluster.Result
	var secrets *redact.Secrets
	for _, n := range r.nodes {
		switch result := resultOf(n); {
		case result == nil:
		case outermost == nil:
			outermost, result.Prefix, result.Nested, secrets = result, "", nil, suspects.With(result)
			all[n] = secrets
		default:
			outermost.Nested, result.Prefix, result.Nested = append(outermost.Nested, result), n.Prefix(), nil
			all[n] = secrets.For(result)
		}
	}
	return all
}

// text masks a name, a path or a message.
func (m *masker) text(n *node, text string) string {
	for _, all := range []map[*node]*redact.Secrets{m.newer(), m.older()} {
		for above := n; above != nil; above = above.parent {
			if all[above] != nil {
				text = all[above].Text(text)
				break
			}
		}
	}
	return text
}

// xr completes an XR's plan with its changes and failures.
func (m *masker) xr(n *node, xr *XR, failures diagnostic.List) *XR {
	var lines []string
	for _, d := range failures {
		lines = append(lines, strings.TrimPrefix(line(d.Position)+": "+m.text(n, d.Message), ": "))
	}
	xr.Error, xr.Resources = nullIfEmpty(strings.Join(lines, "\n")), make([]Change, 0, len(n.changes))

	slices.SortStableFunc(n.changes, func(a, b change) int {
		return cmp.Or(slices.Index(Actions, a.Action)-slices.Index(Actions, b.Action), cmp.Compare(a.Name, b.Name))
	})
	for _, c := range n.changes {
		c.Fields = make([]Field, len(c.fields))
		for i, d := range c.fields {
			c.Fields[i] = m.field(n, redact.Field{In: program.Resources, Resource: c.Name, Path: d.Path}, d)
		}
		c.Name, c.Object, c.Reason = m.text(n, c.Name), m.text(n, c.Object), m.text(n, c.Reason)
		xr.Resources = append(xr.Resources, c.Change)
	}
	return xr
}

// secretName matches the fields whose names say that they hold a secret.
var secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|token|secret|credentials?|(secret|private|access|api)[-_]?key|secretString)['"]?\]?$`)

func (m *masker) field(n *node, at redact.Field, d difference) Field {
	newer, older := m.newer()[n], m.older()[n]
	f := Field{Path: m.text(n, d.Path.String()), Before: newer.Value(at, d.Before), After: newer.Value(at, d.After), Pending: d.pending, At: line(d.at)}
	if d.pending {
		f.After = KnownAfterApply
	}
	if older == nil && !m.blind() || newer.Covers(at) {
		return f
	}
	// A new value may be an old secret too, which has moved.
	wasSecret := func(v any) bool { return v != nil && older != nil && older.HoldsDerived(v) }
	switch {
	case d.Before == nil:
	case wasSecret(d.Before) || older != nil && older.Covers(at) || m.blind() && secretName.MatchString(f.Path):
		f.Before = redact.Masked
	case m.blind() && !isPlain(d.Before) && f.Path != "apiVersion" && m.lacksSecrets():
		m.note("Some old values are masked, because the old Composition cannot be run and the XR's Secrets are missing, so any of them could be secret.")
		f.Before = redact.Masked
	}
	if wasSecret(d.After) {
		f.After = redact.Masked
	}
	return f
}

// isPlain reports whether a value cannot hold a string, which all secret data is.
func isPlain(v any) bool {
	switch v.(type) {
	case bool, int64, float64:
		return true
	}
	return false
}
