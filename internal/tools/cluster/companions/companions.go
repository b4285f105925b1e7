// Package companions has emulations for four small functions of crossplane-contrib that pipelines often call:
// function-environment-configs, function-auto-ready, function-sequencer and function-cel-filter. Each follows the
// function's main branch shortly after the release that docs/pipelines.md names.
//
// An emulation gives the real function's answer, but words fatal results in its own way. TestReal compares the two.
package companions

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/durationpb"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Function is an emulation with its input. It is safe for concurrent use.
type Function struct {
	// Name is the real function's.
	Name  string
	input input
}

// An input is a function's input, which knows how to run.
type input interface {
	// prepare returns an error if the emulation does not cover the input.
	prepare() error
	// run edits a response that starts as the request's desired state and context. It may change the desired state's
	// map of resources, but only replace what is in it, which the request shares. An error is a fatal result.
	run(ctx context.Context, req *fnv1.RunFunctionRequest, rsp *fnv1.RunFunctionResponse) error
}

// The names of the real functions.
const (
	EnvironmentConfigs = "function-environment-configs"
	AutoReady          = "function-auto-ready"
	Sequencer          = "function-sequencer"
	CELFilter          = "function-cel-filter"
)

type companion struct {
	name      string
	inputType schema.GroupKind
	newInput  func() input
}

var companions = []companion{
	{EnvironmentConfigs, schema.GroupKind{Group: "environmentconfigs.fn.crossplane.io", Kind: "Input"}, func() input { return &environmentConfigs{} }},
	{AutoReady, schema.GroupKind{Group: "autoready.fn.crossplane.io", Kind: "Input"}, func() input { return &autoReady{} }},
	{Sequencer, schema.GroupKind{Group: "sequencer.fn.crossplane.io", Kind: "Input"}, func() input { return &sequencer{} }},
	{CELFilter, schema.GroupKind{Group: "cel.fn.crossplane.io", Kind: "Filters"}, func() input { return &celFilter{} }},
}

// Find returns the emulation for a step, going by its input's type, else by the end of its Function's name or package.
// It returns nil if there is none, and an error that says why if there is one that does not cover the input.
func Find(name, pkg string, in map[string]any) (*Function, error) {
	inputType := (&unstructured.Unstructured{Object: in}).GroupVersionKind().GroupKind()
	for _, c := range companions {
		if c.inputType == inputType {
			return c.with(in)
		}
	}
	pkg, _, _ = strings.Cut(pkg, "@")
	pkg, _, _ = strings.Cut(pkg[strings.LastIndex(pkg, "/")+1:], ":")
	for _, s := range []string{pkg, name} {
		for _, c := range companions {
			if strings.HasSuffix(s, c.name) {
				return c.with(in)
			}
		}
	}
	return nil, nil
}

func (c companion) with(in map[string]any) (*Function, error) {
	f := &Function{Name: c.name, input: c.newInput()}
	in = maps.Clone(in)
	maps.DeleteFunc(in, func(key string, _ any) bool { return key == "apiVersion" || key == "kind" || key == "metadata" })
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(in, f.input, true)
	if strict, ok := runtime.AsStrictDecodingError(err); ok {
		err = strict.Errors()[0]
	}
	if err == nil {
		err = f.input.prepare()
	}
	if err != nil {
		return nil, fmt.Errorf("the built-in emulation of %s does not support its input: %w", c.name, err)
	}
	return f, nil
}

// Run answers a request, which it does not change. The response shares parts of it.
func (f *Function) Run(ctx context.Context, req *fnv1.RunFunctionRequest) *fnv1.RunFunctionResponse {
	rsp := &fnv1.RunFunctionResponse{
		Meta:    &fnv1.ResponseMeta{Ttl: durationpb.New(time.Minute)},
		Desired: &fnv1.State{Composite: req.GetDesired().GetComposite(), Resources: maps.Clone(req.GetDesired().GetResources())},
		Context: req.GetContext(),
	}
	if err := f.input.run(ctx, req, rsp); err != nil {
		addResult(rsp, fnv1.Severity_SEVERITY_FATAL, err.Error())
	}
	return rsp
}

func addResult(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity, message string) {
	rsp.Results = append(rsp.Results, &fnv1.Result{Severity: severity, Message: message, Target: fnv1.Target_TARGET_COMPOSITE.Enum()})
}

// setTTL sets a response's TTL from an input's field, which may be empty.
func setTTL(rsp *fnv1.RunFunctionResponse, field, text string) error {
	ttl, err := time.ParseDuration(cmp.Or(text, "1m"))
	if err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	rsp.Meta.Ttl = durationpb.New(ttl)
	return nil
}

// withReady returns a copy of a resource, which may be nil, with a ready flag.
func withReady(r *fnv1.Resource, ready fnv1.Ready) *fnv1.Resource {
	return &fnv1.Resource{Resource: r.GetResource(), ConnectionDetails: r.GetConnectionDetails(), Ready: ready}
}

// oneOf returns an error unless a field is empty or has one of the values.
func oneOf(field, value string, known ...string) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return fmt.Errorf("%s is not %s", field, strings.Join(known, " or "))
}
