package testrunner

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// path resolves a path of the test't. For a test on standard input, paths start at the working folder.
func (t *testRun) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(t.doc.File.Name), filepath.FromSlash(name))
}

// read returns the documents of the source at a place, and the path to blame if they are the wrong ones.
func (t *testRun) read(source Source, at value.Path) (string, []*manifest.Document, error) {
	name, isPath := source.(string)
	if !isPath {
		_, node, _ := t.doc.Find(program.Place(at.String()))
		return t.doc.File.Name, []*manifest.Document{{File: t.doc.File, Root: t.doc.Root, Node: node, Value: source}}, nil
	}
	path := t.path(name)
	if _, err := os.Stat(path); err != nil {
		return "", nil, errorAt(t.doc, at, "cannot read %s: %v", path, errors.Unwrap(err))
	}
	docs, err := t.Files.ReadTree(path)
	return path, docs, err
}

func (t *testRun) composition(source Source, at value.Path) (*cluster.Composition, error) {
	path, docs, err := t.read(source, at)
	if err != nil {
		return nil, err
	}
	d, err := manifest.OneOf(path, docs, "a Composition", (*manifest.Document).IsComposition)
	if err != nil {
		return nil, err
	}
	if t.compositions[d.Node] == nil {
		c, err := d.Composition()
		if err != nil {
			return nil, err
		}
		t.compositions[d.Node] = cluster.NewComposition(c)
	}
	return t.compositions[d.Node], nil
}

func (t *testRun) definitions(list []Source, at value.Path) (*manifest.Definitions, error) {
	var all []*manifest.Document
	for i, source := range list {
		_, docs, err := t.read(source, item(at, i))
		if err != nil {
			return nil, err
		}
		if !repository.HasDefinition(docs) {
			return nil, errorAt(t.doc, item(at, i), "there is no XRD and no CRD here")
		}
		all = append(all, docs...)
	}
	return manifest.NewDefinitions(all...), nil
}

// setRequired replaces all the required resources.
func (t *testRun) setRequired(list []Source, at value.Path) error {
	t.cluster.Delete(t.required...)
	t.required = nil
	for i, source := range list {
		_, docs, err := t.read(source, item(at, i))
		resources, err := repository.Resources(docs, err)
		if err != nil {
			return err
		}
		t.required = append(t.required, resources...)
	}
	t.cluster.Add(t.required...)
	return nil
}

// setUp makes the cluster that a test starts with.
func (t *testRun) setUp(test *Test) error {
	composition, err := t.composition(test.Composition, value.Fields("composition"))
	if err != nil {
		return err
	}
	definitions, err := t.definitions(test.Definitions, value.Fields("definitions"))
	if err != nil {
		return err
	}
	t.cluster, t.xr = cluster.New(definitions), &cluster.XR{Composition: composition, Context: patchContext(test.Context, nil, test.Environment)}
	t.cluster.Functions = t.Functions
	if err := t.setRequired(test.RequiredResources, value.Fields("requiredResources")); err != nil {
		return err
	}
	path, docs, err := t.read(test.XR, value.Fields("xr"))
	if err != nil {
		return err
	}
	xr, err := repository.FindXR(path, docs, composition.Composition, definitions, "its XRD in definitions")
	if err == nil {
		t.xr.Object, err = xr.Resource()
	}
	return err
}
