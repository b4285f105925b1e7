package migrate

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// An editor migrates by moving the lines of one YAML document. It goes by indentation, which some YAML defeats, so its
// result has to be checked.
type editor struct {
	// lines keep their indexes: one that is cut becomes empty, and one that is added joins its neighbour.
	lines []string
	// first is the number that lines[0] has in the file.
	first int
}

// migrate returns the edited text, or false if it is plain that lines will not do.
func (e editor) migrate(group []*migration) (string, bool) {
	for _, m := range group {
		spec := child(m.doc.Node, "spec")
		if isFlow(spec) || m.defaults > 0 {
			return "", false
		}
		// Sections are measured first, as the edits within them blur their ends.
		moves := e.planMoves(m, spec)
		e.commentOut(m.dropped)
		for _, key := range m.emptied {
			e.markEmpty(key)
		}
		for _, n := range slices.Backward(m.named) {
			e.name(n)
		}
		e.move(m, spec, moves)
	}
	return strings.Join(e.lines, ""), true
}

// A section is the lines of a field: the comments and blank lines above it from head, and itself from key to end.
type section struct {
	head, key, end int
	indent         int
}

func (e editor) section(key *yaml.Node) section {
	s := section{key: key.Line - e.first, indent: key.Column - 1}
	isCommentOrBlank := func(line string) bool {
		text := strings.TrimSpace(line)
		return text == "" || text[0] == '#' && indentOf(line) <= s.indent
	}
	for s.head = s.key; s.head > 0 && isCommentOrBlank(e.lines[s.head-1]); {
		s.head--
	}
	s.end = s.key + 1
	for i := s.end; i < len(e.lines); i++ {
		line := e.lines[i]
		if isCommentOrBlank(line) {
			continue
		}
		// A list's dashes, and a closing bracket, may stand under the key.
		if n := indentOf(line); n < s.indent || n == s.indent && !isMarker(line[n:], "-") && !strings.ContainsAny(line[n:n+1], "]}") {
			break
		}
		s.end = i + 1
	}
	return s
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// split divides a line at a column, which counts characters.
func split(line string, column int) (before, after string) {
	for i := range line {
		if column--; column == 0 {
			return line[:i], line[i:]
		}
	}
	return line, ""
}

// commentOut turns fields into comments.
func (e editor) commentOut(keys []*yaml.Node) {
	sections := map[*yaml.Node]section{}
	for _, key := range keys {
		sections[key] = e.section(key)
	}
	for _, key := range keys {
		s, ok := sections[key]
		delete(sections, key)
		for i := s.key; ok && i < s.end; i++ {
			if before, after := split(e.lines[i], s.indent+1); strings.TrimSpace(after) != "" && !strings.Contains(before, "#") {
				e.lines[i] = before + "# " + after
			}
		}
	}
}

// markEmpty keeps an object whose fields are all comments from becoming null.
func (e editor) markEmpty(key *yaml.Node) {
	if i := key.Line - e.first; !strings.Contains(e.lines[i], ": {}") {
		e.lines[i] = strings.Replace(e.lines[i], ":", ": {}", 1)
	}
}

// name puts a name before an entry's first field.
func (e editor) name(n generatedName) {
	if len(n.entry.Content) == 0 {
		return
	}
	key := n.entry.Content[0]
	separator := "\n" + strings.Repeat(" ", key.Column-1)
	if isFlow(n.entry) {
		separator = ", "
	}
	before, after := split(e.lines[key.Line-e.first], key.Column)
	e.lines[key.Line-e.first] = before + "name: " + n.name + separator + after
}

// A move is a field of the spec that goes into the pipeline.
type move struct {
	section
	name string
	// patches is the part of the environment that stays with this function, if it has one.
	patches *section
}

func (e editor) planMoves(m *migration, spec *yaml.Node) []move {
	var moves []move
	for _, f := range manifest.Fields(spec) {
		if f.Name != "resources" && f.Name != "patchSets" && f.Name != "environment" {
			continue
		}
		next := move{section: e.section(f.Key), name: f.Name}
		if patches := manifest.Lookup(f.Value, "patches"); f.Name == "environment" && len(items(f.Value, "patches")) > 0 {
			next.patches = new(e.section(patches.Key))
		} else if f.Name == "environment" && !m.loadsConfigs {
			m.dropped = append(m.dropped, f.Key) // Nothing is left of it.
		}
		moves = append(moves, next)
	}
	return moves
}

// move puts the pipeline in the place of the last field that goes into it.
func (e editor) move(m *migration, spec *yaml.Node, moves []move) {
	last := moves[len(moves)-1]
	// The list of steps is indented as the list of resources was.
	dash := last.indent
	if resources := child(spec, "resources"); resources != nil && !isFlow(resources) && resources.Anchor == "" {
		dash = max(dash, resources.Column-1)
	}
	const inputDepth = len("- ") + len("  ")
	shift := dash + inputDepth - last.indent

	var configs, input string
	for _, mv := range moves {
		if mv.name != "environment" || !m.loadsConfigs {
			input += e.cut(mv.section)
			continue
		}
		if mv.patches != nil {
			input += strings.Repeat(" ", mv.indent) + "environment:\n" + e.cut(*mv.patches)
		}
		e.lines[mv.key] = strings.Replace(e.lines[mv.key], "environment", "spec", 1)
		configs = e.cut(mv.section)
	}

	pipeline := "pipeline:\n"
	if mode := manifest.Lookup(spec, "mode"); mode.Key != nil {
		i := mode.Value.Line - e.first
		e.lines[i] = strings.Replace(e.lines[i], "Resources", "Pipeline", 1)
	} else {
		pipeline = "mode: Pipeline\n" + pipeline
	}
	if strings.HasPrefix(configs+input, "\n") {
		pipeline = "\n" + pipeline
	}
	pipeline = indent(pipeline, last.indent)
	if m.loadsConfigs {
		pipeline += indent(stepText(m.configStep()), dash) + indent(strings.TrimLeft(configs, "\n"), shift)
	}
	e.lines[last.key] = pipeline + indent(stepText(m.patchStep()), dash) + indent(strings.TrimLeft(input, "\n"), shift)
}

// stepText returns a step whose input has only its type, as an item of a list.
func stepText(h stepHead) string {
	text, _ := printTree(list(step(h))) // A failure shows when the result is checked.
	return text
}

// cut removes a section, and returns it.
func (e editor) cut(s section) string {
	text := strings.Join(e.lines[s.head:s.end], "")
	clear(e.lines[s.head:s.end])
	return text
}

// indent moves each line that is not empty to the right.
func indent(text string, by int) string {
	var b strings.Builder
	spaces := strings.Repeat(" ", by)
	for line := range strings.Lines(text) {
		if line != "\n" {
			b.WriteString(spaces)
		}
		b.WriteString(line)
	}
	return b.String()
}
