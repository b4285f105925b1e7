package migrate

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A fix keeps a patch from writing an undeclared field. The patch goes, and one for each of the parts takes its place.
type fix struct {
	// lacked is the name of such a field.
	lacked string
	parts  []part
}

// A part is a field of the object that a patch copies.
type part struct{ from, to string }

func sameFix(a, b *fix) bool { return a != nil && b != nil && slices.Equal(a.parts, b.parts) }

// patches returns those that stand for the old one.
func (f *fix) patches(old *yaml.Node) (patches []*yaml.Node) {
	for _, p := range f.parts {
		fields := []manifest.Field{field("fromFieldPath", text(p.from)), field("toFieldPath", text(p.to))}
		if kind := textOf(old, "type"); kind != "" {
			fields = slices.Insert(fields, 0, field("type", text(kind)))
		}
		patches = append(patches, object(fields...))
	}
	return patches
}

// fix reports each undeclared field that a patch may write. It returns nil if there is none, or the patch has to stay.
func (pr *pruning) fix(p *program.Patch, self *objectType) *fix {
	types := map[program.Location]*objectType{program.XR: pr.xr, program.Resource: self}
	target, path := types[p.To], p.Target.Segments
	if pr.checks++; target == nil || len(path) == 0 {
		return nil
	}
	var within []value.Path
	samples := samplesOf(p, types[p.From])
	for i := 0; i < len(samples) && pr.checks <= maxChecks; i++ {
		object := nest(path, samples[i])
		pr.checks += size(object)
		for _, lacked := range target.lacks(object) {
			if pr.keeps(target, lacked, pr.keyOf(p.Place.Field("toFieldPath"))) {
				continue
			}
			if len(lacked) <= len(path) {
				pr.lost[patchUse{p, self}] = []value.Path{path.PlainPrefix()}
				return pr.leaveOut(p, target, path[:len(lacked)])
			}
			within = append(within, lacked[len(path):])
		}
	}
	if within == nil {
		return nil
	}
	f := pr.divide(p, target, samples[0], within)
	for i := 0; f != nil && i < len(within); i++ {
		pr.lost[patchUse{p, self}] = append(pr.lost[patchUse{p, self}], slices.Concat(path, within[i]))
	}
	return f
}

// samplesOf returns the shapes of what a patch may write, as far as they are known, and at least one.
func samplesOf(p *program.Patch, source *objectType) (samples []any) {
	if n := len(p.Transforms); n > 0 && p.Transforms[n-1].Lookup != nil {
		for _, result := range p.Transforms[n-1].Lookup.Results {
			if result.IsContainer() {
				samples = append(samples, result.Interface())
			}
		}
	} else if n == 0 && p.Source != nil && p.Source.Plain && p.Source.Err == nil {
		samples = append(samples, source.sampleAt(p.Source.Segments))
	}
	if samples == nil {
		return []any{nil}
	}
	return samples
}

// leaveOut is the fix for a patch whose target is, or is in, an undeclared field.
func (pr *pruning) leaveOut(p *program.Patch, target *objectType, lacked value.Path) *fix {
	consequence := "this patch is removed for it"
	if p.Required && p.To == program.Resource {
		consequence += ", and the resource no longer waits for the source"
	}
	pr.report(pr.keyOf(p.Place.Field("toFieldPath")), Undeclared, target.describe(lacked, consequence), undeclaredAdvice)
	return &fix{lacked: lacked[len(lacked)-1].Field}
}

// divide is the fix for a patch whose value has undeclared fields within, if it is a plain copy and they are in no list.
func (pr *pruning) divide(p *program.Patch, target *objectType, sample any, within []value.Path) *fix {
	var lacked value.Tree[struct{}]
	names := make([]string, len(within))
	divisible := len(p.Transforms) == 0 && !p.Required && !p.Merges && p.Target.Plain
	for i, path := range within {
		lacked.Put(path, struct{}{})
		names[i] = path.String()
		divisible = divisible && !slices.ContainsFunc(path, func(s value.Segment) bool { return s.Type != value.SegmentField })
	}
	slices.Sort(names)
	at := pr.keyOf(p.Place.Field("toFieldPath"))
	message := fmt.Sprintf("this patch can write fields that %.300s of %s does not have (%s)", p.Target.Text, target.Kind, spelling.List(slices.Compact(names)))
	if !divisible {
		pr.report(at, MayBeRefused, message+"; native mode pruned them, and a pipeline fails for an XR that has one",
			"This patch stays as it is. Make its value and its target agree before you apply it.")
		return nil
	}
	pr.report(at, Undeclared, message+", so it becomes one patch for each of the other fields",
		"Native mode pruned them. The new patches do not clear what the base or an earlier patch has put in that object.")
	f := &fix{lacked: within[0][len(within[0])-1].Field}
	for _, path := range declaredParts(sample, &lacked, nil) {
		f.parts = append(f.parts, part{slices.Concat(p.Source.Segments, path).String(), slices.Concat(p.Target.Segments, path).String()})
	}
	return f
}

// declaredParts returns the paths of the largest parts of a sample that have no lacked field.
func declaredParts(sample any, lacked *value.Tree[struct{}], at value.Path) (paths []value.Path) {
	if lacked.IsEmpty() {
		return []value.Path{at}
	}
	if _, goes := lacked.Root(); goes {
		return nil
	}
	fields, _ := sample.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		paths = append(paths, declaredParts(fields[name], lacked.Child(value.Segment{Field: name}), slices.Concat(at, value.Fields(name)))...)
	}
	return paths
}
