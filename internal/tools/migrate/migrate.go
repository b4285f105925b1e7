// Package migrate turns native Compositions, those of mode Resources, into pipelines.
//
// It migrates twice: the YAML tree, which says what the result must mean, and the text, by moving lines, which keeps the
// layout that a YAML printer would lose. The text is used if it parses to the same values. Otherwise the tree is printed.
package migrate

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Options say how to migrate.
type Options struct {
	// Function and EnvironmentFunction name the Functions that the pipeline calls.
	Function, EnvironmentFunction string
	// Schemas tell which fields the API server pruned.
	Schemas *Schemas
	// IsVouchedFor reports whether the author says that the cluster has the field on a line of the file. It may be nil.
	IsVouchedFor func(line int) bool
	// NamesOnly leaves Compositions native, and only names their entries.
	NamesOnly bool
	// InPlace says that the text is to replace the file's, so it keeps its line endings, and JSON stays JSON.
	InPlace bool
}

// A Result is a migrated file.
type Result struct {
	File *manifest.File
	// Text is the whole file, or "" if there is an error among the Diagnostics, which say what does not carry over.
	Text        string
	Diagnostics diagnostic.List
	// Changed counts the Compositions that are changed, and Named their entries that had no name.
	Changed, Named int
}

// IsComposition reports whether a document is one that File looks at. Revisions are Crossplane's to write.
func IsComposition(d *manifest.Document) bool {
	return d.IsComposition() && d.Kind() == "Composition"
}

// File migrates each native Composition of a file, and leaves its other documents as they are.
func File(f *manifest.File, opts Options) Result {
	r := &reporter{file: f}
	// Compositions that are items of one List share a YAML document, and are rewritten together.
	var groups [][]*migration
	for _, d := range f.Documents {
		switch m := newMigration(d, opts, r); {
		case m == nil:
		case len(groups) > 0 && groups[len(groups)-1][0].doc.Root == d.Root:
			groups[len(groups)-1] = append(groups[len(groups)-1], m)
		default:
			groups = append(groups, []*migration{m})
		}
	}
	result := Result{File: f}
	for _, m := range slices.Concat(groups...) {
		result.Changed, result.Named = result.Changed+1, result.Named+m.named
	}
	if r.diagnostics.Count(diagnostic.Error) == 0 {
		result.Text = assemble(groups, opts.InPlace, r)
	}
	if result.Diagnostics = r.sorted(); result.Diagnostics.Count(diagnostic.Error) > 0 {
		result.Text = ""
	}
	return result
}

// Overlays warns of the patches and replacements of kustomizations that are for fields which a migration moves.
func Overlays(k *manifest.Kustomizations) (warnings diagnostic.List) {
	for _, o := range k.Overlays("Composition") {
		if i := slices.IndexFunc(o.Fields, func(name string) bool { return manifest.NativeShape[name] != nil }); i >= 0 {
			warnings = append(warnings, &diagnostic.Diagnostic{
				Position: o.At, Severity: diagnostic.Warning, Code: Changed,
				Message: fmt.Sprintf("this is for spec.%s of a Composition, which moves into a step's input, so it would fail or have no effect", o.Fields[i]),
				Notes:   []string{"Rewrite it for spec.pipeline before you apply the result. Overlays are left as they are."},
			})
		}
	}
	return warnings
}

// assemble returns the file's text with some of its documents rewritten.
func assemble(groups [][]*migration, inPlace bool, r *reporter) string {
	lines := unixLines(r.file)
	others := lines
	if inPlace {
		others = splitLines(r.file.Text)
	}
	var text strings.Builder
	done := 0
	for _, group := range groups {
		first, end := documentLines(lines, group[0].doc.Root.Content[0].Line-1)
		text.WriteString(strings.Join(others[done:first], ""))
		document := rewrite(group, editor{lines: slices.Clone(lines[first:end]), first: first + 1}, r)
		if inPlace && json.Valid([]byte(r.file.Text)) {
			document = asJSON(document, lines)
		}
		if ending := others[first][len(strings.TrimRight(others[first], "\r\n")):]; ending != "" {
			document = strings.ReplaceAll(document, "\n", ending)
		}
		text.WriteString(document)
		done = end
	}
	return text.String() + strings.Join(others[min(done, len(others)):], "")
}

// rewrite returns the text of one YAML document, with its Compositions migrated.
func rewrite(group []*migration, e editor, r *reporter) string {
	root := group[0].doc.Root
	migrated := map[*yaml.Node]*yaml.Node{}
	for _, m := range group {
		migrated[m.doc.Node] = m.result
	}
	tree := printable(root, migrated)
	want, err := r.file.Value(tree.Content[0])
	if err != nil {
		r.report(root.Content[0], CannotMigrate, "cannot migrate: "+err.Error())
		return ""
	}
	if text, ok := e.migrate(group); ok && readsAs(text, want) {
		return text
	}

	text, err := printTree(tree)
	if err != nil || !readsAs(text, want) {
		r.report(root.Content[0], CannotMigrate, "cannot print this document without changing its meaning", "Write its spec in block style, with no anchors.")
		return ""
	}
	if !isFlow(root.Content[0]) {
		r.report(root.Content[0], Info, "this document is reformatted because its lines cannot be moved unchanged", "Comments and anchors are kept where they can be. Blank lines, and fields that are left out, are not.")
	}
	if isMarker(e.lines[0], "---") {
		return "---\n" + text
	}
	return text
}

func readsAs(text string, want any) bool {
	f, err := manifest.Parse("", strings.NewReader(text))
	if err != nil || len(f.Documents) == 0 {
		return false
	}
	got, err := f.Value(f.Documents[0].Root.Content[0])
	return err == nil && reflect.DeepEqual(want, got)
}

var (
	unixEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// blockHeader matches up to the end of a block scalar's indicators, and captures all but the one for chomping.
	blockHeader = regexp.MustCompile(`^([^|>]*[|>])[+-]?([1-9]?)[+-]?`)
)

// splitLines returns the lines as the YAML parser counts them, with their endings.
func splitLines(text string) (lines []string) {
	start := 0
	for i, r := range text {
		if r == '\n' || r == '\r' && !strings.HasPrefix(text[i:], "\r\n") || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			end := i + utf8.RuneLen(r)
			lines, start = append(lines, text[start:end]), end
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}

// unixLines returns a file's lines with Unix endings. The last has one too.
func unixLines(f *manifest.File) []string {
	text, ended := strings.CutSuffix(unixEndings.Replace(f.Text), "\n")
	lines := splitLines(text + "\n")
	if ended || len(f.Documents) == 0 {
		return lines
	}
	// A block of text that ends the file would take the new line break in.
	last := f.Documents[len(f.Documents)-1].Root
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if last.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && !strings.HasSuffix(last.Value, "\n") {
		before, header := split(lines[last.Line-1], last.Column)
		lines[last.Line-1] = before + blockHeader.ReplaceAllString(header, "$1$2-")
	}
	return lines
}

// documentLines returns the range of lines of the YAML document that holds a line.
func documentLines(lines []string, within int) (first, end int) {
	for first = within; first > 0 && !isMarker(lines[first], "---") && !isMarker(lines[first-1], "..."); {
		first--
	}
	// The parser gives the comments that open a file to its first document, even across a marker.
	if !slices.ContainsFunc(lines[:first], isContent) {
		first = 0
	}
	for end = within + 1; end < len(lines) && !isMarker(lines[end], "---") && !isMarker(lines[end], "..."); {
		end++
	}
	return first, end
}

func isContent(line string) bool {
	text := strings.TrimSpace(line)
	return text != "" && text[0] != '#'
}

// isMarker reports whether a line starts with an indicator, which white space must follow.
func isMarker(line, marker string) bool {
	rest, ok := strings.CutPrefix(line, marker)
	return ok && strings.IndexAny(rest, " \t\n") == 0
}
