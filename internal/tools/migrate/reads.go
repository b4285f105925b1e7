package migrate

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// A patchUse is a patch for one type of resource.
type patchUse struct {
	patch *program.Patch
	self  *objectType
}

// each goes through some patches in the order in which they run, as far as the limit on checks allows.
func (pr *pruning) each(patches []program.Patch, do func(*program.Patch)) {
	for i := 0; i < len(patches) && pr.checks <= maxChecks; i++ {
		if pr.checks++; patches[i].Set != nil {
			pr.each(patches[i].Set.Patches, do)
		} else {
			do(&patches[i])
		}
	}
}

// checkReads refuses to leave out a write that a later patch reads. Native mode pruned a field only as it stored the
// object. Until then, patches could read what the environment's had written to the XR, and copy a resource's fields to
// the environment. lost has the keys that wrote those of the resource.
func (pr *pruning) checkReads(patches []program.Patch, self *objectType, lost *value.Tree[*yaml.Node]) {
	if len(pr.lost) == 0 && lost.IsEmpty() {
		return
	}
	pr.each(patches, func(p *program.Patch) {
		for _, read := range p.Reads() {
			from := &pr.lostOfXR
			if read.In == program.Resource && p.To == program.Environment {
				from = lost
			} else if read.In != program.XR {
				continue
			}
			if writer, ok := from.Overlapping(read.Path.PlainPrefix()); ok {
				pr.report(pr.keyOf(p.Place), CannotMigrate,
					fmt.Sprintf("this patch reads %.300s, where line %d writes an undeclared field; native mode passed that value on, and a pipeline cannot", read.Path, writer.Line),
					"Read the value from its original source, or pass it through the environment. Then migrate again.")
			}
		}
		for _, path := range pr.lost[patchUse{p, self}] {
			if p.To == program.Resource {
				lost.Put(path, pr.keyOf(p.Place))
			} else if p.Place.Within("environment") {
				pr.lostOfXR.Put(path, pr.keyOf(p.Place))
			}
		}
	})
}

// withoutNulls leaves out the fields of a base that have no value and that a patch writes into. The original fails on those.
func (pr *pruning) withoutNulls(base *yaml.Node, e *program.Entry) *yaml.Node {
	var nulls value.Tree[value.Path]
	if findNulls(base, nil, &nulls); nulls.IsEmpty() {
		return base
	}
	var inTheWay []value.Path
	pr.each(e.Patches, func(p *program.Patch) {
		null, ok := nulls.Covering(p.Target.Segments)
		switch {
		case !ok || p.To != program.Resource || len(null) == len(p.Target.Segments) || len(null) == 0:
		case null[len(null)-1].Type == value.SegmentField:
			inTheWay = append(inTheWay, null)
		default:
			pr.report(pr.keyOf(p.Place), OneWay, fmt.Sprintf("%s fails on this patch because %.300s of the base is null", original, null), "Write {} there.")
		}
	})
	return pr.without(base, inTheWay, func(key *yaml.Node, path value.Path) {
		pr.report(key, Info, fmt.Sprintf("%.300s has no value, and is left out because %s cannot patch into null", path, original))
	})
}

func findNulls(n *yaml.Node, at value.Path, nulls *value.Tree[value.Path]) {
	if isNull(n) {
		nulls.Put(at, slices.Clone(at))
	}
	for i, item := range manifest.Items(n) {
		findNulls(item, append(at, itemStep(i)), nulls)
	}
	for _, f := range manifest.Fields(n) {
		findNulls(f.Value, append(at, value.Segment{Field: f.Name}), nulls)
	}
}
