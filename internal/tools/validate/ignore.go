package validate

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// The parser gives a comment to one node or another by the blank lines around it, and loses some. So comments are found
// in the text, and the nodes say only which text is not a comment, and what comes next.

const ignoreMarker = "patchwork:"

var (
	ignoreComment = regexp.MustCompile(`(?:^|\s)(#+\s*` + ignoreMarker + ` ?ignore)(?:[\s:]|$)`)
	ignoreWord    = regexp.MustCompile(`^([\s,:]*)([A-Za-z][\w-]*)`)
)

// A block is a document, a key with its value, or an item of a list.
type block struct {
	line int
	node *yaml.Node
}

// A layout has a file's blocks in order, outer ones first.
type layout struct {
	file   *manifest.File
	blocks []block
	// documents has each document by the index of its first block.
	documents map[int]*yaml.Node
	// texts are the scalars that have the marker in them.
	texts manifest.Scalars
}

func (l *layout) add(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.SequenceNode {
			l.blocks = append(l.blocks, block{child.Line, child})
		} else if n.Kind == yaml.MappingNode && i%2 == 0 {
			l.blocks = append(l.blocks, block{child.Line, n.Content[i+1]})
		}
		l.add(child)
	}
}

// linesFor returns the first and last line that a comment on a line is about. One that is alone there is about the next
// block, and any other about the outermost block that starts on its line, or else the last before it.
func (l *layout) linesFor(line int, alone bool) (first, last int) {
	i, onLine := slices.BinarySearchFunc(l.blocks, line, func(b block, line int) int { return b.line - line })
	if !alone && !onLine {
		i--
	}
	if i < 0 || i == len(l.blocks) {
		return line, line
	}
	if alone && i > 0 && l.documents[i] != nil && line < l.documents[i].Line { // It ends the document before.
		return line, line
	}
	node := l.blocks[i].node
	if alone {
		node = cmp.Or(l.documents[i], node)
	}
	return min(line, l.blocks[i].line), max(line, l.file.Position(node).EndLine)
}

// applyComments drops the findings that a file's comments silence.
func (c *checker) applyComments(f *manifest.File) {
	silences := c.readComments(f)
	c.Findings = slices.DeleteFunc(c.Findings, func(d *diagnostic.Diagnostic) bool { return silences(d.Code, d.Position.Line) })
	c.pending = slices.DeleteFunc(c.pending, func(p pending) bool { return silences(p.finding.Code, p.finding.Position.Line) })
}

// Silenced returns a function that reports whether a file's comments silence a rule on a line.
func Silenced(f *manifest.File, rule diagnostic.Code) func(line int) bool {
	silences := newChecker(nil).readComments(f)
	return func(line int) bool { return silences(rule, line) }
}

// readComments returns what a file's comments silence, and reports the names in them that are no rule's.
func (c *checker) readComments(f *manifest.File) func(rule diagnostic.Code, line int) bool {
	if !strings.Contains(f.Text, ignoreMarker) {
		return func(diagnostic.Code, int) bool { return false }
	}
	l := &layout{file: f, documents: map[int]*yaml.Node{}}
	var last *yaml.Node
	for _, d := range f.Documents {
		if d.Root != last { // The items of a List share one.
			l.documents[len(l.blocks)], last = d.Root, d.Root
			l.add(d.Root)
			l.texts = f.AppendScalars(l.texts, d.Root, ignoreMarker)
		}
	}
	// silenced has, for each rule and line, how many more comments apply from there on than before.
	silenced := map[diagnostic.Code][]int{}
	for i, line := range f.Lines() {
		rules, alone := c.readComment(l, diagnostic.Position{File: f.Name, Line: i + 1, EndLine: i + 1, Source: line})
		for _, rule := range rules {
			if silenced[rule] == nil {
				silenced[rule] = make([]int, len(f.Lines())+2)
			}
			first, last := l.linesFor(i+1, alone)
			silenced[rule][first]++
			silenced[rule][last+1]--
		}
	}
	for _, counts := range silenced {
		for line := 1; line < len(counts); line++ {
			counts[line] += counts[line-1]
		}
	}
	return func(rule diagnostic.Code, line int) bool {
		return line < len(silenced[rule]) && silenced[rule][line] > 0
	}
}

// readComment returns the rules that a line's comment names, and whether no node comes before it.
func (c *checker) readComment(l *layout, at diagnostic.Position) (rules []diagnostic.Code, alone bool) {
	line, counted := at.Source, 0
	if !strings.Contains(line, ignoreMarker) {
		return nil, false
	}
	at.Column = 1
	moveTo := func(start, end int) {
		at.Column, counted = at.Column+utf8.RuneCountInString(line[counted:start]), start
		at.EndColumn = at.Column + end - start
	}
	for _, m := range ignoreComment.FindAllStringSubmatchIndex(line, -1) {
		moveTo(m[2], m[3])
		before := strings.Trim(line[:m[2]], "- \t")
		if l.texts.Cover(at) || strings.HasPrefix(before, "#") { // The line may be commented out, with its own comment.
			continue
		}
		words := ruleWords(line[m[3]:])
		if len(words) == 0 {
			c.report(at, UnknownRule, "the comment names no rule, so it silences nothing", "name one after it, such as "+string(UnknownField))
		}
		for _, w := range words {
			moveTo(m[3]+w[0], m[3]+w[1])
			if rule := diagnostic.Code(line[m[3]+w[0] : m[3]+w[1]]); slices.Contains(Rules, rule) {
				rules = append(rules, rule)
			} else {
				c.report(at, UnknownRule, fmt.Sprintf("there is no rule %.100q", rule), spelling.Suggest(string(rule), ruleNames()))
			}
		}
		return rules, before == ""
	}
	return nil, false
}

// ruleWords returns the start and end of each word that is meant as a rule. The reason starts at the first that is
// neither the first of all, nor set off by commas, nor spelled much like a rule.
func ruleWords(text string) (words [][2]int) {
	for end := 0; ; {
		m := ignoreWord.FindStringSubmatch(text[end:])
		if m == nil {
			return words
		}
		word, rest := m[2], strings.TrimSpace(text[end+len(m[0]):])
		hasHyphen := strings.Contains(word, "-")
		isListed := strings.Contains(m[1], ",") && (hasHyphen || rest == "" || rest[0] == ',')
		isRule := slices.Contains(Rules, diagnostic.Code(word)) || hasHyphen && spelling.Nearest(word, ruleNames()) != ""
		if len(words) > 0 && (strings.Contains(m[1], ":") || !isListed && !isRule) {
			return words
		}
		end += len(m[0])
		words = append(words, [2]int{end - len(word), end})
	}
}

func ruleNames() []string {
	names := make([]string, len(Rules))
	for i, rule := range Rules {
		names[i] = string(rule)
	}
	return names
}
