package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// Flags are the arguments and flags that say what to render. A command embeds
// them with kong's `embed:""`. Their names are those of crossplane render.
type Flags struct {
	XR          string `arg:"" name:"xr" predictor:"file" help:"A file with the composite resource, or with a claim if --xrd is given. - is standard input."`
	Composition string `arg:"" predictor:"file" help:"A file with the Composition."`
	Functions   string `arg:"" optional:"" predictor:"file" help:"A file or folder of Functions. Those with the Development runtime are called at their target."`

	XRD                 string            `name:"xrd" placeholder:"PATH" predictor:"file" help:"The XR's definition. Applies its defaults, and checks the XR and its new status as the API server would."`
	CRDs                []string          `name:"crds" sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of CRDs and XRDs to check composed resources against. Repeatable."`
	ObservedResources   []string          `short:"o" sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of composed resources that exist. Repeatable."`
	RequiredResources   []string          `short:"e" aliases:"extra-resources" placeholder:"PATH" predictor:"file" help:"A file or folder of resources that steps may ask for, and of connection Secrets. Repeatable."`
	ContextFiles        map[string]string `mapsep:"none" placeholder:"KEY=FILE" help:"A context key, with its value from a YAML or JSON file. Repeatable."`
	ContextValues       map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"A context key, with its value as YAML or JSON. Wins over --context-files. Repeatable."`
	Function            map[string]string `mapsep:"none" placeholder:"NAME=ADDRESS" help:"Call the Function of that name over gRPC, without TLS. Repeatable."`
	FunctionAnnotations map[string]string `short:"a" mapsep:"none" placeholder:"KEY=VALUE" help:"An annotation to set on every Function of the functions file. Repeatable."`
	FunctionCredentials []string          `sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of the Secrets that steps name as credentials. Repeatable."`
	Timeout             time.Duration     `default:"1m" help:"How long the pipeline may run."`
}

// Load reads the files that the flags name.
func (f *Flags) Load(r *manifest.Reader) (*Inputs, error) {
	in := &Inputs{Functions: f.Function, Timeout: f.Timeout}
	var err error
	if in.Composition, err = r.Composition(f.Composition); err != nil {
		if _, other := r.Composition(f.XR); other == nil {
			return nil, &diagnostic.Diagnostic{Position: diagnostic.Position{File: f.XR}, Message: "this is the Composition, which comes second; give the XR first"}
		}
		return nil, err
	}
	if in.Targets, err = f.targets(r); err != nil {
		return nil, err
	}
	if in.Definitions, err = f.definitions(r); err != nil {
		return nil, err
	}
	xr, err := f.xr(r, in)
	if err != nil {
		return nil, err
	}
	if in.XR, err = xr.Resource(); err != nil {
		return nil, err
	}
	in.XRSource = xr
	if err := f.check(r, in, xr); err != nil {
		return nil, err
	}
	if in.Observed, err = readResources(r, f.ObservedResources...); err != nil {
		return nil, err
	}
	in.Observed = slices.DeleteFunc(in.Observed, in.isBesideResources)
	if in.Required, err = readResources(r, slices.Concat(f.RequiredResources, f.FunctionCredentials)...); err != nil {
		return nil, err
	}
	if in.Context, err = f.context(r); err != nil {
		return nil, err
	}
	return in, nil
}

// isBesideResources reports whether an object is one of those that render prints with the composed resources.
func (in *Inputs) isBesideResources(u *unstructured.Unstructured) bool {
	if u.GroupVersionKind().GroupKind() == in.Composition.CompositeType.GroupKind() {
		return u.GetName() == in.XR.GetName() || xcrd.GetCompositionResourceName(u) == ""
	}
	return u.GetAPIVersion() == outputVersion
}

// check refuses flags that would otherwise do nothing, in silence.
func (f *Flags) check(r *manifest.Reader, in *Inputs, xr *manifest.Document) error {
	for _, name := range slices.Sorted(maps.Keys(f.Function)) {
		if !slices.ContainsFunc(in.Composition.Steps, func(s manifest.Step) bool { return s.Function == name }) {
			return in.Composition.Errorf("spec.pipeline", "--function names %q, which no step has as its functionRef.name", name)
		}
	}
	if f.XRD == "" {
		return nil
	}
	gk := xr.GroupVersionKind().GroupKind()
	_, err := r.One(f.XRD, "the XRD of "+gk.String(), func(d *manifest.Document) bool {
		return d.IsXRD() && manifest.NewDefinitions(d).Definition(gk) != nil
	})
	return err
}

func (f *Flags) definitions(r *manifest.Reader) (*manifest.Definitions, error) {
	var all []*manifest.Document
	for _, path := range f.CRDs {
		docs, err := r.ReadTree(path)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(docs, func(d *manifest.Document) bool { return d.Definition() != nil }) {
			return nil, &diagnostic.Diagnostic{Position: diagnostic.Position{File: path}, Message: "--crds found no CRD and no XRD here"}
		}
		all = append(all, docs...)
	}
	if f.XRD != "" {
		docs, err := r.Read(f.XRD)
		if err != nil {
			return nil, err
		}
		all = append(all, docs...)
	}
	return manifest.NewDefinitions(all...), nil
}

func (f *Flags) xr(r *manifest.Reader, in *Inputs) (*manifest.Document, error) {
	docs, err := r.Read(f.XR)
	if err != nil {
		return nil, err
	}
	return XRAmong(f.XR, docs, in.Composition, in.Definitions, "--xrd")
}

// readResources returns the Kubernetes resources in files and folders.
func readResources(r *manifest.Reader, paths ...string) ([]*unstructured.Unstructured, error) {
	docs, err := r.Read(paths...)
	if err != nil {
		return nil, err
	}
	resources := make([]*unstructured.Unstructured, len(docs))
	for i, d := range docs {
		if resources[i], err = d.Resource(); err != nil {
			return nil, err
		}
	}
	return resources, nil
}

func (f *Flags) context(r *manifest.Reader) (map[string]any, error) {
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
	for _, key := range slices.Sorted(maps.Keys(f.ContextFiles)) {
		file, err := r.ReadFile(f.ContextFiles[key])
		if err := set(key, file, err); err != nil {
			return nil, err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(f.ContextValues)) {
		file, err := manifest.Parse(fmt.Sprintf("<--context-values %s>", key), strings.NewReader(f.ContextValues[key]))
		if err := set(key, file, err); err != nil {
			return nil, err
		}
	}
	return context, nil
}

// targets returns the addresses of the Functions that have the Development runtime.
func (f *Flags) targets(r *manifest.Reader) (map[string]string, error) {
	targets := map[string]string{}
	if f.Functions == "" {
		return targets, nil
	}
	docs, err := r.Read(f.Functions)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(docs, isFunction) {
		err := manifest.NotFound(f.Functions, "Functions", docs)
		if slices.ContainsFunc(docs, (*manifest.Document).IsXRD) {
			err.Message += "; pass an XRD with --xrd"
		}
		return nil, err
	}
	for _, d := range slices.DeleteFunc(docs, func(d *manifest.Document) bool { return !isFunction(d) }) {
		fn, err := d.Resource()
		if err != nil {
			return nil, err
		}
		annotations := map[string]string{annotationTarget: "localhost:9443"}
		maps.Copy(annotations, fn.GetAnnotations())
		maps.Copy(annotations, f.FunctionAnnotations)
		if annotations[annotationRuntime] == "Development" {
			targets[fn.GetName()] = annotations[annotationTarget]
		}
	}
	return targets, nil
}

const (
	annotationRuntime = "render.crossplane.io/runtime"
	annotationTarget  = "render.crossplane.io/runtime-development-target"
)

func isFunction(d *manifest.Document) bool {
	return d.Kind() == "Function" && d.GroupVersionKind().Group == "pkg.crossplane.io"
}
