package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// Format lays out each group of XRs that differ, with the values of its first, and then those that cannot be told.
func (r *FleetReport) Format(p terminal.Palette, other string) string {
	var b strings.Builder
	if r.count(Differs) > 0 {
		b.WriteString(header(p, other) + "\n")
	}
	ofKind := map[string]int{}
	for _, xr := range r.XRs {
		ofKind[xr.Kind]++
	}
	for _, g := range r.groups() {
		first := g[0]
		b.WriteString(p.Bold(terminal.Line(title(g, ofKind[first.Kind]))) + "\n")
		text := first.format(p, func(d Difference) string {
			if len(first.Stages) > 1 {
				return fmt.Sprintf("%s, %s", d.step(), first.Stages[d.Reconcile])
			}
			return d.step()
		})
		for line := range strings.Lines(text) {
			b.WriteString("  " + line)
		}
		if slices.ContainsFunc(g, func(xr *XRReport) bool { return !slices.Equal(xr.Differences, first.Differences) }) {
			fmt.Fprintf(&b, "  These values are from %s. Others differ in the same places, with other values.\n", terminal.Line(first.Name))
		}
		switch {
		case first.Verdict == CannotTell:
			fmt.Fprintf(&b, "  %s %s\n", p.Yellow("cannot tell:"), terminal.Line(first.Unknown))
		case first.Unknown != "":
			fmt.Fprintf(&b, "  %s %s\n", p.Yellow("there may be more:"), terminal.Line(first.Unknown))
		}
		b.WriteString("\n")
	}
	return b.String()
}

// title names a group: App, 412 of 415 XRs (shop/checkout, shop/search, …).
func title(group []*XRReport, ofKind int) string {
	const most = 5
	if group[0].Name == "" {
		return group[0].Kind + ", XRs that cannot be read"
	}
	var names []string
	for _, xr := range group[:min(len(group), most)] {
		names = append(names, xr.Name)
	}
	if len(group) > most {
		names = append(names, "…")
	}
	return fmt.Sprintf("%s, %d of %s (%s)", group[0].Kind, len(group), spelling.Count(ofKind, "XR"), strings.Join(names, ", "))
}

// Summary is a line that says whether the cluster can switch, and counts the verdicts.
func (r *FleetReport) Summary() string {
	answer := "The cluster can switch"
	switch {
	case len(r.XRs) == 0:
		return "Nothing to compare: the starting state has no XR."
	case r.count(Differs) > 0:
		answer = "The cluster cannot switch yet"
	case r.count(CannotTell) > 0:
		answer = "It cannot tell whether the cluster can switch"
	case r.count(Agrees) == 0:
		answer = "Nothing to compare"
	}
	var counts []string
	for verdict, words := range [...][2]string{
		Agrees: {"agrees", "agree"}, Differs: {"differs", "differ"}, CannotTell: {"could not be compared", "could not be compared"},
		NoStep: {"has no step of this function", "have no step of this function"}, Deleting: {"is being deleted", "are being deleted"},
	} {
		if n := r.count(Verdict(verdict)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, words[min(n, 2)-1]))
		}
	}
	summary := fmt.Sprintf("%s: of %s, %s.", answer, spelling.Count(len(r.XRs), "XR"), strings.Join(counts, ", "))
	if paused := slices.DeleteFunc(slices.Clone(r.XRs), func(xr *XRReport) bool { return !xr.Paused }); len(paused) > 0 {
		summary += fmt.Sprintf(" This treats %s as unpaused.", spelling.Count(len(paused), "paused XR"))
	}
	return summary
}
