package plan

import (
	"fmt"
	"reflect"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/jsondiff"
)

const unseenReason = "it depends on what providers report, which the older files do not include"

// doubtUnseen is for a state that was made from older files, in which no resource has a status or connection details. A
// flow that reads one has had no value. So it is unknown what it changes if only one side has it, or what it
// decides if the XR or its environment changes.
func (r *reader) doubtUnseen(n *node) {
	if len(r.tree.Fleet.From) == 0 || n.last == nil || n.baseline() == nil {
		return
	}
	n.unknown.unseen = map[string]string{}
	was, is := unseenFlows(n.Node, n.baseline()), unseenFlows(n.Node, n.last)
	edited := !reflect.DeepEqual(n.baseline().Context, n.last.Context) || fleet.Differs(n.Before, n.Reconciles[0].Admitted)
	for _, side := range [][2]map[string]*flow.Flow{{was, is}, {is, was}} {
		for key, f := range side[0] {
			decides := f.Patch == nil && f.Entry != nil && (f.Role == program.RoleCondition || f.Role == program.RoleForEach)
			if side[1][key] == nil || decides && edited {
				n.doubtFlow(f, decides)
			}
		}
	}
}

func (n *node) doubtFlow(f *flow.Flow, decides bool) {
	spec, _ := n.Object.Object["spec"].(map[string]any)
	switch {
	case decides:
		n.unknown.unseen[f.Resource] = unseenReason
	case f.Role == program.RoleDetail && spec["crossplane"] != nil:
		n.unknown.unseen[n.connectionSecret()] = unseenReason
	case f.Writes.In == program.Resource:
		for name := range n.last.ComposedByName() {
			if n.Resources[name] != nil && n.last.Flows().Group(name) == f.Resource {
				n.unknown.names[name] = unseenReason
			}
		}
	}
	if f.To != nil {
		n.unknown.doubt(f.To, unseenReason)
	}
}

// unseen returns why older files cannot say whether a resource exists, or "".
func (n *node) unseen(name string) string {
	if len(n.unknown.unseen) == 0 {
		return ""
	}
	return n.unknown.unseen[n.baseline().Flows().Group(name)]
}

// unseenFlows returns the flows that depend on what providers report of an XR's resources, by what the input says there.
func unseenFlows(n *fleet.Node, result *cluster.Result) map[string]*flow.Flow {
	unseen := node{pending: reach{result: result}}
	for name, u := range n.Resources {
		unseen.doubtNew(name, u)
	}
	unseen.pending.spread()
	flows := map[string]*flow.Flow{}
	for f := range unseen.pending.flows {
		flows[fmt.Sprint(f.Resource, f.To, jsondiff.At(result.Composition.Steps[f.Step].Input, f.Place.Path()))] = f
	}
	return flows
}
