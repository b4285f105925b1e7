//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
)

// schemaDefaults are those of the scenarios' kinds, by the field's name. A plan lists what a new resource is given and not
// these. An update may lack them only where the plan has no schema with defaults, and says so.
var schemaDefaults = fields{"protocol": "TCP", "tier": "standard", "compositionUpdatePolicy": "Automatic"}

var maskedValue = regexp.MustCompile(`^<secret( \d+)?>$`)

func isMasked(v any) bool { return maskedValue.MatchString(fmt.Sprint(v)) }

// planned is what `patchwork plan --output json` gave.
type planned struct {
	XRs []struct {
		Name      string          `json:"name"`
		Claim     string          `json:"claim"`
		Error     string          `json:"error"`
		Resources []plannedChange `json:"resources"`
	} `json:"xrs"`
	Notes []string `json:"notes"`

	from, output string
	exit         int
	lacksCRDs    bool
}

type plannedChange struct {
	Name   string         `json:"name"`
	Action string         `json:"action"`
	Kind   string         `json:"kind"`
	Reason string         `json:"reason"`
	Fields []plannedField `json:"fields"`
}

type plannedField struct {
	Path    string `json:"path"`
	Before  any    `json:"before"`
	After   any    `json:"after"`
	Pending bool   `json:"knownAfterApply"`
}

// changes returns those with any of the actions, each named XR/NAME.
func (p planned) changes(actions ...string) (all []plannedChange) {
	for _, xr := range p.XRs {
		name := xr.Name
		if xr.Claim != "" {
			name = path.Base(xr.Claim)
		}
		for _, c := range xr.Resources {
			if c.Name = name + "/" + c.Name; slices.Contains(actions, c.Action) {
				all = append(all, c)
			}
		}
	}
	return all
}

func (p planned) resources(action string) (ids []string) {
	for _, c := range p.changes(action) {
		ids = append(ids, c.Name)
	}
	return ids
}

func (p planned) ends(exit int) error {
	for _, xr := range p.XRs {
		if xr.Error != "" {
			return fmt.Errorf("%s has an error", xr.Name)
		}
	}
	if p.exit != exit || len(p.XRs) == 0 {
		return fmt.Errorf("want some XRs and the exit code %d, got %d and %d", exit, len(p.XRs), p.exit)
	}
	return nil
}

// cannotTell checks the unknowns. An object that the state lacks may go by its KIND/NAME.
func (p planned) cannotTell(b blindSpot, w world) error {
	var unknown []string
	for _, c := range p.changes("unknown") {
		if !strings.Contains(c.Reason, b.Says) {
			return fmt.Errorf("the reason for %s does not say %q", c.Name, b.Says)
		}
		for _, o := range w {
			if strings.HasSuffix(c.Name, "/"+o.GetKind()+"/"+o.GetName()) {
				c.Name = w.id(o)
			}
		}
		unknown = append(unknown, c.Name)
	}
	return differentNames("-want, +unknown", b.Unknown, unknown)
}

// equals checks that the plan has all that was done, but to the unknown resources, and no more.
func (p planned) equals(done map[string]realChange, unknown []string) error {
	var errs []error
	var ids []string
	for _, c := range p.changes("create", "update", "delete", "orphan", "wait") {
		id := c.Action + " " + c.Kind + " " + c.Name
		ids = append(ids, id)
		if actual, ok := done[id]; ok && (c.Action == "create" || c.Action == "update") {
			if err := c.leadsTo(actual, p.lacksDefaults(actual.after)); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", id, err))
			}
		}
	}
	want := slices.DeleteFunc(slices.Collect(maps.Keys(done)), func(id string) bool { return slices.Contains(unknown, strings.Fields(id)[2]) })
	return errors.Join(append(errs, differentNames("-done, +planned", want, ids))...)
}

func (p planned) lacksDefaults(o *object) bool {
	saysSo := func(words string) bool { return strings.Contains(strings.Join(p.Notes, " "), words) }
	if o.GroupVersionKind().Group == planGroup {
		return p.lacksCRDs && saysSo("its defaults are not applied")
	}
	return saysSo("Kubernetes may set defaults")
}

// leadsTo checks that the planned fields turn the object as it was into the object as it is.
func (c plannedChange) leadsTo(actual realChange, lacksDefaults bool) error {
	o := &object{Object: fields{"apiVersion": actual.after.GetAPIVersion(), "kind": c.Kind}}
	if actual.before != nil {
		o = actual.before.DeepCopy()
	}
	// The path of a removal is that in the old object, and any other is that in the new.
	for _, f := range slices.Backward(c.Fields) {
		if f.After == nil {
			if err := errors.Join(f.startsAt(o), fieldpath.Pave(o.Object).DeleteField(f.Path)); err != nil {
				return err
			}
			if _, isItem := f.index(); !isItem && reflect.DeepEqual(f.Before, field(actual.after, f.Path)) {
				return fmt.Errorf("%s is not removed", f.Path)
			}
		}
	}
	for _, f := range c.Fields {
		if f.After == nil || actual.before == nil && f.Path == "metadata.name" {
			continue
		}
		if err := f.write(o, actual.after); err != nil {
			return err
		}
	}
	var defaults fields
	if lacksDefaults || actual.before == nil {
		defaults = schemaDefaults
	}
	if diff := cmp.Diff(tidy(actual.after.Object, defaults), tidy(o.Object, defaults)); diff != "" {
		return fmt.Errorf("-real, +planned:\n%s", diff)
	}
	return nil
}

func (f plannedField) startsAt(o *object) error {
	if was := field(o, f.Path); !reflect.DeepEqual(tidy(f.Before, nil), tidy(was, nil)) && (!isMasked(f.Before) || was == nil) {
		return fmt.Errorf("%s was %v, and not %v", f.Path, was, f.Before)
	}
	return nil
}

// index returns the last part of the path, if that is an index.
func (f plannedField) index() (int, bool) {
	segments, err := fieldpath.Parse(f.Path)
	if err != nil {
		return 0, false
	}
	last := segments[len(segments)-1]
	return int(last.Index), last.Type == fieldpath.SegmentIndex
}

// write sets a field or inserts an item. A value that the plan does not show is taken from the real object.
func (f plannedField) write(o, actual *object) error {
	if f.Pending || isMasked(f.After) {
		f.After = field(actual, f.Path)
	}
	if i, isItem := f.index(); isItem && f.Before == nil {
		parent := f.Path[:strings.LastIndex(f.Path, "[")]
		items, _ := field(o, parent).([]any)
		return fieldpath.Pave(o.Object).SetValue(parent, slices.Insert(items, min(i, len(items)), f.After))
	}
	if reflect.DeepEqual(f.After, field(o, f.Path)) {
		return fmt.Errorf("%s does not change", f.Path)
	}
	return errors.Join(f.startsAt(o), fieldpath.Pave(o.Object).SetValue(f.Path, f.After))
}

// tidy returns a JSON value with no empty object or list, and no field that has its default.
func tidy(v any, defaults fields) any {
	switch v := v.(type) {
	case fields:
		kept := fields{}
		for key, value := range v {
			if value = tidy(value, defaults); value != nil && !reflect.DeepEqual(value, defaults[key]) {
				kept[key] = value
			}
		}
		if len(kept) == 0 {
			return nil
		}
		return kept
	case []any:
		if len(v) == 0 {
			return nil
		}
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = tidy(item, defaults)
		}
		return items
	}
	return v
}
