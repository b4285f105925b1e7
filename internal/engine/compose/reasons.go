package compose

import (
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
)

// explain says why something is not known.
func (r *run) explain(u *unknown) string {
	if u.reason != "" {
		return u.reason
	}
	// Of several reads, the one to name is the one that waiting will not fix.
	read := u.reads[max(0, slices.IndexFunc(u.reads, func(read missingRead) bool {
		return read.Mark != nil && read.Variable != expr.Items || !isWait(read) || r.whyStuck(u, read) != ""
	}))]
	if read.Mark != nil {
		cause := asUnknown(read.Mark).root()
		if read.Variable == expr.Items && cause == asUnknown(read.Mark) {
			return read.Read + " is not known until all the items exist"
		}
		return read.Read + " depends on " + r.explainCause(cause, "")
	}
	text := read.Read + " is not set"
	if read.Keys != "" && !r.secrets().hasSecretKey(read) {
		text = fmt.Sprintf("%s is not set for %s", read.Read, brief(read.Keys))
	}
	switch stuck := r.whyStuck(u, read); {
	case stuck != "":
		return text + ", " + stuck
	case (read.Variable == expr.Vars || read.Variable == expr.XR && read.Name == "spec") && read.Optional() != "":
		return text + "; if it may be absent, write " + read.Optional()
	case read.Variable == expr.Required:
		return text + r.explainRequired(read.Name)
	case read.Variable == expr.Resources && r.resources.byName[read.Name] == nil:
		return text + ", and no resource has that name so far"
	case isWait(read):
		return text + " yet"
	}
	return text
}

// explainCause says where an unknown arose, and why. One from an earlier step has that in its reason.
func (r *run) explainCause(u *unknown, prefix string) string {
	if u.at.place == "" {
		return u.reason
	}
	return prefix + r.describe(u.at) + ", where " + r.explain(u)
}

func isWait(read missingRead) bool {
	return read.Variable == expr.Resources || read.Variable == expr.Items || read.Variable == expr.Self
}

// whyStuck says why waiting is unlikely to fix a read, or returns "".
func (r *run) whyStuck(u *unknown, read missingRead) string {
	if read.Mark != nil {
		return ""
	}
	switch res := r.resources.byName[read.Name]; {
	case read.Variable == expr.Items && !slices.Contains(u.waitsFor, awaited{read.Name, true}):
		return "and no earlier entry has a forEach of that name"
	case read.Variable == expr.Items && !r.unreadyEntries()[read.Name]:
		return "although all the items are ready"
	case read.Variable != expr.Resources || res == nil:
	case r.isLeftOut(awaited{Name: read.Name}):
		return "and that resource is left out by its condition"
	case res.exists() && r.isReady(res):
		return "although that resource is ready"
	}
	return ""
}
