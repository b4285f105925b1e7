package testrunner

import (
	"maps"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// knownNames are the names of the resources that a test has seen or could see, so that a misspelt one can be told from
// one that is absent. The zero value is ready.
type knownNames struct {
	// names has NAME-* for each forEach.
	names map[string]bool
	// results has a reconcile of each Composition, for each XR that has run it.
	results map[resultKey]*cluster.Result
}

type resultKey struct {
	prefix      string
	composition *cluster.Composition
}

func (k *knownNames) add(result *cluster.Result, existing cluster.Resources) {
	if k.names == nil {
		k.names, k.results = map[string]bool{}, map[resultKey]*cluster.Result{}
	}
	for name := range existing {
		k.names[name] = true
	}
	for _, r := range result.All() {
		k.results[resultKey{r.Prefix, r.Composition}] = r
		for _, step := range r.Composition.Steps {
			for i, p := 0, step.Program(); p != nil && i < len(p.Entries); i++ {
				if e := &p.Entries[i]; e.ForEach != nil {
					k.names[r.Prefix+e.Name+"-*"] = true
				} else if e.Select == nil {
					k.names[r.Prefix+e.Name] = true
				}
			}
		}
	}
}

func (k *knownNames) has(name string) bool {
	return !strings.Contains(name, "*") && (k.names[name] || slices.ContainsFunc(slices.Collect(maps.Values(k.results)), func(r *cluster.Result) bool {
		local, ok := strings.CutPrefix(name, r.Prefix)
		return ok && r.Flows().Group(local) != local
	}))
}

func (k *knownNames) sorted() []string { return slices.Sorted(maps.Keys(k.names)) }
