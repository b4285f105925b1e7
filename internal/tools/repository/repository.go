// Package repository finds the documents that a command needs among the user's files, and pairs them.
package repository

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// RenderAPIVersion is that of the results and the context in render's output, which can be read back as observed resources.
const RenderAPIVersion = "render.crossplane.io/v1beta1"

// Options say where an XR and the cluster around it are. Each field stands for the argument or flag of its name.
type Options struct {
	XR, Composition, Functions, XRD                            string
	CRDs, ObservedResources, RequiredResources                 []string
	ContextFiles, ContextValues, Function, FunctionAnnotations map[string]string
	FunctionCredentials                                        []string
	Timeout                                                    time.Duration
}

// Load returns the XR, and a cluster that has all the other objects.
func (o Options) Load(r *manifest.Reader) (*cluster.Cluster, *cluster.XR, error) {
	sources, err := o.sources(r)
	if err != nil {
		return nil, nil, err
	}
	functions, err := o.functions(r)
	if err != nil {
		return nil, nil, err
	}
	p, err := sources.Pair(r)
	if err != nil {
		return nil, nil, err
	}
	if err := o.check(r, p); err != nil {
		return nil, nil, err
	}
	composed, others, err := newOwner(p).observed(r, o.ObservedResources)
	if err != nil {
		return nil, nil, err
	}
	required, err := o.required(r)
	if err != nil {
		return nil, nil, err
	}
	c, xr := cluster.New(p.Definitions), &cluster.XR{Object: p.XR, Source: p.Source, Composition: cluster.NewComposition(p.Composition)}
	c.Functions = functions
	c.Compositions = p.Compositions
	c.Add(others...)
	c.AddComposed(xr, composed...)
	c.Add(required...)
	xr.Context, err = o.context(r)
	return c, xr, err
}

func (o Options) sources(r *manifest.Reader) (s Sources, err error) {
	s = Sources{XR: Source{Path: o.XR}, Composition: Source{Path: o.Composition}, XRDSetting: "--xrd"}
	if s.Composition.Documents, err = r.Read(o.Composition); err != nil {
		return s, err
	}
	if s.XR.Documents, err = r.Read(o.XR); err != nil {
		return s, err
	}
	if is := (*manifest.Document).IsComposition; !slices.ContainsFunc(s.Composition.Documents, is) && slices.ContainsFunc(s.XR.Documents, is) {
		return s, diagnostic.Errorf(diagnostic.Position{File: o.XR}, "this is the Composition, which comes second; give the XR first")
	}
	if o.Functions != "" {
		if s.Others, err = r.Read(o.Functions); err != nil {
			return s, err
		}
	}
	if s.Definitions, err = ReadDefinitions(r, "--crds", o.CRDs...); err != nil || o.XRD == "" {
		return s, err
	}
	docs, err := r.Read(o.XRD)
	s.Definitions = append(s.Definitions, docs...)
	return s, err
}

// check rejects options that would have no effect.
func (o Options) check(r *manifest.Reader, p *Pairing) error {
	for _, name := range slices.Sorted(maps.Keys(o.Function)) {
		if !slices.ContainsFunc(p.Compositions, func(c *manifest.Composition) bool {
			return slices.ContainsFunc(c.Steps, func(s manifest.Step) bool { return s.Function == name })
		}) {
			return p.Composition.Errorf("spec.pipeline", "--function names %q, which no step has as its functionRef.name", name)
		}
	}
	if o.XRD == "" {
		return nil
	}
	gk := p.XR.GroupVersionKind().GroupKind()
	_, err := r.One(o.XRD, "the XRD of "+gk.String(), func(d *manifest.Document) bool {
		return d.IsXRD() && manifest.NewDefinitions(d).Definition(gk) != nil
	})
	return err
}

// required returns the required resources and the credentials.
func (o Options) required(r *manifest.Reader) ([]*unstructured.Unstructured, error) {
	var all []*unstructured.Unstructured
	for i, path := range slices.Concat(o.RequiredResources, o.FunctionCredentials) {
		docs, err := r.Read(path)
		if err != nil {
			return nil, err
		}
		resources, err := Source{path, docs}.Resources()
		switch {
		case err != nil:
			return nil, err
		case i >= len(o.RequiredResources) && !slices.ContainsFunc(resources, func(u *unstructured.Unstructured) bool { return u.GetKind() == "Secret" }):
			return nil, manifest.NotFound(path, "Secrets", docs)
		case len(resources) == 0:
			return nil, manifest.NotFound(path, "required resources", docs)
		}
		all = append(all, resources...)
	}
	return all, nil
}

func (o Options) context(r *manifest.Reader) (map[string]any, error) {
	context := map[string]any{}
	set := func(key string, file *manifest.File, err error) error {
		if err != nil {
			return err
		}
		if len(file.Documents) > 1 {
			return file.Documents[1].Errorf("", "a context value must have only one document")
		}
		context[key] = nil
		if len(file.Documents) == 1 {
			context[key] = file.Documents[0].Value
		}
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(o.ContextFiles)) {
		file, err := r.ReadFile(o.ContextFiles[key])
		if err := set(key, file, err); err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(o.ContextValues)) {
		file, err := manifest.Parse(fmt.Sprintf("<--context-values %s>", key), strings.NewReader(o.ContextValues[key]))
		if err := set(key, file, err); err != nil {
			return nil, err
		}
	}
	return context, nil
}

// functions returns where functions run. Those with the Development runtime have a target.
func (o Options) functions(r *manifest.Reader) (cluster.Functions, error) {
	f := cluster.Functions{Addresses: o.Function, Targets: map[string]string{}, Packages: map[string]string{}, Timeout: o.Timeout}
	if o.Functions == "" {
		return f, nil
	}
	docs, err := r.Read(o.Functions)
	if err != nil {
		return f, err
	}
	if !slices.ContainsFunc(docs, isFunction) {
		err := manifest.NotFound(o.Functions, "Functions", docs)
		if slices.ContainsFunc(docs, (*manifest.Document).IsXRD) {
			err.Message += "; pass an XRD with --xrd"
		}
		return f, err
	}
	for _, d := range slices.DeleteFunc(docs, func(d *manifest.Document) bool { return !isFunction(d) }) {
		fn, err := d.Resource()
		if err != nil {
			return f, err
		}
		f.Packages[fn.GetName()], _, _ = unstructured.NestedString(fn.Object, "spec", "package")
		annotations := map[string]string{annotationTarget: "localhost:9443"}
		maps.Copy(annotations, fn.GetAnnotations())
		maps.Copy(annotations, o.FunctionAnnotations)
		if annotations[annotationRuntime] == "Development" {
			f.Targets[fn.GetName()] = annotations[annotationTarget]
		}
	}
	return f, nil
}

const (
	annotationRuntime = "render.crossplane.io/runtime"
	annotationTarget  = "render.crossplane.io/runtime-development-target"
)

func isFunction(d *manifest.Document) bool {
	return d.Kind() == "Function" && d.GroupVersionKind().Group == "pkg.crossplane.io"
}
