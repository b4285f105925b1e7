package casetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Check returns each claim of the case that a response does not bear out.
func (c Case) Check(rsp *fnv1.RunFunctionResponse) error {
	if c.Gives != nil {
		c.Want = Overlay(c.Want, Object{"resources.r.spec.out": c.Gives})
	}
	if len(c.Want)+len(c.Missing)+len(c.Fatal)+len(c.Problems) == 0 {
		return errors.New("the case claims nothing")
	}
	errs := c.checkResults(rsp)
	view := fieldpath.Pave(View(rsp))
	for path, want := range c.Want {
		if got, err := view.GetValue(path); err != nil {
			errs = append(errs, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			errs = append(errs, fmt.Errorf("%s: -want, +got:\n%s", path, diff))
		}
	}
	for _, path := range c.Missing {
		if got, err := view.GetValue(path); !fieldpath.IsNotFound(err) {
			errs = append(errs, fmt.Errorf("%s: want nothing, got %v (%w)", path, got, err))
		}
	}
	return errors.Join(errs...)
}

func (c Case) checkResults(rsp *fnv1.RunFunctionResponse) (errs []error) {
	if c.Problems != nil {
		c.Fatal = []string{"invalid input"}
		lines := strings.Split(strings.TrimPrefix(Said(rsp, fnv1.Severity_SEVERITY_FATAL), "invalid input: "), "\n")
		if diff := cmp.Diff(c.Problems, lines[min(len(lines)-1, 1):]); diff != "" {
			errs = append(errs, fmt.Errorf("problems: -want, +got:\n%s", diff))
		}
	}
	for severity, words := range map[fnv1.Severity][]string{
		fnv1.Severity_SEVERITY_FATAL:   c.Fatal,
		fnv1.Severity_SEVERITY_WARNING: c.Warning,
		fnv1.Severity_SEVERITY_NORMAL:  c.Normal,
	} {
		said := Said(rsp, severity)
		if said != "" && len(words) == 0 {
			errs = append(errs, fmt.Errorf("want no %s, got %.2000q", severity, said))
		}
		for _, word := range words {
			if !strings.Contains(said, word) {
				errs = append(errs, fmt.Errorf("want a %s with %q, got %.2000q", severity, word, said))
			}
		}
		for _, word := range c.Unsaid {
			if strings.Contains(said, word) {
				errs = append(errs, fmt.Errorf("want no result with %q, got %.2000q", word, said))
			}
		}
	}
	return errs
}

// Said returns the messages of one severity, each on its own line.
func Said(rsp *fnv1.RunFunctionResponse, severity fnv1.Severity) string {
	var messages []string
	for _, result := range rsp.GetResults() {
		if result.GetSeverity() == severity {
			messages = append(messages, result.GetMessage())
		}
	}
	return strings.Join(messages, "\n")
}

// View returns a response as one object, with the fields resources, ready, xr, xrReady, connection, context,
// environment, conditions, requirements and ttl. A ready flag that is not set is absent.
func View(rsp *fnv1.RunFunctionResponse) Object {
	xr := rsp.GetDesired().GetComposite()
	resources, ready, connection, conditions := Object{}, Object{}, Object{}, Object{}
	view := Object{
		"resources": resources, "ready": ready, "connection": connection, "conditions": conditions,
		"xr":           xr.GetResource().AsMap(),
		"context":      rsp.GetContext().AsMap(),
		"requirements": asObject(rsp.GetRequirements()),
		"ttl":          rsp.GetMeta().GetTtl().AsDuration().String(),
	}
	setFlag := func(in Object, key string, flag fnv1.Ready) {
		if flag != fnv1.Ready_READY_UNSPECIFIED {
			in[key] = flag == fnv1.Ready_READY_TRUE
		}
	}
	setFlag(view, "xrReady", xr.GetReady())
	for name, res := range rsp.GetDesired().GetResources() {
		resources[name] = res.GetResource().AsMap()
		setFlag(ready, name, res.GetReady())
	}
	for key, text := range xr.GetConnectionDetails() {
		connection[key] = string(text)
	}
	for _, condition := range rsp.GetConditions() {
		conditions[condition.GetType()] = asObject(condition)
	}
	if env, ok := rsp.GetContext().GetFields()[environmentKey]; ok {
		view["environment"] = env.AsInterface()
	}
	return view
}

func asObject(m proto.Message) (object Object) {
	text, err := protojson.Marshal(m)
	check(err)
	check(json.Unmarshal(text, &object))
	return object
}
