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
		document := f.rewrite(group, editor{lines: slices.Clone(lines[first:end]), first: first + 1})
		if f.staysJSON {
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
func (f *fileMigration) rewrite(group []*migration, e editor) string {
	root := group[0].doc.Root
	migrated := map[*yaml.Node]*yaml.Node{}
	for _, m := range group {
		migrated[m.doc.Node] = m.result
	}
	tree := printable(root, migrated)
	want, err := f.file.Value(tree.Content[0])
	if err != nil {
		f.report(root.Content[0], CannotMigrate, "cannot migrate: "+err.Error())
		return ""
	}
	if text, ok := e.migrate(group); ok && readsAs(text, want) {
		return text
	}

	text, err := printTree(tree)
	if err != nil || !readsAs(text, want) {
		f.report(root.Content[0], CannotMigrate, "cannot print this document without changing its meaning", "Write its spec in block style, with no anchors.")
		return ""
	}
	if !isFlow(root.Content[0]) {
		f.report(root.Content[0], Info, "this document is reformatted because its lines cannot be moved unchanged", "Comments and anchors are kept where they can be. Blank lines, and fields that are left out, are not.")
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
