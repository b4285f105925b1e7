package explain

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/function-patchwork/function-patchwork/internal/plan"
)

// mostLabels is how many fields an edge names.
const mostLabels = 4

// A node is a box of the graph. Its shape is Mermaid's, with a verb for the title.
type node struct{ shape, title string }

const (
	shapeXR       = `(["%s"])`
	shapeData     = `[("%s")]`
	shapeResource = `["%s"]`
	shapeLoop     = `[["%s"]]`
)

// An edge is dotted if it decides something, and carries no value.
type edge struct {
	from, to node
	dotted   bool
}

type graph struct {
	nodes  []node
	ids    map[node]int
	edges  []edge
	labels map[edge][]string
}

// WriteGraph writes the flows between the XR, the environment and the resources as a Mermaid flowchart. It has the
// patches that did not run too, and names fields but no values.
func (e *Explanation) WriteGraph(w io.Writer) error {
	g := &graph{ids: map[node]int{}, labels: map[edge][]string{}}
	if e.focus == nil {
		g.add(e.nodeOf(spot{rootXR}))
	}
	inFocus := map[*flow]bool{}
	for _, s := range e.steps {
		for _, sec := range s.sections {
			runs, shown := e.shown(s, sec)
			for _, r := range runs {
				inFocus[r.flow] = true
			}
			if shown && sec.name != "" {
				g.add(e.nodeOf(e.flows.resource(sec.name)))
			}
		}
	}
	for _, f := range e.flows.all {
		if f.to != nil && (e.focus == nil || inFocus[f] || len(e.focus.field) == 0 && f.node == e.flows.node(e.focus.resource)) {
			e.addEdges(g, f)
		}
	}
	return g.write(w)
}

func (e *Explanation) nodeOf(s spot) node {
	switch {
	case s.under(rootXR):
		return node{shapeXR, "XR " + e.in.Composition.CompositeType.Kind}
	case s.under(rootContext, plan.EnvironmentKey):
		return node{shapeData, "environment"}
	case s.under(rootContext):
		return node{shapeData, "context"}
	case s.under(rootRequired):
		return node{shapeData, strings.Join(s[:min(len(s), 2)], " ")}
	case s.under(rootDetails):
		return node{shapeData, "connection details"}
	case s.under(rootSecretRef):
		return node{shapeData, "connection Secret"}
	case len(s) == 0:
		return node{shapeData, "observed and desired state"}
	case len(s) == 1:
		return node{shapeData, "any resource"}
	case e.flows.loops[s[1]]:
		return node{shapeLoop, s[1] + "-*"}
	}
	return node{shapeResource, e.secrecy.messages.Replace(s[1])}
}

func (e *Explanation) addEdges(g *graph, f *flow) {
	to := e.nodeOf(f.to)
	g.add(to)
	for _, r := range f.reads {
		ed := edge{e.nodeOf(r.spot), to, f.role != ""}
		if ed.dotted && ed.from == to {
			continue
		}
		g.add(ed.from)
		label := cmp.Or(f.role, f.toText)
		switch {
		case r.text == "":
		case ed.dotted:
			label += ": " + r.text
		default:
			label = r.text + " → " + label
		}
		if g.labels[ed] == nil {
			g.edges = append(g.edges, ed)
		}
		g.labels[ed] = append(g.labels[ed], label)
	}
}

func (g *graph) add(n node) {
	if _, ok := g.ids[n]; !ok {
		g.ids[n], g.nodes = len(g.nodes), append(g.nodes, n)
	}
}

func (g *graph) write(w io.Writer) error {
	b := bufio.NewWriter(w)
	fmt.Fprintln(b, "flowchart LR")
	for id, n := range g.nodes {
		fmt.Fprintf(b, "  n%d"+n.shape+"\n", id, escape(n.title))
	}
	for _, ed := range g.edges {
		labels := slices.Compact(slices.Sorted(slices.Values(g.labels[ed])))
		if len(labels) > mostLabels {
			labels = append(labels[:mostLabels-1], fmt.Sprintf("and %d more", len(labels)-mostLabels+1))
		}
		for i := range labels {
			labels[i] = escape(labels[i])
		}
		arrow := "-->"
		if ed.dotted {
			arrow = "-.->"
		}
		fmt.Fprintf(b, "  n%d %s|\"%s\"| n%d\n", g.ids[ed.from], arrow, strings.Join(labels, "<br>"), g.ids[ed.to])
	}
	return b.Flush()
}

// escape writes as an entity code each character that could mean something to Mermaid, or to the Markdown and HTML
// that it takes in labels.
func escape(text string) string {
	var b strings.Builder
	for i, c := range text {
		switch {
		case unicode.IsControl(c):
			b.WriteRune(unicode.ReplacementChar)
		case unicode.IsLetter(c), unicode.IsDigit(c), i > 0 && strings.ContainsRune(" .,-/→", c):
			b.WriteRune(c)
		case c == ':' && strings.HasPrefix(text[i:], ": "): // Elsewhere it could name an icon, as in fa:fa-user.
			b.WriteRune(c)
		default:
			fmt.Fprintf(&b, "#%d;", c)
		}
	}
	return b.String()
}
