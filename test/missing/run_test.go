package missing

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/terminal"
	"github.com/function-patchwork/function-patchwork/internal/tools/testrunner"
)

// run runs a PatchworkTest as "patchwork test" does. It returns the number of the step that failed, from 1, and why.
// If none did, that is 0.
func run(t *testing.T, test object) (failed int, report string) {
	text, err := json.Marshal(test)
	if err != nil {
		t.Fatal(err)
	}
	files := manifest.NewReader(bytes.NewReader(text))
	out := (&testrunner.Runner{Files: files}).Run(t.Context(), testrunner.Find(files, []string{manifest.Stdin})[0])
	if out.Passed() {
		return 0, ""
	}
	report = out.Text(terminal.Palette{})
	if out.Step == 0 {
		t.Fatalf("the test cannot be run: %s\n%s", report, asYAML(t, test))
	}
	return out.Step, report
}
