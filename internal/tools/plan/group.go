package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
)

// A group is the XRs of a kind that have the same actions on the same fields. Their values may differ.
type group struct {
	xrs []*XR
	// of counts all the plan's XRs of that kind.
	of int
}

// groups returns those that have something to show, the gravest first.
func (p *Plan) groups() []*group {
	var groups []*group
	byShape, byKind := map[string]*group{}, map[string]int{}
	for _, xr := range p.XRs {
		byKind[xr.APIVersion+xr.Kind]++
		if len(xr.Resources) == 0 && xr.Error == "" && xr.State == "" {
			continue
		}
		shape := xr.shape()
		if byShape[shape] == nil {
			byShape[shape] = &group{}
			groups = append(groups, byShape[shape])
		}
		byShape[shape].xrs = append(byShape[shape].xrs, xr)
	}
	for _, g := range groups {
		g.of = byKind[g.xrs[0].APIVersion+g.xrs[0].Kind]
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Or(a.rank()-b.rank(), len(b.xrs)-len(a.xrs)) })
	return groups
}

func (xr *XR) shape() string {
	parts := []string{xr.APIVersion, xr.Kind, xr.State, fmt.Sprint(xr.Error != "", xr.Name == "")}
	for _, c := range xr.Resources {
		parts = append(parts, cmp.Or(c.label, c.Name), string(c.Action), c.Kind, c.At)
		for _, f := range c.Fields {
			if c.Action == Update || f.Pending {
				parts = append(parts, f.Path, f.At)
			}
		}
	}
	return strings.Join(parts, "\x00")
}

// rank puts removals before errors, and those before all else. An XR's changes are in that order too.
func (g *group) rank() int {
	xr, rank := g.xrs[0], 2*len(Actions)
	if len(xr.Resources) > 0 {
		rank = 2 * slices.Index(Actions, xr.Resources[0].Action)
	}
	if xr.Error != "" {
		return min(rank, 2*slices.Index(Actions, Orphan)+1)
	}
	return rank
}

// title names the group: App, 412 of 415 XRs (shop/checkout, shop/search, …).
func (g *group) title() string {
	const most = 3
	first := g.xrs[0]
	if first.Name == "" {
		return first.Kind + ", all XRs"
	}
	var names []string
	for _, xr := range g.xrs[:min(len(g.xrs), most)] {
		names = append(names, xr.id())
	}
	if len(g.xrs) > most {
		names = append(names, "…")
	}
	return strings.TrimSuffix(fmt.Sprintf("%s, %d of %s (%s), %s", first.Kind, len(g.xrs), spelling.Count(g.of, "XR"), strings.Join(names, ", "), first.State), ", ")
}

// id names an XR as its user knows it, which for a claim's is by the claim.
func (xr *XR) id() string { return cmp.Or(xr.Claim, strings.TrimPrefix(xr.Namespace+"/"+xr.Name, "/")) }

// variants returns the texts that the group's XRs give. If they differ, it returns the first few, each with its XRs.
func (g *group) variants(text func(*XR) string) []string {
	const most = 3
	var texts []string
	owners := map[string][]*XR{}
	for _, xr := range g.xrs {
		t := text(xr)
		if owners[t] = append(owners[t], xr); len(owners[t]) == 1 {
			texts = append(texts, t)
		}
	}
	if len(texts) == 1 {
		return texts
	}
	var shown []string
	rest := len(g.xrs)
	for _, t := range texts[:min(len(texts), most)] {
		whose := owners[t][0].id()
		if rest -= len(owners[t]); len(owners[t]) > 1 {
			whose += fmt.Sprintf(" and %d more", len(owners[t])-1)
		}
		shown = append(shown, fmt.Sprintf("%s (%s)", t, whose))
	}
	if rest > 0 {
		shown = append(shown, fmt.Sprintf("and other changes in %s; --output json lists them all", spelling.Count(rest, "XR")))
	}
	return shown
}
