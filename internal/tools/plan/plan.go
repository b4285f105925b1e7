// Package plan says what applying files to a cluster will do to the resources of its XRs.
package plan

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
)

// An Action is what happens to a composed resource.
type Action string

// The actions.
const (
	Delete Action = "delete"
	// Orphan leaves an object behind, with nothing to manage it.
	Orphan  Action = "orphan"
	Unknown Action = "unknown"
	Create  Action = "create"
	Update  Action = "update"
	// Keep is a resource that nothing wants, but that is protected.
	Keep Action = "keep"
	// Wait is a resource that is held back, or that stays as it is for now.
	Wait Action = "wait"
)

// Actions are in the order in which they are shown.
var Actions = []Action{Delete, Orphan, Unknown, Create, Update, Keep, Wait}

// A Plan holds no secret data.
type Plan struct {
	// XRs are all that the files affect, changed or not, each before those that it composes.
	XRs []*XR `json:"xrs"`
	// Summary counts each action.
	Summary map[Action]int `json:"summary"`
	// Notes are sentences on what the plan has had to assume.
	Notes []string `json:"notes,omitempty"`
}

// An XR is the plan for one. If it has no Name, it stands for those of its kind that cannot be listed.
type XR struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	// Claim is NAMESPACE/NAME, and Parent the XR that composes this one, as KIND/[NAMESPACE/]NAME.
	Claim  string `json:"claim,omitempty"`
	Parent string `json:"parent,omitempty"`
	// State is "new", "deleted", "paused", "being deleted", "on revision NAME" if the XR is held to one, or empty.
	State string `json:"state,omitempty"`
	// Error is why its pipeline would fail or its writes be rejected, a line for each cause.
	Error     nullIfEmpty `json:"error"`
	Resources []Change    `json:"resources"`
}

type nullIfEmpty string

func (s nullIfEmpty) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// A Change is an action on one resource. A resource that is replaced has two.
type Change struct {
	// Name is the resource's name in the Composition. Where that is not known, it is KIND/NAME, or * for all.
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Kind and Object are those of the object, if there is one.
	Kind   string `json:"kind,omitempty"`
	Object string `json:"object,omitempty"`
	// Reason is a clause, and At the FILE:LINE that causes the change.
	Reason string  `json:"reason,omitempty"`
	At     string  `json:"at,omitempty"`
	Fields []Field `json:"fields"`

	// label stands for a Name that is particular to the XR, so that the same change to others goes with it.
	label string
	key   fleet.Key
}

// A Field is a value that changes. One that is absent is nil.
type Field struct {
	Path   string `json:"path"`
	Before any    `json:"before"`
	After  any    `json:"after"`
	// Pending says that the value needs a resource that is being created, so that After is only KnownAfterApply.
	Pending bool   `json:"knownAfterApply,omitempty"`
	At      string `json:"at,omitempty"`
}

// KnownAfterApply is the After of a field that is Pending.
const KnownAfterApply = "(known after apply)"

// Run makes the plan. It fails only if the starting state cannot be read at all, or ctx ends.
func Run(ctx context.Context, f *fleet.Fleet, progress fleet.Progress) (*Plan, error) {
	secrecy := newSecrecy(ctx, f)
	trees, err := fleet.Settle(ctx, f, progress, func(t *fleet.Tree) []*XR { return newReader(t, secrecy).read(ctx) })
	if err != nil {
		return nil, err
	}
	p := &Plan{XRs: append([]*XR{}, slices.Concat(trees...)...), Summary: map[Action]int{}, Notes: f.Notes()}
	for _, action := range Actions {
		p.Summary[action] = 0
	}
	p.findCollisions()
	for _, xr := range p.XRs {
		for _, c := range xr.Resources {
			p.Summary[c.Action]++
		}
	}
	return p, nil
}

// findCollisions gives an error to each XR that creates an object which another creates too. Which of them is first on a
// cluster is chance.
func (p *Plan) findCollisions() {
	creators := map[fleet.Key]*XR{}
	for _, xr := range p.XRs {
		xr.Resources = slices.DeleteFunc(xr.Resources, func(c Change) bool {
			first := creators[c.key]
			switch {
			case c.Action != Create || first == xr:
				return false
			case first == nil:
				creators[c.key] = xr
				return false
			}
			problem := fmt.Sprintf("%s: resource %q is %s %q, which %s %s creates too, and only one can control it", c.At, c.Name, c.Kind, c.Object, first.Kind, first.id())
			xr.Error = nullIfEmpty(strings.TrimPrefix(string(xr.Error)+"\n"+problem, "\n"))
			return true
		})
	}
}

// Errors counts the XRs that have one.
func (p *Plan) Errors() (n int) {
	for _, xr := range p.XRs {
		if xr.Error != "" {
			n++
		}
	}
	return n
}

// WriteJSON writes the plan for programs.
func (p *Plan) WriteJSON(w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e.Encode(p)
}
