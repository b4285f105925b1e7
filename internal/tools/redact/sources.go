package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Sources knows which lines of the user's files have a Secret's data. It needs no reconcile.
type Sources struct {
	files Files
	lines map[*manifest.File]secretLines
}

// Files are a *manifest.Reader, or the manifest.Contents of one file.
type Files interface {
	Seen(name string) (f *manifest.File, parsed bool)
}

// NewSources returns the Sources of some files.
func NewSources(files Files) *Sources {
	return &Sources{files, map[*manifest.File]secretLines{}}
}

// Diagnostic returns d without its source line, if that could show a Secret's data, and without that data in its message.
func (s *Sources) Diagnostic(d diagnostic.Diagnostic) diagnostic.Diagnostic {
	at := d.Position
	if at.Source == "" {
		return d
	}
	lines := []string{at.Source} // All that there is of a flag's value.
	switch f, parsed := s.files.Seen(at.File); {
	case f != nil && parsed:
		if values := s.secretLines(f)[at.Line]; values != nil {
			d.Position.Source, d.Message = "", maskQuoted(d.Message, values)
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

func (s *Sources) secretLines(f *manifest.File) secretLines {
	if s.lines[f] == nil {
		s.lines[f] = secretLines{}
		for _, d := range f.Documents {
			s.lines[f].find(d.Node, hasSecret(d.Node))
		}
	}
	return s.lines[f]
}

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
