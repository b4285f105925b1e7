package expr

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// section returns the rows of each table on the page that has this header.
func section(t *testing.T, header string) (page string, rows []string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/expressions.md")
	if err != nil {
		t.Fatal(err)
	}
	page = strings.ReplaceAll(string(text), "\r\n", "\n")
	for _, after := range strings.Split(page, header+"\n|"+strings.Repeat("---|", strings.Count(header, "|")-1)+"\n")[1:] {
		table, _, _ := strings.Cut(after, "\n\n")
		rows = append(rows, strings.Split(table, "\n")...)
	}
	if len(rows) == 0 {
		t.Fatalf("the page has no table headed %s", header)
	}
	return page, rows
}

func TestDocumentedExamples(t *testing.T) {
	page, rows := section(t, "| Expression | Gives |")
	xr, err := yaml.YAMLToJSON([]byte(regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(page)[1]))
	if err != nil {
		t.Fatal(err)
	}
	vars := only(map[Variable]value.Value{XR: fromJSON(t, string(xr))})
	phrases := map[string]string{"unknown": "unknown", "error": "an error", "none": "an empty optional"}
	for _, row := range rows {
		text, want, _ := strings.Cut(strings.Trim(row, "| `"), "` | ")
		got := answer(text, vars)
		if kind, _, _ := strings.Cut(got, ": "); phrases[kind] != "" {
			got = phrases[kind]
		}
		if diff := cmp.Diff(strings.TrimPrefix(want, "`"), got); diff != "" {
			t.Errorf("%s: -documented, +got:\n%s", text, diff)
		}
	}
}

func TestDocumentedFunctionsExist(t *testing.T) {
	lib, err := loadLibrary()
	if err != nil {
		t.Fatal(err)
	}
	_, rows := section(t, "| Library | Functions |")
	for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(strings.Join(rows, "\n"), -1) {
		if !slices.Contains(lib.names, name[1]) {
			t.Errorf("there is no function %s", name[1])
		}
	}
}
