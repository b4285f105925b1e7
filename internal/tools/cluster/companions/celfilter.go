package companions

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

// celFilter is the input of function-cel-filter.
type celFilter struct {
	Filters []struct {
		Name       string `json:"name"`
		Expression string `json:"expression"`
	} `json:"filters"`
}

func (*celFilter) prepare() error { return nil }

func (in *celFilter) run(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error {
	for i, f := range in.Filters {
		// There is no group around the name, so a|b is ^a or b$.
		pattern, err := regexp.Compile("^" + f.Name + "$")
		if err != nil {
			return fmt.Errorf("filters[%d].name: %w", i, err)
		}
		keep, err := evaluate(ctx, f.Expression, true, req)
		if err != nil {
			return fmt.Errorf("filters[%d].expression: %w", i, err)
		}
		for _, name := range matching(pattern, rsp.GetDesired().GetResources()) {
			if !keep {
				delete(rsp.Desired.Resources, name)
			}
		}
	}
	return nil
}

// matching returns the names that match a pattern, sorted.
func matching(pattern *regexp.Regexp, resources map[string]*fnv1.Resource) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(resources)), func(name string) bool { return !pattern.MatchString(name) })
}
