package plan

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// A masker keeps a tree's secret data out of its plan.
type masker struct {
	*reader

	// results has a reconcile of each XR that has one, or that may pass a secret down to one that has.
	results func() map[*node]*cluster.Result
	secrets func() *redact.Secrets
}

func (r *reader) newMasker() *masker {
	m := &masker{reader: r}
	var outermost *cluster.Result
	m.results = sync.OnceValue(func() map[*node]*cluster.Result {
		results := map[*node]*cluster.Result{}
		for _, n := range r.nodes {
			for above := n; n.last != nil && above != nil && results[above] == nil; above = above.parent {
				if results[above] = above.last; above.last == nil {
					results[above] = above.baseline()
				}
			}
		}
		for _, n := range r.nodes {
			if result := results[n]; result != nil && outermost == nil {
				outermost, result.Prefix = result, ""
			} else if result != nil {
				outermost.Nested, result.Prefix = append(outermost.Nested, result), n.Prefix()
			}
		}
		return results
	})
	m.secrets = sync.OnceValue(func() *redact.Secrets {
		if m.results(); outermost == nil {
			return nil
		}
		return redact.New(outermost)
	})
	return m
}

// xr completes an XR's plan with its changes and failures.
func (m *masker) xr(ctx context.Context, n *node, xr *XR, failures diagnostic.List) *XR {
	xr.Resources = make([]Change, 0, len(n.changes))
	if len(n.changes)+len(failures) == 0 {
		return xr
	}
	secrets, text := m.secrets(), func(s string) string { return s }
	if result := m.results()[n]; result != nil {
		secrets = secrets.For(result)
	}
	if secrets != nil {
		text = secrets.Text
	}
	var lines []string
	for _, d := range failures {
		lines = append(lines, strings.TrimPrefix(line(d.Position)+": "+text(d.Message), ": "))
	}
	xr.Error = nullIfEmpty(strings.Join(lines, "\n"))

	slices.SortStableFunc(n.changes, func(a, b change) int {
		return cmp.Or(slices.Index(Actions, a.Action)-slices.Index(Actions, b.Action), cmp.Compare(a.Name, b.Name))
	})
	wasSecret := m.wasSecret(ctx, n)
	for _, c := range n.changes {
		c.Fields = make([]Field, len(c.fields))
		for i, d := range c.fields {
			at := redact.Field{In: program.Resources, Resource: c.Name, Path: d.Path}
			f := Field{Path: text(d.Path.String()), Before: secrets.Value(at, d.Before), After: secrets.Value(at, d.After), Pending: d.pending, At: line(d.at)}
			if d.Before != nil && !secrets.Covers(at) && wasSecret(at) {
				f.Before = redact.Masked
			}
			if d.pending {
				f.After = KnownAfterApply
			}
			c.Fields[i] = f
		}
		c.Name, c.Object, c.Reason = text(c.Name), text(c.Object), text(c.Reason)
		xr.Resources = append(xr.Resources, c.Change)
	}
	return xr
}

// secretName matches the fields whose names say that they hold a secret.
var secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|token|secret|credentials?|(secret|private|access|api)[-_]?key|secretString)\]?$`)

// wasSecret returns a test of whether the Composition that the XR runs now has put secret data in a field. If the state
// does not have that, only the field's name tells.
func (m *masker) wasSecret(ctx context.Context, n *node) func(redact.Field) bool {
	older := sync.OnceValues(func() (*redact.Secrets, bool) {
		current := m.tree.Current(ctx, n.Node)
		if current == nil {
			return nil, false
		}
		if moves, _ := m.movesSecrets.Get(current, func() (bool, error) { return redact.MayMoveSecrets(current, m.tree.Cluster.Functions), nil }); !moves {
			return nil, true
		}
		if n.baseline() == nil {
			return nil, false
		}
		return redact.New(n.baseline()), true
	})
	return func(f redact.Field) bool {
		secrets, known := older()
		return secrets != nil && secrets.Covers(f) || !known && secretName.MatchString(f.Path.String())
	}
}
