// Package repository finds the documents that a command needs among the user's files, and pairs them.
package repository

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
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
	composition, err := r.Composition(o.Composition)
	if err != nil {
		if _, other := r.Composition(o.XR); other == nil {
			err = diagnostic.Errorf(diagnostic.Position{File: o.XR}, "this is the Composition, which comes second; give the XR first")
		}
		return nil, nil, err
	}
	functions, err := o.functions(r)
	if err != nil {
		return nil, nil, err
	}
	definitions, err := o.definitions(r)
	if err != nil {
		return nil, nil, err
	}
	xr, err := o.xr(r, composition, definitions)
	if err != nil {
		return nil, nil, err
	}
	observed, err := Resources(r.Read(o.ObservedResources...))
	if err != nil {
		return nil, nil, err
	}
	required, err := Resources(r.Read(slices.Concat(o.RequiredResources, o.FunctionCredentials)...))
	if err != nil {
		return nil, nil, err
	}
	c := cluster.New(definitions)
	c.Functions = functions
	c.AddComposed(xr, slices.DeleteFunc(observed, func(u *unstructured.Unstructured) bool { return !isComposed(u, xr) })...)
	c.Add(required...)
	xr.Context, err = o.context(r)
	return c, xr, err
}

// isComposed tells an XR's composed resources from the other documents that render prints.
func isComposed(u *unstructured.Unstructured, xr *cluster.XR) bool {
	if u.GroupVersionKind().GroupKind() == xr.Composition.CompositeType.GroupKind() {
		return u.GetName() != xr.Object.GetName() && xcrd.GetCompositionResourceName(u) != ""
	}
	return u.GetAPIVersion() != RenderAPIVersion
}

func (o Options) xr(r *manifest.Reader, composition *manifest.Composition, definitions *manifest.Definitions) (*cluster.XR, error) {
	docs, err := r.Read(o.XR)
	if err != nil {
		return nil, err
	}
	source, err := FindXR(o.XR, docs, composition, definitions, "--xrd")
	if err != nil {
		return nil, err
	}
	object, err := source.Resource()
	if err != nil {
		return nil, err
	}
	return &cluster.XR{Object: object, Source: source, Composition: cluster.NewComposition(composition)}, o.check(r, composition, source)
}

// check rejects options that would have no effect.
func (o Options) check(r *manifest.Reader, composition *manifest.Composition, xr *manifest.Document) error {
	for _, name := range slices.Sorted(maps.Keys(o.Function)) {
		if !slices.ContainsFunc(composition.Steps, func(s manifest.Step) bool { return s.Function == name }) {
			return composition.Errorf("spec.pipeline", "--function names %q, which no step has as its functionRef.name", name)
		}
	}
	if o.XRD == "" {
		return nil
	}
	gk := xr.GroupVersionKind().GroupKind()
	_, err := r.One(o.XRD, "the XRD of "+gk.String(), func(d *manifest.Document) bool {
		return d.IsXRD() && manifest.NewDefinitions(d).Definition(gk) != nil
	})
	return err
}

func (o Options) definitions(r *manifest.Reader) (*manifest.Definitions, error) {
	var all []*manifest.Document
	for _, path := range o.CRDs {
		docs, err := r.ReadTree(path)
		if err != nil {
			return nil, err
		}
		if !HasDefinition(docs) {
			return nil, &diagnostic.Diagnostic{Position: diagnostic.Position{File: path}, Message: "--crds found no CRD and no XRD here"}
		}
		all = append(all, docs...)
	}
	if o.XRD != "" {
		docs, err := r.Read(o.XRD)
		if err != nil {
			return nil, err
		}
		all = append(all, docs...)
	}
	return manifest.NewDefinitions(all...), nil
}

func (o Options) context(r *manifest.Reader) (map[string]any, error) {
	context := map[string]any{}
	set := func(key string, file *manifest.File, err error) error {
		if err != nil {
			return err
		}
		if len(file.Documents) > 1 {
			return file.Documents[1].Errorf("", "a context value is one document, and this is a second")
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
