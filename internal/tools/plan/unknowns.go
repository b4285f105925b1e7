package plan

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
)

// findUnknowns puts an unknown in place of each change that depends on what the state lacks. A deletion that is known
// stays.
func (r *reader) findUnknowns(n *node) {
	older := r.tree.Doubt(n.Node)
	all := cmp.Or(older.All, n.unknown.all)
	if !n.Deleted {
		all = cmp.Or(n.Unknown(), all)
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(n.Resources)), maps.Keys(older.HeldBack))
	names = slices.AppendSeq(names, maps.Keys(n.unknown.unseen))
	for _, c := range n.changes {
		names = append(names, c.Name)
	}
	if n.last != nil && all != "" {
		names = slices.AppendSeq(names, maps.Keys(n.last.ComposedByName()))
	}
	if len(names) == 0 && all != "" {
		names = []string{"*"}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		why := cmp.Or(all, n.unknown.names[name], n.unseen(name), n.unknown.touches(name), n.heldBefore(older, name))
		if c := n.find(name); why == "" && c != nil && c.Action == Wait && n.Resources[name] == nil {
			why = n.unknown.anyResource
		}
		if why == "" || !n.Affected && !n.Deleted || n.Idle() != "" && !n.Deleted {
			continue
		}
		certain := older.All == "" && n.unseen(name) == "" && n.unknown.decidedBy(name) == ""
		n.changes = slices.DeleteFunc(n.changes, func(c change) bool {
			return c.Name == name && (c.Action != Delete && c.Action != Orphan || !certain)
		})
		if c := n.find(name); c == nil || n.last != nil && n.last.ComposedNamed(name) != nil {
			n.add(name, Unknown, n.Resources[name], why, diagnostic.Position{})
		}
	}
	for _, gap := range n.unknown.unnamed {
		if gap.Ref == nil {
			n.add(gap.Resource, Unknown, nil, gap.Message, diagnostic.Position{})
			continue
		}
		c := n.add(gap.Ref.Kind+"/"+gap.Ref.Name, Unknown, nil, gap.Message, diagnostic.Position{})
		c.Kind, c.Object, c.label = gap.Ref.Kind, gap.Ref.Name, "(missing)"
	}
}

// heldBefore returns why a resource may exist although the older files hold it back, or "".
func (n *node) heldBefore(older fleet.Doubt, name string) string {
	for held, why := range older.HeldBack {
		if n.Resources[name] == nil && (held == name || strings.HasPrefix(name, held+"-") && n.last != nil && n.last.Flows().Group(name) == held) {
			return "the older files hold it back: " + why
		}
	}
	return ""
}
