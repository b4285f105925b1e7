package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// consolePages are those whose console blocks TestConsoleExamples runs.
var consolePages = []string{"README.md", "docs/migrate.md", "docs/explain.md", "docs/testing.md", "docs/render.md", "docs/status.md", "docs/validate.md"}

// TestConsoleExamples runs each console block that starts with "$ patchwork",
// with no shell, beside example/ and the page's blocks that have a title="FILE".
// The rest of the block is the output, where a line "..." stands for any lines.
func TestConsoleExamples(t *testing.T) {
	file := regexp.MustCompile("(?s)```\\w+ title=\"([^\"]+)\"\n(.*?)```")
	example := regexp.MustCompile("(?s)```console\n\\$ patchwork ([^\n]*)\n(.*?)```")
	for _, page := range consolePages {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("../..", page))
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "example"), os.DirFS("../../example")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(dir)
			for _, m := range file.FindAllSubmatch(text, -1) {
				if err := os.WriteFile(string(m[1]), m[2], 0o600); err != nil {
					t.Fatal(err)
				}
			}
			examples := example.FindAllStringSubmatch(string(text), -1)
			if len(examples) == 0 {
				t.Fatal("the page has no examples")
			}
			for _, m := range examples {
				var out bytes.Buffer
				run(strings.Fields(m[1]), strings.NewReader(""), &out, &out)
				want := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(m[2]), `(?:.*\n)*`)
				if !regexp.MustCompile(`\A` + want + `\z`).Match(out.Bytes()) {
					t.Errorf("patchwork %s\nwant:\n%s\ngot:\n%s", m[1], m[2], &out)
				}
			}
		})
	}
}
