package main

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

type exponentFunction struct{ ownFunction }

func (f exponentFunction) RunFunction(ctx context.Context, req *fnv1.RunFunctionRequest) (*fnv1.RunFunctionResponse, error) {
	rsp, err := f.ownFunction.RunFunction(ctx, req)
	if err != nil {
		return nil, err
	}
	return rsp, protojson.Unmarshal([]byte(strings.ReplaceAll(protojson.Format(rsp), `"1000000"`, `"1e+06"`)), rsp)
}

// consolePages are those whose console blocks TestConsoleExamples runs.
var consolePages = []string{"docs/first-composition.md", "docs/stuck-xr.md", "docs/migrate.md", "docs/explain.md", "docs/testing.md", "docs/render.md", "docs/status.md", "docs/validate.md", "docs/compare.md", "docs/schema.md", "docs/plan.md"}

// TestConsoleExamples runs each console block that starts with "$ patchwork",
// with no shell, beside example/ and the page's blocks that have a title="FILE".
// The rest of the block is the output, where a line "..." stands for any lines.
// At localhost:9443 stands a function that prints large numbers with an exponent.
func TestConsoleExamples(t *testing.T) {
	file := regexp.MustCompile("(?s)```\\w+ title=\"([^\"]+)\"\n(.*?)```")
	example := regexp.MustCompile("(?s)```console\n\\$ patchwork ([^\n]*)\n(.*?)```")
	other := listen(t, exponentFunction{})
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
				run(strings.Fields(strings.ReplaceAll(m[1], "localhost:9443", other)), strings.NewReader(""), &out, &out)
				want := regexp.MustCompile(`(?m)^\\\.\\\.\\\.\n`).ReplaceAllLiteralString(regexp.QuoteMeta(m[2]), `(?:.*\n)*`)
				if !regexp.MustCompile(`\A` + want + `\z`).MatchString(strings.ReplaceAll(out.String(), other, "localhost:9443")) {
					t.Errorf("patchwork %s\nwant:\n%s\ngot:\n%s", m[1], m[2], &out)
				}
			}
		})
	}
}
