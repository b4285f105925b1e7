package plan

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMarkdownFitsAComment(t *testing.T) {
	p := &Plan{Summary: map[Action]int{}, Notes: []string{strings.Repeat("note ", 5000)}}
	for i := range 2000 {
		xr := &XR{Kind: "App", Name: strings.Repeat("<&>", 80)}
		for j := range 40 {
			xr.Resources = append(xr.Resources, Change{Name: fmt.Sprintf("é-%d-%d", i, j), Action: Delete, Kind: "Bucket", Reason: strings.Repeat("é", 700)})
		}
		p.XRs = append(p.XRs, xr)
	}
	var out strings.Builder
	must(t, p.WriteMarkdown(&out))
	switch text := out.String(); {
	case len(text) >= 60_000 || !utf8.ValidString(text):
		t.Errorf("the comment has %d bytes, or a broken character", len(text))
	case strings.Count(text, "```")%2 != 0 || strings.Count(text, "<details>") != strings.Count(text, "</details>"):
		t.Error("a block is left open")
	case !strings.Contains(text, "There is no room for"):
		t.Error("it does not say that groups are left out")
	}
}
