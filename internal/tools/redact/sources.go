package redact

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Sources knows which lines of the user's files have a Secret's data. It needs no reconcile.
type Sources struct {
	files Files
	lines map[*manifest.File]map[int]bool
}

// Files are a *manifest.Reader, or the manifest.Contents of one file.
type Files interface {
	Seen(name string) (f *manifest.File, parsed bool)
}

// NewSources returns the Sources of some files.
func NewSources(files Files) *Sources {
	return &Sources{files, map[*manifest.File]map[int]bool{}}
}

// Diagnostic returns d without its source line, if that could show a Secret's data.
func (s *Sources) Diagnostic(d diagnostic.Diagnostic) diagnostic.Diagnostic {
	at := d.Position
	if at.Source == "" {
		return d
	}
	lines := []string{at.Source} // All that there is of a flag's value.
	switch f, parsed := s.files.Seen(at.File); {
	case f != nil && parsed:
		if s.secretLines(f)[at.Line] {
			d.Position.Source = ""
		}
		return d
	case f != nil:
		lines = f.Lines()
	}
	if at.Line > len(lines) || mayBeSecretData(lines, at.Line-1) {
		d.Position.Source = ""
		// The parser quotes some of what it cannot read, such as a password that starts with *.
		d.Message = quoted.ReplaceAllStringFunc(d.Message, func(text string) string {
			if inner := text[1 : len(text)-1]; strings.Contains(at.Source, inner) || strings.Contains(inner, `\`) {
				return Masked
			}
			return text
		})
	}
	return d
}

// Detach does to each diagnostic what Diagnostic does, and makes it fit to be kept when its file is not.
func (s *Sources) Detach(list ...*diagnostic.Diagnostic) {
	for _, d := range list {
		// A part of the file's text would keep all of it. A line that is most of the text may have many diagnostics.
		if *d = s.Diagnostic(*d); len(d.Position.Source) < 1<<10 {
			d.Position.Source = strings.Clone(d.Position.Source)
		}
	}
}

func (s *Sources) secretLines(f *manifest.File) map[int]bool {
	if s.lines[f] == nil {
		s.lines[f] = map[int]bool{}
		for _, d := range f.Documents {
			findSecretLines(d.Node, false, s.lines[f])
		}
	}
	return s.lines[f]
}

// findSecretLines adds the lines on which secret values start. A test file gives stringData and connectionDetails with
// no kind. Following aliases is bounded, as it was to parse the file.
func findSecretLines(n *yaml.Node, secret bool, lines map[int]bool) {
	if n.Alias != nil {
		n = n.Alias
	}
	if secret && n.Kind == yaml.ScalarNode {
		lines[n.Line] = true
	}
	for _, item := range manifest.Items(n) {
		findSecretLines(item, secret, lines)
	}
	fields := manifest.Fields(n)
	isSecret := slices.ContainsFunc(fields, func(f manifest.Field) bool { return f.Name == "kind" && f.Value.Value == secretKind })
	// A patch to a Secret's stringData, or a connection detail, may spell its value out.
	hasSecretValue := slices.ContainsFunc(fields, func(f manifest.Field) bool {
		return f.Name == "toFieldPath" && strings.Contains(f.Value.Value, "stringData") || f.Name == "type" && f.Value.Value == string(v1beta1.DetailFromValue)
	})
	for _, f := range fields {
		isData := hasSecretValue && (f.Name == "value" || f.Name == "default") || f.Name == "stringData" || isSecret && !slices.Contains(publicFields, f.Name) || f.Name == lastApplied ||
			f.Name == "connectionDetails" && f.Value.Kind == yaml.MappingNode
		findSecretLines(f.Value, secret || isData, lines)
	}
}

// publicFields are a Secret's fields that hold no data. Any other may be a misspelling of one that does.
var publicFields = []string{"apiVersion", "kind", "metadata", "type", "immutable"}

// lastApplied is the annotation in which kubectl repeats an object, a Secret's data included.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

var (
	quoted        = regexp.MustCompile(`"(\\.|[^"\\]){2,}"|'[^']{2,}'`)
	documentStart = regexp.MustCompile(`^---(\s|$)`)
	kindField     = regexp.MustCompile(`\bkind["']?\s*:\s*["']?(\w+)`)
	dataField     = regexp.MustCompile(`(^|[\s{,"'])(data|stringData|` + regexp.QuoteMeta(lastApplied) + `)["']?\s*(:|$)|\bconnectionDetails: *\{`)
	toStringData  = regexp.MustCompile(`toFieldPath:.*stringData`)
	givenDetails  = regexp.MustCompile(`\bconnectionDetails["']?\s*:`)
	blockEntry    = regexp.MustCompile(`^ *(- |["']?[\w./-]+["']?:(\s|$))`)
)

// mayBeSecretData guesses from the text of a file that does not parse, and errs on the safe side. A line counts if it
// has or lies under a data field, in a document that has a Secret or no kind at all.
func mayBeSecretData(lines []string, n int) bool {
	start, end := n, n+1
	for start > 0 && !documentStart.MatchString(lines[start]) {
		start--
	}
	for end < len(lines) && !documentStart.MatchString(lines[end]) {
		end++
	}
	text := strings.Join(lines[start:end], "\n")
	kinds := kindField.FindAllStringSubmatch(text, -1)
	// In a test, unlike a Composition, connectionDetails has values.
	isTest := strings.Contains(text, "PatchworkTest")
	if len(kinds) > 0 && !isTest && !strings.Contains(text, "stringData") && !slices.ContainsFunc(kinds, func(m []string) bool { return m[1] == secretKind }) {
		return false
	}
	if strings.Contains(lines[n], "value:") && toStringData.MatchString(text) {
		return true
	}
	// The faulty line's own indentation proves nothing, and neither does any after a top-level data field.
	outermost := len(text)
	for i := n; i >= start; i-- {
		indent := len(lines[i]) - len(strings.TrimLeft(lines[i], " "))
		if (dataField.MatchString(lines[i]) || isTest && givenDetails.MatchString(lines[i])) && (indent < outermost || indent == 0) {
			return true
		}
		if i < n && blockEntry.MatchString(lines[i]) {
			outermost = min(outermost, indent)
		}
	}
	return false
}
