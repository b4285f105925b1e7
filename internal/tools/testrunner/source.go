package testrunner

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// sources reads what one test names or holds inline.
type sources struct {
	files *manifest.Reader
	doc   *manifest.Document
}

// path resolves a path of the test's. That of standard input has no folder, so its paths start at the working one.
func (s sources) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(filepath.Dir(s.doc.File.Name), filepath.FromSlash(name))
}

// read returns the documents of the source at a place, and the path to blame if they are the wrong ones.
func (s sources) read(source Source, at value.Path) (string, []*manifest.Document, error) {
	name, isPath := source.(string)
	if !isPath {
		_, node, _ := s.doc.Find(program.Place(at.String()))
		return s.doc.File.Name, []*manifest.Document{{File: s.doc.File, Root: s.doc.Root, Node: node, Value: source}}, nil
	}
	path := s.path(name)
	if _, err := os.Stat(path); err != nil {
		return "", nil, errorAt(s.doc, at, "cannot read %s: %v", path, errors.Unwrap(err))
	}
	docs, err := s.files.ReadTree(path)
	return path, docs, err
}

func (s sources) composition(source Source, at value.Path) (*manifest.Composition, error) {
	path, docs, err := s.read(source, at)
	if err != nil {
		return nil, err
	}
	d, err := manifest.OneOf(path, docs, "a Composition", (*manifest.Document).IsComposition)
	if err != nil {
		return nil, err
	}
	return d.Composition()
}

func (s sources) definitions(list []Source, at value.Path) (*manifest.Definitions, error) {
	var all []*manifest.Document
	for i, source := range list {
		_, docs, err := s.read(source, item(at, i))
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(docs, func(d *manifest.Document) bool { return d.Definition() != nil }) {
			return nil, errorAt(s.doc, item(at, i), "there is no XRD and no CRD here")
		}
		all = append(all, docs...)
	}
	return manifest.NewDefinitions(all...), nil
}

func (s sources) resources(list []Source, at value.Path) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for i, source := range list {
		_, docs, err := s.read(source, item(at, i))
		if err != nil {
			return nil, err
		}
		for _, d := range docs {
			u, err := d.Resource()
			if err != nil {
				return nil, err
			}
			all = append(all, u)
		}
	}
	return all, nil
}

// cluster returns the cluster that a test starts with.
func (s sources) cluster(t *Test) (*world, error) {
	c := newCluster()
	var err error
	if c.composition, err = s.composition(t.Composition, value.Fields("composition")); err != nil {
		return nil, err
	}
	if c.definitions, err = s.definitions(t.Definitions, value.Fields("definitions")); err != nil {
		return nil, err
	}
	if c.required, err = s.resources(t.RequiredResources, value.Fields("requiredResources")); err != nil {
		return nil, err
	}
	path, docs, err := s.read(t.XR, value.Fields("xr"))
	if err != nil {
		return nil, err
	}
	xr, err := cluster.XRAmong(path, docs, c.composition, c.definitions, "its XRD in definitions")
	if err != nil {
		return nil, err
	}
	if c.xr, err = xr.Resource(); err != nil {
		return nil, err
	}
	c.context = t.Context
	c.editContext(nil, t.Environment)
	return c, nil
}
