package migrate

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A Result is a migrated file. It has no part of the parsed one.
type Result struct {
	Name string
	// Text is the whole file, or "" if there is an error among the Diagnostics, which say what does not carry over.
	Text        string
	Diagnostics diagnostic.List
	// Changed counts the Compositions that are changed, and Named their entries that had no name.
	Changed, Named int

	// old is the text that was read, if it is to be replaced.
	old string
	// missing has the kinds that nothing defines.
	missing []string
}

// A fileMigration is what the migrations of one file's Compositions share.
type fileMigration struct {
	reporter
	Options

	schemas      *schemas
	isVouchedFor func(line int) bool
	staysJSON    bool
	missing      []string
}

// isComposition is false for revisions, which are Crossplane's to write.
func isComposition(d *manifest.Document) bool {
	// A CRD is ruled out first, as another file's migration may be completing it.
	return d.Definition() == nil && d.IsComposition() && d.Kind() == "Composition"
}

// migrateFile migrates each native Composition of a file, and leaves its other documents as they are.
func migrateFile(file *manifest.File, s *schemas, opts Options) *Result {
	f := &fileMigration{
		reporter: reporter{file: file}, Options: opts, schemas: s,
		isVouchedFor: opts.VouchedFor(file), staysJSON: opts.InPlace && json.Valid([]byte(file.Text)),
	}
	result := &Result{Name: file.Name}
	// Compositions that are items of one List share a YAML document, and are rewritten together.
	var groups [][]*migration
	for _, d := range file.Documents {
		m := f.newMigration(d)
		if m == nil {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].doc.Root != d.Root {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], m)
		result.Changed, result.Named = result.Changed+1, result.Named+m.named
	}
	if f.diagnostics.Count(diagnostic.Error) == 0 {
		result.Text = f.assemble(groups)
	}
	if result.Diagnostics, result.missing = f.sorted(), f.missing; result.Diagnostics.Count(diagnostic.Error) > 0 {
		result.Text = ""
	}
	if opts.InPlace && result.Changed > 0 {
		result.old = file.Text
	}
	return result
}

// assemble returns the file's text with some of its documents rewritten.
func (f *fileMigration) assemble(groups [][]*migration) string {
	lines := unixLines(f.file)
	others := lines
	if f.InPlace {
		others = splitLines(f.file.Text)
	}
	var text strings.Builder
	done := 0
	for _, group := range groups {
		first, end := documentLines(lines, group[0].doc.Root.Content[0].Line-1)
		text.WriteString(strings.Join(others[done:first], ""))
		document := f.rewrite(group, lines[first:end], first+1)
		if ending := others[first][len(strings.TrimRight(others[first], "\r\n")):]; ending != "" {
			document = strings.ReplaceAll(document, "\n", ending)
		}
		text.WriteString(document)
		done = end
	}
	return text.String() + strings.Join(others[min(done, len(others)):], "")
}

// rewrite returns the text of one YAML document, with its Compositions migrated. first is the number of its first line.
func (f *fileMigration) rewrite(group []*migration, lines []string, first int) string {
	want, err := f.file.Value(newTree(group, nil).Content[0])
	if err != nil {
		f.report(group[0].doc.Root.Content[0], CannotMigrate, "cannot migrate: "+err.Error())
		return ""
	}
	if text, ok := (editor{slices.Clone(lines), first}).migrate(group); ok && readAs(text, want) != nil {
		return text
	}
	return f.reformat(group, lines, first, want)
}

// newTree returns the document that a group's results are in, and adds its nodes to kept unless that is nil.
func newTree(group []*migration, kept spots) *yaml.Node {
	root := group[0].doc.Root
	c := newCopier(isFlow(root.Content[0]))
	c.kept = kept
	for _, m := range group {
		c.replacements[m.doc.Node] = m.result
	}
	return c.copy(root)
}

// reformat is rewrite for a document whose lines cannot be moved.
func (f *fileMigration) reformat(group []*migration, lines []string, first int, want any) string {
	root, kept := group[0].doc.Root, converted(group)
	text, err := printTree(newTree(group, kept))
	printed := readAs(text, want)
	if err != nil || printed == nil {
		f.report(root.Content[0], CannotMigrate, "cannot print this document without changing its meaning", "Write its spec in block style, with no anchors.")
		return ""
	}
	remnants, fromJSON := kept.remnants(root.Content[0], nil), isFlow(root.Content[0])
	if f.staysJSON {
		for _, r := range slices.DeleteFunc(remnants, remnant.isEmpty) {
			f.report(r.key, CannotMigrate, "this has to be left out, and JSON has no comment to keep it in",
				"Remove it yourself, or save this file as YAML: without --write, migrate prints that.")
		}
		return asJSON(printed, lines)
	}
	rest, err := postscript(printed, commentsOf(f.file, root, lines, first), remnants, fromJSON)
	if text += rest; err != nil || rest != "" && readAs(text, want) == nil {
		f.report(root.Content[0], CannotMigrate, "cannot keep what is left out of this document as comments", "Remove that yourself.")
		return ""
	}
	if !fromJSON {
		f.report(root.Content[0], Info, "this document is reformatted because its lines cannot be moved unchanged",
			"Blank lines are not kept. What is left out, and any comment that has lost its place, is in comments at its end.")
	}
	if isMarker(lines[0], "---") {
		return "---\n" + text
	}
	return text
}

// converted returns the nodes that the migrations have in another form.
func converted(group []*migration) spots {
	all := spots{}
	for _, m := range group {
		for _, key := range m.renamed {
			all.addAll(key)
		}
		for _, s := range m.splices {
			if s.replaces != nil {
				all.addAll(s.replaces)
			}
		}
	}
	return all
}

// readAs parses a document, and returns nil unless it has a value.
func readAs(text string, want any) *manifest.File {
	f, err := manifest.Parse("", strings.NewReader(text))
	if err != nil || len(f.Documents) == 0 {
		return nil
	}
	got := f.Documents[0].Value
	if root := f.Documents[0].Root.Content[0]; root != f.Documents[0].Node { // It is a List.
		got, _ = f.Value(root) // It has just been parsed.
	}
	if !reflect.DeepEqual(want, got) {
		return nil
	}
	return f
}
