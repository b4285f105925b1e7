package manifest

import (
	"fmt"
	"maps"
	"strings"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Composition is a document of that kind, or a CompositionRevision.
type Composition struct {
	*Document

	// CompositeType is the type of the XRs that it composes.
	CompositeType schema.GroupVersionKind
	// Native is true if it has spec.resources and no pipeline.
	Native bool
	// Steps are its pipeline.
	Steps []Step
}

// A Step is one step of a pipeline.
type Step struct {
	Name string
	// Function is the name of the Function that it calls.
	Function string
	// Place is where it stands in the Composition: spec.pipeline[0].
	Place program.Place
	// Input is nil if the step has none.
	Input        map[string]any
	Credentials  []xpv1.FunctionCredentials
	Requirements xpv1.FunctionRequirements

	// native says that it stands for a native Composition, whose spec is its input.
	native bool
}

// InputPlace returns where the step's input stands in the Composition.
func (s Step) InputPlace() program.Place {
	if s.native {
		return "spec"
	}
	return s.Place.Field("input")
}

// Compile compiles the step's input from the bytes that Crossplane would send. If the function would reject it, the
// error is program.Problems, and the program is nil or as much as could be compiled: it may be read, but not run.
func (s Step) Compile() (*program.Program, error) {
	// This gives what protobuf would make of EncodeInput, with no reflection.
	input, err := value.FromInterface(s.Input)
	if err != nil {
		return nil, program.Problems{{Message: err.Error()}}
	}
	return program.Compile(string(input.AppendPayload(make([]byte, 0, input.Size()))))
}

// EncodeInput returns the step's input as Crossplane would send it, or nil if it has none.
func (s Step) EncodeInput() (*structpb.Struct, error) {
	message, err := structpb.NewStruct(s.Input)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the input: %w", err)
	}
	if s.Input == nil {
		message = nil
	}
	return message, nil
}

// Ours reports whether the step is one for this function, going by its input's
// type or its Function's name. Installers put prefixes before that name.
func (s Step) Ours() bool {
	if s.Input["kind"] == "Resources" && s.HasOurGroup() {
		return true
	}
	return strings.HasSuffix(s.Function, "patch-and-transform") || strings.HasSuffix(s.Function, "function-patchwork")
}

// HasOurGroup reports whether the step's input is of an API group that this function takes.
func (s Step) HasOurGroup() bool {
	group, _, _ := strings.Cut(fmt.Sprint(s.Input["apiVersion"]), "/")
	return group == "pt.fn.crossplane.io" || group == "conditional-pt.fn.crossplane.io"
}

// IsComposition reports whether the document is a Composition or a revision of one.
func (d *Document) IsComposition() bool {
	gvk := d.GroupVersionKind()
	return gvk.Group == xpv1.Group && (gvk.Kind == xpv1.CompositionKind || gvk.Kind == xpv1.CompositionRevisionKind)
}

// Composition returns the only Composition in a file or folder.
func (r *Reader) Composition(path string) (*Composition, error) {
	d, err := r.One(path, "a Composition", (*Document).IsComposition)
	if err != nil {
		return nil, err
	}
	return d.Composition()
}

// Composition returns a document for which IsComposition holds as a
// Composition. It does not look into steps' inputs. Its error is a *diagnostic.Diagnostic.
func (d *Document) Composition() (*Composition, error) {
	spec, ok := d.Object()["spec"].(map[string]any)
	if !ok {
		return nil, d.Errorf("spec", "the Composition has no spec")
	}
	var ref xpv1.TypeReference
	if err := d.Decode("spec.compositeTypeRef", spec["compositeTypeRef"], &ref); err != nil {
		return nil, err
	}
	steps, ok := spec["pipeline"].([]any)
	if !ok && spec["pipeline"] != nil {
		return nil, d.Errorf("spec.pipeline", "spec.pipeline must be a list of steps")
	}

	// The default mode was Resources before Crossplane v2, and is Pipeline since.
	mode := d.Text("spec", "mode")
	c := &Composition{
		Document:      d,
		CompositeType: schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind),
		Native:        mode == "Resources" || mode == "" && len(steps) == 0 && spec["resources"] != nil,
	}
	if c.Native {
		return c, nil
	}
	for i, v := range steps {
		s, err := d.step(program.Place("spec.pipeline").Item(i), v)
		if err != nil {
			return nil, err
		}
		c.Steps = append(c.Steps, s)
	}
	return c, nil
}

func (d *Document) step(place program.Place, v any) (Step, error) {
	fields, ok := v.(map[string]any)
	if !ok {
		return Step{}, d.Errorf(place, "%s must be a map", place)
	}
	input, ok := fields["input"].(map[string]any)
	if !ok && fields["input"] != nil {
		return Step{}, d.Errorf(place.Field("input"), "%s.input must be a map", place)
	}
	// The input is most of the file, and needs no decoding.
	fields = maps.Clone(fields)
	delete(fields, "input")

	var typed xpv1.PipelineStep
	if err := d.Decode(place, fields, &typed); err != nil {
		return Step{}, err
	}
	s := Step{Name: typed.Step, Function: typed.FunctionRef.Name, Place: place, Input: input, Credentials: typed.Credentials}
	if s.Ours() && fields["resources"] != nil && input["resources"] == nil {
		return Step{}, d.Errorf(place.Field("resources"), "resources is next to the step's input, not inside it; indent it under input")
	}
	if typed.Requirements != nil {
		s.Requirements = *typed.Requirements
	}
	return s, nil
}

// Labels returns the Composition's labels.
func (c *Composition) Labels() map[string]string {
	return (&unstructured.Unstructured{Object: c.Object()}).GetLabels()
}
