package testrunner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
)

// maxItems is how many of a loop's resources, or of a requirement's, have their values taken away.
const maxItems = 10

// An absence is a value that the Composition reads, and the way to take it away.
type absence struct {
	name  string
	reads []read
	// take does nothing if the value is gone already.
	take func(*cluster.Cluster, *cluster.XR) error
}

// A read is one source of one flow.
type read struct {
	*flow.Flow
	source flow.Source
}

// copies reports whether a read only passes its value on to a composed resource, so that nothing looks at its parts.
func (r read) copies() bool {
	var e *program.Expression
	switch {
	case r.Role == program.RolePatch && r.Patch.To != program.Resource:
	case r.source.Field.Read == nil:
		return true
	case r.Role == program.RoleTemplate:
		e = r.Template.Whole()
	case r.Role == program.RolePatch && len(r.Patch.Transforms) == 0:
		e = r.Patch.Expression
	}
	return e != nil && !strings.ContainsAny(e.Text(), "([ ")
}

// An absenceFinder lists the absences of a settled XR.
type absenceFinder struct {
	*cluster.Result
	// resources are those that exist, and names has theirs in order.
	resources, desired cluster.Resources
	names              []string
	// inputs is the text of all steps' inputs.
	inputs string

	read   read
	found  []*absence
	byName map[string]*absence
}

// absences returns the values that a reconcile could read of resources, required resources and the environment.
func absences(r *cluster.Result, resources cluster.Resources) []*absence {
	f := &absenceFinder{Result: r, resources: resources, desired: r.ComposedByName(), names: slices.Sorted(maps.Keys(resources)), byName: map[string]*absence{}}
	for _, s := range r.Steps {
		f.inputs += fmt.Sprint(s.Input)
	}
	for _, reader := range r.Flows().Flows {
		for _, source := range reader.From {
			f.read = read{reader, source}
			switch in, path := flow.LocationOf(source.Address); in {
			case program.Resources:
				f.eachResource(path, f.inResource)
			case program.Secrets:
				f.eachResource(path, f.inDetails)
			case program.Required:
				f.inRequired(source.Field.Path)
			case program.Environment:
				f.inEnvironment(fieldNames(path))
			default:
			}
		}
	}
	return f.found
}

func (f *absenceFinder) add(name string, take func(*cluster.Cluster, *cluster.XR) error) {
	if f.byName[name] == nil {
		f.byName[name] = &absence{name: name, take: take}
		f.found = append(f.found, f.byName[name])
	}
	f.byName[name].reads = append(f.byName[name].reads, f.read)
}

// eachResource visits the resources that a path starts with the name of, or all if it is empty.
func (f *absenceFinder) eachResource(path value.Path, visit func(name string, fields []string)) {
	visited := map[string]int{}
	for _, name := range f.names {
		group := f.Flows().Group(name)
		if visited[group]++; visited[group] <= maxItems && (len(path) == 0 || path[0].Field == group) {
			visit(name, fieldNames(path[min(len(path), 1):]))
		}
	}
}

func (f *absenceFinder) inResource(name string, fields []string) {
	what := fmt.Sprintf("resource %q", name)
	desired := cmp.Or(f.desired[name], &unstructured.Unstructured{}).Object
	for _, field := range f.fieldsRead(f.resources[name].Object, fields) {
		if !hasField(desired, field) { // What Crossplane applies lasts as long as the resource.
			f.addField(what, f.resources[name], field)
		}
	}
	f.add(what, func(c *cluster.Cluster, xr *cluster.XR) error {
		if u := c.Resources(xr)[name]; u != nil {
			c.Delete(u)
		}
		return nil
	})
}

func (f *absenceFinder) inDetails(name string, fields []string) {
	details := map[string]string{}
	for key, text := range f.Steps[f.read.Step].Request.GetObserved().GetResources()[name].GetConnectionDetails() {
		details[key] = string(text)
	}
	for _, key := range slices.Sorted(maps.Keys(details)) {
		if len(fields) > 0 && fields[0] != key {
			continue
		}
		rest := maps.Clone(details)
		delete(rest, key)
		f.add(fmt.Sprintf("connection detail %q of resource %q", key, name), func(c *cluster.Cluster, xr *cluster.XR) (err error) {
			if u := c.Resources(xr)[name]; u != nil {
				_, err = c.Update(u, rest)
			}
			return err
		})
	}
}

// inRequired takes a path that starts with a requirement's name and an index, as far as it goes.
func (f *absenceFinder) inRequired(path value.Path) {
	step := f.Steps[f.read.Step]
	required := step.Request.GetRequiredResources()
	for _, key := range slices.Sorted(maps.Keys(required)) {
		name := key
		// The input asks for its own requirements under names that end in a hash.
		if own, hashed := transform.CutHash(key); hashed && slices.ContainsFunc(step.Program().Requirements, func(q program.Requirement) bool { return q.Name == own }) {
			name = own
		}
		if len(path) > 0 && path[0].Field != name || len(required[key].GetItems()) == 0 {
			continue
		}
		var matches []*unstructured.Unstructured
		for i, item := range required[key].GetItems() {
			u := &unstructured.Unstructured{Object: item.GetResource().AsMap()}
			if matches = append(matches, u); i >= maxItems {
				continue
			}
			for _, field := range f.fieldsRead(u.Object, fieldNames(path[min(len(path), 2):])) {
				f.addField(fmt.Sprintf("required %s %q", u.GetKind(), u.GetName()), u, field)
			}
		}
		f.add(fmt.Sprintf("all that requirement %q matches", name), func(c *cluster.Cluster, _ *cluster.XR) error {
			for _, u := range matches {
				if live := c.Get(u); live != nil {
					c.Delete(live)
				}
			}
			return nil
		})
	}
}

// inEnvironment takes a value from where it enters the pipeline: the first step's context, and EnvironmentConfigs.
func (f *absenceFinder) inEnvironment(fields []string) {
	type place struct {
		config *unstructured.Unstructured
		field  []string
	}
	places := map[string][]place{}
	given, _ := f.Input.Context[program.EnvironmentKey].(map[string]any)
	for _, field := range f.fieldsRead(given, fields) {
		name := value.Fields(field...).String()
		places[name] = append(places[name], place{nil, slices.Concat([]string{program.EnvironmentKey}, field)})
	}
	for u := range f.Cluster.Objects() {
		data, _ := u.Object["data"].(map[string]any)
		// A config may be loaded under a field of the environment, which is then no part of its data.
		for under := 0; u.GetKind() == "EnvironmentConfig" && under <= len(fields); under++ {
			if under > 0 && !strings.Contains(f.inputs, "toFieldPath:"+strings.Join(fields[:under], ".")) {
				continue
			}
			for _, field := range f.fieldsRead(data, fields[under:]) {
				name := value.Fields(slices.Concat(fields[:under], field)...).String()
				places[name] = append(places[name], place{u, slices.Concat([]string{"data"}, field)})
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(places)) {
		f.add(name+" of the environment", func(c *cluster.Cluster, xr *cluster.XR) error {
			for _, p := range places[name] {
				if p.config == nil {
					xr.Context = withoutField(xr.Context, p.field)
				} else {
					c.Add(&unstructured.Unstructured{Object: withoutField(p.config.Object, p.field)})
				}
			}
			return nil
		})
	}
}

// addField adds the absence of an object's field, unless that is one which every object has. Conditions go one by one too.
func (f *absenceFinder) addField(what string, u *unstructured.Unstructured, field []string) {
	if field[0] == "apiVersion" || field[0] == "kind" || field[0] == "metadata" && (len(field) == 1 || field[1] != "labels" && field[1] != "annotations") {
		return
	}
	add := func(name string, edit func(live map[string]any) map[string]any) {
		f.add(name+" of "+what, func(c *cluster.Cluster, _ *cluster.XR) (err error) {
			if live := c.Get(u); live != nil {
				_, err = c.Update(&unstructured.Unstructured{Object: edit(live.Object)}, nil)
			}
			return err
		})
	}
	add(value.Fields(field...).String(), func(live map[string]any) map[string]any { return withoutField(live, field) })
	if !slices.Equal(field, []string{"status", "conditions"}) || f.read.copies() {
		return
	}
	conditions, _, _ := unstructured.NestedSlice(u.Object, field...)
	for i, condition := range conditions {
		fields, _ := condition.(map[string]any)
		add(fmt.Sprintf("the condition %v", fields["type"]), func(live map[string]any) map[string]any {
			return merge(live, Object{"status": map[string]any{"conditions": slices.Delete(slices.Clone(conditions), i, i+1)}})
		})
	}
}

// fieldsRead returns a field, if an object has it, and those inside it that an expression may go on to read: all its own
// for a condition, and else those that the inputs name, with each field on the way. No field stands for the whole object.
func (f *absenceFinder) fieldsRead(object map[string]any, field []string) (fields [][]string) {
	v, found, _ := unstructured.NestedFieldNoCopy(object, field...)
	if found && len(field) > 0 {
		if fields = append(fields, field); f.read.copies() {
			return fields
		}
	}
	var descend func(v any, at []string, all bool)
	descend = func(v any, at []string, all bool) {
		inner, _ := v.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(inner)) {
			if all || slices.ContainsFunc([]string{".", ".?", "'", `"`}, func(before string) bool { return strings.Contains(f.inputs, before+key) }) {
				below := slices.Concat(at, []string{key})
				fields = append(fields, below)
				descend(inner[key], below, false)
			}
		}
	}
	descend(v, field, len(field) > 0 && f.read.Role == program.RoleCondition)
	return fields
}

// fieldNames returns a path up to its first list.
func fieldNames(path value.Path) (names []string) {
	for _, s := range path {
		if s.Type != value.SegmentField {
			break
		}
		names = append(names, s.Field)
	}
	return names
}

func hasField(object map[string]any, field []string) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(object, field...)
	return found
}

// withoutField returns a copy of an object that lacks a field.
func withoutField(object map[string]any, field []string) map[string]any {
	object = maps.Clone(object)
	if len(field) == 1 {
		delete(object, field[0])
	} else if inner, ok := object[field[0]].(map[string]any); ok {
		object[field[0]] = withoutField(inner, field[1:])
	}
	return object
}
