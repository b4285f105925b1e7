package explain

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A loss is a value that a patch wrote, and that did not last.
type loss struct {
	path value.Path
	// by is the patch or base that overwrote it. It is nil if a merge left the target as it was.
	by *writer
}

// A writer is a patch or a base.
type writer struct {
	step  int
	place program.Place
}

// A leaf is a value with no members that a patch has written.
type leaf struct {
	patch *patch
	path  value.Path
	value value.Value
}

// written has the leaves that nothing has overwritten yet, by their paths.
type written struct{ value.Tree[[]leaf] }

// findOverwrites replays the writes, to see which of them later ones undo.
func (e *Explanation) findOverwrites() {
	var all written
	for step := range e.result.Steps {
		for _, section := range e.sections(step) {
			if section.FromBase {
				all.overwrite(documentOf(program.Resource, section), &writer{step, section.Entry.BasePlace})
			}
			for _, trace := range section.Patches {
				for _, w := range trace.Writes {
					all.write(e.byTrace[trace], documentOf(trace.Patch.To, section), w)
				}
			}
		}
	}
}

func documentOf(l program.Location, section *compose.Section) value.Path {
	root := program.Field{In: l}.InContext()
	if l == program.Resource {
		root.Path = value.Fields(section.Resource)
	}
	return slices.Concat(value.Fields(root.In.String()), root.Path)
}

func (s *written) overwrite(at value.Path, by *writer) {
	for _, leaves := range s.Below(at).All() {
		for _, l := range leaves {
			l.patch.losses = append(l.patch.losses, loss{l.path, by})
		}
	}
	s.Delete(at)
}

func (s *written) write(p *patch, document value.Path, w compose.Write) {
	at, by := slices.Concat(document, w.Path), &writer{p.step, p.Patch.Place}
	if !w.Merged {
		s.overwrite(at, by)
	}
	if !w.Value.IsEmpty() && (w.Value.Kind() == value.Object || w.Value.Kind() == value.List && !w.Merged) {
		for i, m := range w.Value.Members() {
			down := value.Path{w.Value.Step(i, m)}
			stands, _ := w.Stands.Get(down) // A merge may have left a value of another type.
			s.write(p, document, compose.Write{Path: slices.Concat(w.Path, down), Value: m.Value, Stands: stands, Merged: w.Merged})
		}
		return
	}
	p.leaves++
	leaves, _ := s.Below(at).Root()
	switch {
	case !w.Merged, w.Value.IsContainer() && w.Value.IsEmpty():
	case !value.Equal(w.Value, w.Stands):
		p.losses = append(p.losses, loss{path: w.Path})
		return
	case p.Patch.MergeOptions.AppendLists && (w.Value.Kind() == value.List || len(leaves) > 0 && leaves[0].value.Kind() == value.List):
	case len(leaves) == 0 || !value.Equal(leaves[len(leaves)-1].value, w.Value):
		s.overwrite(at, by)
		leaves = nil
	}
	s.Put(at, append(leaves, leaf{p, w.Path, w.Value}))
}
