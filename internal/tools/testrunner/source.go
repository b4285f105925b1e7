package testrunner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// path resolves a path of the test's. For a test on standard input, paths start at the working folder.
func (t *testRun) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(t.doc.File.Name), filepath.FromSlash(name))
}

// read returns the documents of the source at a place, and the path to blame if they are the wrong ones.
func (t *testRun) read(source Source, at value.Path) (repository.Source, error) {
	name, isPath := source.(string)
	if !isPath {
		_, node, _ := t.doc.Find(program.Place(at.String()))
		return repository.Source{Path: t.doc.File.Name, Documents: []*manifest.Document{{File: t.doc.File, Root: t.doc.Root, Node: node, Value: source}}}, nil
	}
	path := t.path(name)
	if _, err := os.Stat(path); err != nil {
		return repository.Source{}, errorAt(t.doc, at, "cannot read %s: %v", path, errors.Unwrap(err))
	}
	docs, err := t.Files.Read(path)
	return repository.Source{Path: path, Documents: docs}, err
}

// composition applies a step's Compositions to the cluster, and returns the XR's. If there is one, it is the XR's
// whatever its name.
func (t *testRun) composition(source Source, at value.Path) (*cluster.Composition, error) {
	s, err := t.read(source, at)
	if err != nil {
		return nil, err
	}
	given, err := s.Compositions()
	if err != nil {
		return nil, err
	}
	t.cluster.Compositions = slices.Concat(given, slices.DeleteFunc(slices.Clone(t.cluster.Compositions), func(old *manifest.Composition) bool {
		return slices.ContainsFunc(given, func(c *manifest.Composition) bool { return c.Name() == old.Name() })
	}))
	fitting := slices.DeleteFunc(slices.Clone(given), func(c *manifest.Composition) bool {
		return c.CompositeType.GroupKind() != t.xr.Object.GroupVersionKind().GroupKind()
	})
	if t.stored && len(fitting) == 1 { // The XR refers to the one that it runs now.
		given = fitting
	}
	picked := given[0]
	if len(given) > 1 {
		if picked, err = manifest.PickComposition(t.xr.Object, t.definitions, given); err != nil {
			return nil, errorAt(t.doc, at, "%v", err)
		}
	}
	return t.prepare(picked), nil
}

func (t *testRun) prepare(c *manifest.Composition) *cluster.Composition {
	if t.compositions[c.Node] == nil {
		t.compositions[c.Node] = cluster.NewComposition(c)
	}
	return t.compositions[c.Node]
}

// setRequired replaces all the required resources.
func (t *testRun) setRequired(list []Source, at value.Path) error {
	t.cluster.Delete(t.required...)
	t.required = nil
	for i, source := range list {
		s, err := t.read(source, item(at, i))
		if err != nil {
			return err
		}
		resources, err := s.Resources()
		if err != nil {
			return err
		}
		t.required = append(t.required, resources...)
	}
	t.cluster.Add(t.required...)
	return nil
}

// setUp makes the cluster that a test starts with.
func (t *testRun) setUp(ctx context.Context, test *Test) (err error) {
	sources := repository.Sources{XRDSetting: "its XRD in definitions"}
	if sources.Composition, err = t.read(test.Composition, value.Fields("composition")); err != nil {
		return err
	}
	for i, source := range test.Definitions {
		at := item(value.Fields("definitions"), i)
		s, err := t.read(source, at)
		if err != nil {
			return err
		}
		if !manifest.HasDefinition(s.Documents) {
			return errorAt(t.doc, at, "there is no XRD and no CRD here")
		}
		sources.Definitions = append(sources.Definitions, s.Documents...)
	}
	if sources.XR, err = t.read(test.XR, value.Fields("xr")); err != nil {
		return err
	}
	if test.State != "" || t.Start.IsSet() {
		return t.setUpFromState(ctx, test, sources)
	}
	p, err := sources.Pair(t.Files)
	if err != nil {
		return err
	}
	t.cluster, t.definitions = cluster.New(p.Definitions), p.Definitions
	t.cluster.Functions, t.cluster.Compositions = t.Functions, p.Compositions
	t.xr = &cluster.XR{Object: p.XR, Composition: t.prepare(p.Composition), Context: patchContext(test.Context, nil, test.Environment)}
	return t.setRequired(test.RequiredResources, value.Fields("requiredResources"))
}
