package validate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
)

func (p *pipeline) checkRepeatedSteps() {
	places := map[string]program.Place{}
	for _, s := range p.doc.Steps {
		if earlier, ok := places[s.Name]; ok && s.Name != "" {
			p.reject(p.doc.At(s.Place, "step"), RepeatedName,
				fmt.Sprintf("the step on line %d is named %.253q too, and Crossplane rejects that", p.doc.At(earlier).Line, s.Name), "")
		}
		places[s.Name] = s.Place
	}
}

// checkRepeatedEntries warns of each entry whose resource a later one always replaces.
func (s *step) checkRepeatedEntries() {
	type key struct{ name, condition string }
	later := map[key]program.Place{}
	for _, e := range slices.Backward(s.program.Entries) {
		if !e.Base.Exists() || e.ForEach != nil || e.ResourceName != nil || s.hasProblem(e.Place) {
			continue
		}
		own := key{name: e.Name}
		if e.Condition != nil {
			own.condition = e.Condition.Text()
		}
		if winner := cmp.Or(later[own], later[key{name: e.Name}]); winner != "" {
			s.report(s.at(e.Place.Field("name")), RepeatedName,
				fmt.Sprintf("the entry on line %d is named %.253q too, so its resource replaces this one", s.at(winner).Line, e.Name),
				"rename one, or give them conditions that exclude each other")
		}
		later[own] = e.Place
	}
}

func (s *step) checkRepeatedConditions() {
	places := map[string]program.Place{}
	for i, c := range s.program.StatusConditions {
		place := program.Place("statusConditions").Item(i).Field("type")
		if earlier, ok := places[c.Type]; ok && c.Type != "" {
			s.report(s.at(place), RepeatedName,
				fmt.Sprintf("the condition on line %d has the type %.253q too, and an XR has one of each", s.at(earlier).Line, c.Type), "")
		}
		places[c.Type] = place
	}
}
