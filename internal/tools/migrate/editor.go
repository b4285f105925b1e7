package migrate

import (
	"cmp"
	"maps"
	"regexp"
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
		if isFlow(spec) || m.defaults > 0 || !e.holds(spec) {
			return "", false
		}
		if m.NamesOnly {
			e.apply(m.changes)
			continue
		}
		// Sections are measured first, because the edits within them blur their ends.
		moves := e.planMoves(m, spec)
		e.apply(m.changes)
		e.move(m, spec, moves)
	}
	return strings.Join(e.lines, ""), true
}

// holds reports whether all that a node's aliases stand for is in the editor's lines.
func (e editor) holds(n *yaml.Node) bool {
	return resolved(n).Line >= e.first && !slices.ContainsFunc(resolved(n).Content, func(inner *yaml.Node) bool { return !e.holds(inner) })
}

func (e editor) apply(c changes) {
	e.commentOut(c.dropped)
	for _, key := range c.emptied {
		e.markEmpty(key, "{}")
	}
	e.splice(c.splices)

	// A copy has the changes within its set's patches, and its own exchanges.
	added := map[int]string{}
	for _, copied := range c.copies {
		s := e.itemSection(copied.set)
		part := editor{slices.Clone(e.lines[s.key:s.end]), e.first + s.key}
		if !slices.ContainsFunc(copied.exchanges, func(x exchange) bool { return x.item.Line < part.first }) { // Else an alias leads to them.
			part.apply(copied.changes)
			added[s.end-1] += strings.Join(part.lines, "")
		}
	}
	gone := map[section][]*yaml.Node{}
	for _, x := range c.exchanges {
		gone[e.itemSection(x.item)] = x.with
	}
	e.comment(slices.Collect(maps.Keys(gone)))
	for s, with := range gone {
		if with != nil {
			e.lines[s.end-1] += indent(snippet(list(with...)), s.indent)
		}
	}
	for _, key := range c.cleared {
		e.markEmpty(key, "[]")
	}
	for i, text := range added {
		e.lines[i] += text
	}
}

// A section is the lines of a field: the comments and blank lines above it from head, and itself from key to end.
type section struct {
	head, key, end int
	indent         int
}

func (e editor) section(key *yaml.Node) section {
	// A list's dashes, and a closing bracket, may stand under the key.
	return e.measure(section{key: key.Line - e.first, indent: key.Column - 1}, func(text string) bool {
		return isMarker(text, "-") || strings.ContainsAny(text[:1], "]}")
	})
}

// itemSection is section for an item of a list, whose dash stands for its key.
func (e editor) itemSection(item *yaml.Node) section {
	dash := item.Line - e.first
	for dash > 0 && !isMarker(strings.TrimLeft(e.lines[dash], " "), "-") {
		dash--
	}
	return e.measure(section{key: dash, indent: indentOf(e.lines[dash])}, func(string) bool { return false })
}

// measure finds a section's head and end. belongs says which lines do that are indented just as far as its key.
func (e editor) measure(s section, belongs func(text string) bool) section {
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
		if n := indentOf(line); n < s.indent || n == s.indent && !belongs(line[n:]) {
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
	sections := make([]section, len(keys))
	for i, key := range keys {
		sections[i] = e.section(key)
	}
	e.comment(sections)
}

// comment turns sections into comments, each once however many aliases lead to it.
func (e editor) comment(sections []section) {
	done := map[section]bool{}
	for _, s := range sections {
		for i := s.key; i < s.end && !done[s]; i++ {
			var b strings.Builder
			for line := range strings.Lines(e.lines[i]) {
				if before, after := split(line, s.indent+1); strings.TrimSpace(after) != "" && !strings.Contains(before, "#") {
					line = before + "# " + after
				}
				b.WriteString(line)
			}
			e.lines[i] = b.String()
		}
		done[s] = true
	}
}

// markEmpty keeps an object or a list that has only comments from becoming null.
func (e editor) markEmpty(key *yaml.Node, empty string) {
	if i := key.Line - e.first; !strings.Contains(e.lines[i], ": "+empty) {
		e.lines[i] = strings.Replace(e.lines[i], ":", ": "+empty, 1)
	}
}

// shortField matches a key, and as much of a scalar or of a flat object as is on its line.
var shortField = regexp.MustCompile(`^[^:]*:( *(\{[^{}]*\}|"[^"]*"|'[^']*'|[^\s,{}#]+))?`)

func (e editor) splice(splices []splice) {
	// From the end, so that columns hold. What replaces a key comes before what is put in front of it.
	slices.SortStableFunc(splices, func(a, b splice) int {
		return cmp.Or(b.line-a.line, b.column-a.column, cmp.Compare(b.order(), a.order()))
	})
	for _, s := range slices.CompactFunc(splices, func(a, b splice) bool { return a.line == b.line && a.column == b.column && a.text == b.text }) {
		i := s.line - e.first
		if i < 0 { // Its key is a new one, or is merged in from above a copy.
			continue
		}
		before, after := split(e.lines[i], s.column)
		if s.replaces != nil {
			after = after[len(shortField.FindString(after)):]
			e.erase(s.replaces, s.line)
		}
		e.lines[i] = before + s.text + after
	}
}

func (s splice) order() int {
	if s.replaces != nil {
		return 1
	}
	return 0
}

// erase leaves only the comments of the lines that a flat object has after the one of its key.
func (e editor) erase(n *yaml.Node, keyLine int) {
	for _, inner := range n.Content {
		if i := inner.Line - e.first; inner.Line > keyLine {
			if _, comment, ok := strings.Cut(e.lines[i], "#"); ok {
				e.lines[i] = e.lines[i][:indentOf(e.lines[i])] + "#" + comment
			} else {
				e.lines[i] = ""
			}
		}
	}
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
		if manifest.NativeShape[f.Name] == nil {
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
		pipeline += indent(snippet(list(m.configStep())), dash) + indent(strings.TrimLeft(configs, "\n"), shift)
	}
	e.lines[last.key] = pipeline + indent(snippet(list(m.patchStep())), dash) + indent(strings.TrimLeft(input, "\n"), shift)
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
