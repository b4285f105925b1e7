package explain

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// maxLabels is how many fields an edge names.
const maxLabels = 4

// A node is a box of the graph. Its shape is Mermaid's, with %s for the title.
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
		g.add(e.nodeOf(flow.At(program.XR, nil)))
	}
	inFocus := map[*flow.Flow]bool{}
	for step := range e.result.Steps {
		for _, section := range e.sections(step) {
			patches, shown := e.shown(section)
			for _, p := range patches {
				inFocus[p.flow] = true
			}
			if shown && section.Resource != "" {
				g.add(e.nodeOf(e.flows.Resource(section.Resource, nil)))
			}
		}
	}
	for _, f := range e.flows.Flows {
		if e.focus == nil || inFocus[f] || len(e.focus.field) == 0 && f.Resource == e.flows.Group(e.focus.resource) {
			e.addEdges(g, f)
		}
	}
	return g.write(w)
}

func (e *Explanation) nodeOf(at flow.Address) node {
	switch in, rest := flow.LocationOf(at); {
	case in == program.XR:
		return node{shapeXR, "XR " + e.result.Composition.CompositeType.Kind}
	case in == program.SecretRef:
		return node{shapeData, "connection Secret"}
	case in == program.Required && len(rest) > 0:
		return node{shapeData, "required " + rest[0].Field}
	case in != program.Resources && in != program.Secrets:
		return node{shapeData, in.String()}
	case len(rest) == 0:
		return node{shapeData, "any resource"}
	case e.flows.IsLoop(rest[0].Field):
		return node{shapeLoop, rest[0].Field + "-*"}
	default:
		return node{shapeResource, e.secrets.Text(rest[0].Field)}
	}
}

// destination returns what a flow writes or decides on, or nil, and the label for that.
func (e *Explanation) destination(f *flow.Flow) (to flow.Address, label string, decides bool) {
	switch {
	case f.Role == program.RolePatch:
		return f.To, f.Patch.Target.Text, false
	case f.Role == program.RoleTemplate:
		return f.To, cmp.Or(f.Writes.Path.String(), string(f.Role)), false
	case f.Role == program.RoleDetail:
		return f.To, f.Name, false
	case f.Role == program.RoleMessage:
		return f.To, f.Writes.Path.String(), false
	case f.Role == program.RoleSelector:
		return flow.At(program.Required, value.Fields(f.Name)), string(f.Role), true
	case f.Role == program.RoleStatusCondition:
		return flow.At(program.XR, nil), string(f.Role) + " " + f.Name, true
	case f.Entry == nil || f.Patch != nil || f.Role == program.RoleVariable:
		return nil, "", true
	}
	return e.flows.Resource(f.Resource, nil), string(f.Role), true
}

func (e *Explanation) addEdges(g *graph, f *flow.Flow) {
	address, action, decides := e.destination(f)
	if address == nil {
		return
	}
	to, sources := e.nodeOf(address), e.flows.Origins(f)
	if f.Role == program.RoleDependency {
		sources = []flow.Source{{Address: e.flows.Resource(f.Name, nil)}}
	}
	if f.Role != program.RoleBase {
		g.add(to)
	}
	for _, from := range sources {
		ed, label, path := edge{e.nodeOf(from.Address), to, decides}, action, from.Field.Path
		if decides && ed.from == to {
			continue
		}
		g.add(ed.from)
		switch in := from.Field.In; {
		case in == program.Resources && len(path) > 0:
			path = path[1:]
		case in >= program.Resources:
			path = nil
		}
		if len(path) > 0 && decides {
			label += ": " + path.String()
		} else if len(path) > 0 {
			label = path.String() + " → " + label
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
		if len(labels) > maxLabels {
			labels = append(labels[:maxLabels-1], fmt.Sprintf("and %d more", len(labels)-maxLabels+1))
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
