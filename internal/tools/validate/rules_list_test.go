package validate

import (
	"os"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

func TestRulesHasEveryRule(t *testing.T) {
	source, err := os.ReadFile("rules.go")
	if err != nil {
		t.Fatal(err)
	}
	var want []diagnostic.Code
	for _, m := range regexp.MustCompile(`diagnostic\.Code = "(.*)"`).FindAllSubmatch(source, -1) {
		want = append(want, diagnostic.Code(m[1]))
	}
	if diff := cmp.Diff(want, Rules, cmpopts.SortSlices(func(a, b diagnostic.Code) bool { return a < b })); diff != "" {
		t.Errorf("Rules: -declared, +listed:\n%s", diff)
	}
}
