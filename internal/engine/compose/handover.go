package compose

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// UnknownKey is the context key in which a step tells later ones what is not known, and what it has kept. Its format is
// private.
const UnknownKey = "pt.fn.crossplane.io/unknown"

var unknownKeyPath = value.Fields(UnknownKey)

// A handover is the value of UnknownKey, which holds it as JSON text.
type handover struct {
	Marks []savedMarks `json:"marks,omitempty"`
	// Kept has, by resource, the paths below which lists have had every append already. XRKept is the same for the XR.
	Kept   map[string][]savedPath `json:"kept,omitempty"`
	XRKept []savedPath            `json:"xrKept,omitempty"`
	// Keys has the connection details that keep their live values, and whether they do so over a value that is known.
	Keys map[string]bool `json:"keys,omitempty"`
	// Asked has the requirements that this very step has asked for: see require.
	Asked []string `json:"asked,omitempty"`
}

// savedMarks are the marks of one unknown.
type savedMarks struct {
	Cause           string      `json:"cause"`
	WaitsFor        []awaited   `json:"waitsFor,omitempty"`
	Paths           []savedPath `json:"paths"`
	ExpressionsOnly bool        `json:"expressionsOnly,omitempty"`
}

// A savedPath has each field after a dot, and each index as digits. Field path syntax cannot spell every key.
type savedPath []string

func savePath(path value.Path) savedPath {
	saved := make(savedPath, len(path))
	for i, step := range path {
		if saved[i] = "." + step.Field; step.Type == value.SegmentIndex {
			saved[i] = strconv.Itoa(int(step.Index))
		}
	}
	return saved
}

func savePaths(paths []value.Path) (saved []savedPath) {
	for _, path := range paths {
		saved = append(saved, savePath(path))
	}
	return saved
}

func loadPaths(saved []savedPath) []value.Path {
	paths := make([]value.Path, len(saved))
	for i, steps := range saved {
		for _, step := range steps[:min(len(steps), limit.Depth)] {
			segment := value.Segment{Field: strings.TrimPrefix(step, ".")}
			if index, err := strconv.ParseUint(step, 10, 32); err == nil {
				segment = value.Segment{Type: value.SegmentIndex, Index: uint32(index)}
			}
			paths[i] = append(paths[i], segment)
		}
	}
	return paths
}

// takeOver takes UnknownKey out of the run's context, and goes on from what it says.
func (r *run) takeOver() error {
	text := r.context.Field(UnknownKey)
	if !text.Exists() {
		return nil
	}
	r.arena.Delete(&r.context, unknownKeyPath)
	if err := r.budget.Spend(markCost / 8 * text.Size()); err != nil {
		return err
	}
	var h handover
	if json.Unmarshal([]byte(text.Str()), &h) != nil {
		return errors.New("another function has changed it")
	}
	for _, saved := range h.Marks {
		why := &unknown{reason: saved.Cause}
		why.await(saved.WaitsFor...)
		for _, path := range loadPaths(saved.Paths) {
			r.marks.put(path, why, !saved.ExpressionsOnly)
		}
	}
	for name, paths := range h.Kept {
		if res := r.resources.byName[name]; res != nil {
			res.inherited = loadPaths(paths)
		}
	}
	r.xr.inherited, r.required.asked = loadPaths(h.XRKept), h.Asked
	for key, overrides := range h.Keys {
		r.connection.keep(key, keptKey{overrides: overrides})
	}
	return nil
}

// handOver sets UnknownKey in the response's context, or removes it if there is nothing to tell.
func (r *run) handOver() error {
	h := handover{Marks: r.saveMarks(), XRKept: keptPaths(&r.xr), Asked: r.required.asking}
	for _, res := range r.resources.all {
		if paths := keptPaths(res); paths != nil {
			if h.Kept == nil {
				h.Kept = map[string][]savedPath{}
			}
			h.Kept[res.Name] = paths
		}
	}
	for key, kept := range r.connection.kept {
		if h.Keys == nil {
			h.Keys = map[string]bool{}
		}
		h.Keys[key] = kept.overrides
	}
	if h.Marks == nil && h.Kept == nil && h.XRKept == nil && h.Keys == nil && h.Asked == nil {
		r.arena.Delete(&r.rsp.Context, unknownKeyPath)
		return nil
	}
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return r.arena.Set(&r.rsp.Context, unknownKeyPath, value.NewString(string(text)))
}

func keptPaths(res *resource) []savedPath {
	switch {
	case !res.isDesired():
		return nil
	case res.asIs:
		return []savedPath{{}}
	case res.sealed:
		return savePaths(res.Object.SealedLists())
	}
	return savePaths(res.inherited)
}

func (r *run) saveMarks() (saved []savedMarks) {
	if r.marks.forExpressions.IsEmpty() {
		return nil
	}
	for _, tree := range []*expr.Marks{&r.marks.forPaths, &r.marks.forExpressions} {
		positions, expressionsOnly := map[*unknown]int{}, tree == &r.marks.forExpressions
		for path, mark := range tree.All() {
			if _, both := r.marks.forPaths.Covering(path); both && expressionsOnly {
				continue
			}
			why := asUnknown(mark)
			i, ok := positions[why]
			if !ok {
				i, positions[why] = len(saved), len(saved)
				saved = append(saved, savedMarks{Cause: r.explainCause(why.root(), "an earlier step's "), WaitsFor: why.waitsFor, ExpressionsOnly: expressionsOnly})
			}
			saved[i].Paths = append(saved[i].Paths, savePath(path))
		}
	}
	return saved
}
