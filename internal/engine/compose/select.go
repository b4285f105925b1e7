package compose

import (
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// runSelect runs the entry for each resource made so far that its selector matches.
func (s scope) runSelect() error {
	e := s.entry
	s.at = s.siteAt(e.Place)
	var err error
	matched := s.resources.sorted(func(res *resource) bool {
		if err == nil {
			err = s.budget.Spend(selectCost(e.Select, res))
		}
		return err == nil && selects(e.Select, res.Object, res.Name)
	})
	if err != nil {
		return s.fail(e.Place.Field("select"), err)
	}
	for _, res := range s.loops.placeholders {
		if s.charge(selectCost(e.Select, res)); selects(e.Select, res.Object, res.Name+"-") {
			matched = append(matched, res)
		}
	}
	names := make([]string, len(matched))
	for i, res := range matched {
		names[i] = res.Name
	}
	s.noteSelected(names...)
	for i := 0; i < len(matched) && err == nil; i++ {
		s.locals = s.newVars(e.Vars)
		err = s.compose(matched[i])
	}
	return err
}

func (s *scope) noteSelected(names ...string) {
	if s.selected == nil {
		s.selected = map[*program.Entry][]string{}
	}
	s.selected[s.entry] = append(s.selected[s.entry], names...)
}

func selectCost(s *program.Selector, res *resource) int {
	cost := lookCost * (1 + len(s.Labels))
	if s.Name != nil {
		cost += s.Name.Cost(len(res.Name))
	}
	return cost
}

func selects(s *program.Selector, object value.Value, name string) bool {
	if !object.Exists() ||
		s.APIVersion != "" && s.APIVersion != object.Field("apiVersion").Str() ||
		s.Kind != "" && s.Kind != object.Field("kind").Str() {
		return false
	}
	for key, want := range s.Labels {
		if !value.Equal(object.Field("metadata").Field("labels").Field(key), value.NewString(want)) {
			return false
		}
	}
	return s.Name == nil || s.Name.MatchString(name)
}
