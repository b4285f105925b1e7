package explain

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
)

// maxIndent keeps a long chain on the screen.
const maxIndent = 16

type chainPrinter struct {
	terminal.Palette
	strings.Builder

	// open has the links that have been shown, and true for those above the current one.
	open   map[*link]bool
	causes []string
}

// Write writes the chain as a tree, in which each waits for what is below it, and then names the first causes.
func (c Chain) Write(w io.Writer, colours terminal.Palette) error {
	root := c.root()
	if c.Claim != nil {
		claim := claimLink(c.Claim, c.Secrets.For(c.From).Text)
		claim.parts, root = []*link{root}, claim
	}
	return writeLinks(w, colours, root)
}

// WriteClaim writes what a claim with no XR says of itself.
func WriteClaim(w io.Writer, colours terminal.Palette, claim *unstructured.Unstructured) error {
	return writeLinks(w, colours, claimLink(claim, func(text string) string { return text }))
}

func claimLink(claim *unstructured.Unstructured, mask func(string) string) *link {
	l := &link{name: "the claim", title: fleet.Describe(claim)}
	if describeObject(l, claim, mask); l.state == "" && isReady(claim) {
		l.state = "is ready"
	}
	l.state = cmp.Or(l.state, "is not ready")
	return l
}

func writeLinks(w io.Writer, colours terminal.Palette, root *link) error {
	p := &chainPrinter{Palette: colours, open: map[*link]bool{}}
	switch p.link(root, 0); len(p.causes) {
	case 0:
	case 1:
		fmt.Fprintf(p, "%s %s\n", p.Bold("first cause:"), terminal.Line(p.causes[0]))
	default:
		fmt.Fprintf(p, "%s %s\n", p.Bold("first causes:"), terminal.Line(spelling.List(p.causes)))
	}
	_, err := fmt.Fprintln(w, p.String())
	return err
}

func (p *chainPrinter) link(l *link, depth int) {
	indent, title := strings.Repeat("  ", min(depth, maxIndent)), p.Bold(terminal.Line(l.title))
	switch above, shown := p.open[l]; {
	case above:
		fmt.Fprintf(p, "%s%s again, %s\n", indent, title, p.Red("so they wait for each other in a cycle"))
		p.causes = append(p.causes, "the cycle at "+l.name)
		return
	case shown:
		fmt.Fprintf(p, "%s%s, as above\n", indent, title)
		return
	}
	fmt.Fprintf(p, "%s%s %s", indent, title, terminal.Line(l.state))
	if l.at.Line > 0 {
		p.WriteString("  " + p.Dim(terminal.Line(fmt.Sprintf("%s:%d", l.at.File, l.at.Line))))
	}
	p.WriteString("\n")
	for _, fact := range l.facts {
		fmt.Fprintf(p, "%s  - %s\n", indent, terminal.Line(fact))
	}
	if l.own || len(l.parts)+len(l.awaits) == 0 && (l.stuck || l.awaited) {
		p.causes = append(p.causes, l.name)
	}
	p.open[l] = true
	p.parts(l.parts, depth+1)
	for _, awaited := range l.awaits {
		p.link(awaited, depth+1)
	}
	p.open[l] = false
}

// parts writes an XR's resources, starting with those that no other waits for.
func (p *chainPrinter) parts(parts []*link, depth int) {
	for _, inCycle := range []bool{false, true} {
		for _, l := range parts {
			if _, shown := p.open[l]; !shown && l.awaited == inCycle {
				p.link(l, depth)
			}
		}
	}
}
