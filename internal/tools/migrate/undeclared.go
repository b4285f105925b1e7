package migrate

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v4"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Native mode wrote with requests from which the API server prunes undeclared fields. A pipeline uses server-side apply,
// which rejects them. So to leave such a write out is to store what was stored before.

const (
	undeclaredAdvice = "Native mode pruned such a field; in a pipeline the API server rejects the whole write. If the cluster's CRD has the field, migrate with that CRD."

	// maxChecks bounds the fields that are checked for one Composition, as patch sets and whole objects multiply them.
	maxChecks = 500_000
)

// A pruning finds a Composition's writes of undeclared fields, and leaves them out.
type pruning struct {
	*migration

	checks int
	// sets has the variants of each patch set that is used, and variants the same by who uses them.
	sets     map[*program.PatchSet][]*variant
	variants map[setUse]*variant
	// lost has the fields that each patch no longer writes, and lostOfXR those of them that entries could read.
	lost     map[patchUse][]value.Path
	lostOfXR value.Tree[*yaml.Node]
}

type setUse struct {
	set  *program.PatchSet
	self *objectType
}

// A variant is what is left of a patch set for some kinds.
type variant struct {
	// fixes are by the index of their patch.
	fixes map[int]*fix
	// name is empty if nothing is left.
	name string
}

// leaveOutUndeclared returns an input without its writes of undeclared fields.
func (m *migration) leaveOutUndeclared(input *yaml.Node, p *program.Program) *yaml.Node {
	pr := &pruning{migration: m, sets: map[*program.PatchSet][]*variant{}, variants: map[setUse]*variant{}, lost: map[patchUse][]value.Path{}}
	types := make([]*objectType, len(p.Entries))
	for i := range p.Entries {
		types[i] = m.typeOfEntry(&p.Entries[i])
		for _, patch := range p.Entries[i].Patches {
			if patch.Set != nil {
				pr.use(setUse{patch.Set, types[i]})
			}
		}
	}
	input = mapField(input, "patchSets", func(n *yaml.Node) *yaml.Node { return pr.patchSets(n, p.PatchSets) })
	input = mapField(input, "environment", func(n *yaml.Node) *yaml.Node {
		return m.fixPatches(n, func(i int) *fix { return pr.fix(&p.Environment[i], nil) })
	})
	pr.checkReads(p.Environment, nil, &value.Tree[*yaml.Node]{})
	input = mapField(input, "resources", func(n *yaml.Node) *yaml.Node {
		return mapItems(n, func(i int, entry *yaml.Node) *yaml.Node { return pr.entry(entry, &p.Entries[i], types[i]) })
	})
	if pr.checks > maxChecks {
		m.report(m.keyOf("resources"), CannotMigrate, fmt.Sprintf("the patches write more fields than the limit of %d that are checked against schemas, counting a patch set once for each kind", maxChecks))
	}
	return input
}

// typeOfEntry returns nil if the type is not known.
func (m *migration) typeOfEntry(e *program.Entry) *objectType {
	if written := m.written(e.Patches); slices.Contains(written, "apiVersion") || slices.Contains(written, "kind") {
		m.report(m.keyOf(e.Place), Info, "a patch changes the type of this resource, so it is not checked for undeclared fields")
		return nil
	}
	return m.typeAt(e.Place.Field("base"), schema.FromAPIVersionAndKind(e.Base.Field("apiVersion").Str(), e.Base.Field("kind").Str()))
}

// typeAt returns the type that is named at a place, or nil if it has no definition that can be used.
func (m *migration) typeAt(place program.Place, gvk schema.GroupVersionKind) *objectType {
	t, ok := m.types[gvk]
	if !ok {
		t = m.schemas.typeOf(gvk, m.file.Name)
		if m.types[gvk] = t; t == nil && gvk.Kind != "" {
			m.missing = append(m.missing, gvk.GroupKind().String())
		}
	}
	if t != nil && t.err != nil {
		m.report(m.keyOf(place.Field("apiVersion")), Unchecked, fmt.Sprintf("%.253s is not checked for undeclared fields because its definition cannot be used", gvk.Kind), t.err.Error())
		return nil
	}
	return t
}

func (pr *pruning) use(u setUse) {
	if pr.variants[u] != nil {
		return
	}
	v := &variant{fixes: map[int]*fix{}, name: u.set.Name}
	for i := 0; i < len(u.set.Patches) && pr.checks <= maxChecks; i++ {
		if f := pr.fix(&u.set.Patches[i], u.self); f != nil {
			v.fixes[i] = f
		}
	}
	known := pr.sets[u.set]
	if i := slices.IndexFunc(known, func(other *variant) bool { return maps.EqualFunc(v.fixes, other.fixes, sameFix) }); i >= 0 {
		v = known[i]
	} else {
		pr.sets[u.set] = append(known, v)
	}
	pr.variants[u] = v
}

// patchSets makes each set the variant that differs least, and adds a copy for each other one that has patches.
func (pr *pruning) patchSets(n *yaml.Node, sets []program.PatchSet) *yaml.Node {
	taken := map[string]bool{}
	for _, set := range sets {
		taken[set.Name] = true
	}
	var all []*yaml.Node
	for i, set := range manifest.Items(n) {
		variants := pr.sets[&sets[i]]
		if variants == nil {
			all = append(all, set)
			continue
		}
		slices.SortStableFunc(variants, func(a, b *variant) int { return len(a.fixes) - len(b.fixes) })
		all = append(all, pr.fixPatches(set, variants[0].fixAt))
		for _, v := range variants[1:] {
			own := slices.DeleteFunc(slices.Sorted(maps.Keys(v.fixes)), func(i int) bool { return sameFix(v.fixes[i], variants[0].fixes[i]) })
			v.name = unique(sets[i].Name+"-without-"+v.fixes[own[0]].lacked, taken)
			c, name := setCopy{set: set}, manifest.Lookup(set, "name")
			copied := c.fixPatches(c.replace(set, name, field("name", text(v.name))), v.fixAt)
			if len(items(copied, "patches")) == 0 {
				v.name = ""
				continue
			}
			pr.report(name.Key, Info, fmt.Sprintf("the kinds that do not have all of this set's fields now use a copy of it, %.253q", v.name))
			all, taken[v.name] = append(all, copied), true
			pr.copies = append(pr.copies, c)
		}
	}
	if slices.Equal(all, manifest.Items(n)) {
		return n
	}
	return replacing(n, list(all...))
}

func (v *variant) fixAt(index int) *fix { return v.fixes[index] }

func (pr *pruning) entry(n *yaml.Node, e *program.Entry, self *objectType) *yaml.Node {
	var lost value.Tree[*yaml.Node]
	n = mapField(n, "base", func(base *yaml.Node) *yaml.Node {
		lacked := slices.DeleteFunc(self.lacks(e.Base.Interface()), func(path value.Path) bool {
			return pr.keeps(self, path, pr.keyOf(program.Place(slices.Concat(e.BasePlace.Path(), path).String())))
		})
		base = pr.without(base, lacked, func(key *yaml.Node, path value.Path) {
			lost.Put(path, key)
			pr.report(key, Undeclared, self.describe(path, "it is left out"), undeclaredAdvice)
		})
		return pr.withoutNulls(base, e)
	})
	n = mapField(n, "patches", func(patches *yaml.Node) *yaml.Node {
		return mapItems(patches, func(i int, patch *yaml.Node) *yaml.Node {
			set := e.Patches[i].Set
			v := pr.variants[setUse{set, self}]
			if v == nil || v.name == set.Name {
				return patch
			}
			name := manifest.Lookup(patch, "patchSetName")
			if v.name == "" {
				pr.report(name.Key, Info, fmt.Sprintf("this is left out because no patch of the set is left for %s", self.Kind))
				return patch
			}
			return pr.replace(patch, name, field(name.Name, text(v.name)))
		})
	})
	n = pr.fixPatches(n, func(i int) *fix {
		switch p := &e.Patches[i]; {
		case p.Set == nil:
			return pr.fix(p, self)
		case pr.variants[setUse{p.Set, self}].name == "":
			return &fix{}
		}
		return nil
	})
	pr.checkReads(e.Patches, self, &lost)
	return n
}

// keeps reports whether a field that a type lacks stays all the same, because the cluster may well have it.
func (pr *pruning) keeps(t *objectType, lacked value.Path, at *yaml.Node) bool {
	if pr.isVouchedFor(at.Line) {
		return true
	}
	file := pr.schemas.declarer(t.GroupVersionKind, lacked)
	if file != "" {
		pr.report(at, MayBeRefused, fmt.Sprintf("the definitions of %s disagree on %.300s, which only some have, such as %s; so it stays", t.Kind, lacked, file),
			"If the cluster's CRD does not have such a field, remove it: native mode pruned it, and in a pipeline the API server rejects the whole write.")
	}
	return file != ""
}
