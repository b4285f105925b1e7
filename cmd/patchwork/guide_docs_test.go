package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// TestConsoleCommandsOfGuides parses the commands that the guides give for a shell or a workflow.
// It does not run them, because most need a cluster.
func TestConsoleCommandsOfGuides(t *testing.T) {
	command := regexp.MustCompile(`(?m)^(?: *- run: |go run \./cmd/)?patchwork ([^>\n]*)`)
	for _, page := range []string{"README.md", "docs/pull-requests.md", "docs/stuck-xr.md", "docs/switching.md"} {
		text, err := os.ReadFile(filepath.Join("../..", page))
		if err != nil {
			t.Fatal(err)
		}
		commands := command.FindAllStringSubmatch(string(text), -1)
		if len(commands) == 0 {
			t.Errorf("%s has no commands", page)
		}
		for _, m := range commands {
			parser := kong.Must(&CLI{}, kong.NamedMapper("pairs", kong.MapperFunc(decodePairs)))
			if _, err := parser.Parse(strings.Fields(m[1])); err != nil {
				t.Errorf("%s: patchwork %s: %v", page, m[1], err)
			}
		}
	}
}
