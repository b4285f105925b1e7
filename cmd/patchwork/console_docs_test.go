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

// TestConsoleExamples runs each console block that starts with "$ patchwork",
// with no shell, beside example/ and the page's blocks that have a title="FILE".
// The rest of the block is the output, where a line "..." stands for any lines.
// At localhost:9443 stands a function that prints large numbers with an exponent.
func TestConsoleExamples(t *testing.T) {
	file := regexp.MustCompile("(?s)```\\w+ title=\"([^\"]+)\"\n(.*?)```")
	example := regexp.MustCompile("(?s)```console\n\\$ patchwork ([^\n]*)\n(.*?)```")
	other := listen(t, exponentFunction{})
	pages, _ := filepath.Glob("../../docs/*.md") // The pattern is valid.
	if len(pages) == 0 {
		t.Fatal("there are no pages")
	}
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		examples := example.FindAllStringSubmatch(string(text), -1)
		if len(examples) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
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
