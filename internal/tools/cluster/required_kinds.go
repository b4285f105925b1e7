package cluster

import (
	"fmt"
	"regexp"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster/companions"
)

// RequiredKinds returns the kinds that the Composition's steps ask for. Of a function that is neither this one nor has
// an emulation, it goes by the kinds that the input names, if that speaks of extra resources or EnvironmentConfigs.
func (f Functions) RequiredKinds(c *Composition) map[string]bool {
	kinds := map[string]bool{}
	for _, s := range c.Steps {
		for _, q := range s.Requirements.RequiredResources {
			kinds[q.Kind] = true
		}
		if len(s.Credentials) > 0 {
			kinds["Secret"] = true
		}
		if p := s.Program(); p != nil {
			for _, q := range p.Requirements {
				kinds[q.Kind] = true
			}
			continue
		}
		text := fmt.Sprint(s.Input)
		if emulation, _ := s.emulation(f.Packages[s.Function]); emulation != nil && emulation.Name == companions.EnvironmentConfigs || environmentConfigs.MatchString(text) {
			kinds["EnvironmentConfig"] = true
		}
		if extraResources.MatchString(text) {
			for _, match := range kindField.FindAllStringSubmatch(text, -1) {
				kinds[match[1]] = true
			}
		}
	}
	return kinds
}

var (
	environmentConfigs = regexp.MustCompile(`(?i)EnvironmentConfig`)
	extraResources     = regexp.MustCompile(`(?i)(extra|required)[-_]?resources`)
	kindField          = regexp.MustCompile(`\bkind["']?\s*[:=]\s*["']?(\w+)`)
)
