package cluster

import (
	"fmt"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/apiserver"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// A Finding is a write that would not be stored.
type Finding struct {
	apiserver.Problem

	// Code is CodeRefused, CodeDropped or CodeInvalidXR.
	Code diagnostic.Code
	// Resource is the composed resource's name. It is empty for the XR.
	Resource string

	// origins are what wrote the field, latest first. There is at least one.
	origins []origin
}

func (r *reconcile) reportDropped(t target, path value.Path, reason string, origins ...origin) {
	r.Findings = append(r.Findings, Finding{apiserver.Problem{Path: path, Message: reason, QuotesNoValue: true}, CodeDropped, t.resource, origins})
}

// String says what happens, and why.
func (f Finding) String() string {
	object, problem := "the XR", f.Message
	if f.Resource != "" {
		object = fmt.Sprintf("resource %q", f.Resource)
	}
	if len(f.Path) > 0 {
		problem = f.Path.String() + ": " + problem
	}
	switch {
	case f.Code == CodeInvalidXR:
		return "the XR does not match its XRD: " + problem
	case f.Code == CodeDropped:
		return fmt.Sprintf("%s of %s is dropped: %s", f.Path, object, f.Message)
	case f.Code == CodeManifestRefused:
		return fmt.Sprintf("Crossplane would apply %s, but provider-kubernetes could not apply its manifest: %s", object, problem)
	case f.Resource == "":
		object += "'s status"
	}
	return fmt.Sprintf("the API server would reject %s: %s", object, problem)
}

// Diagnostic reports the finding at what last wrote the field. Only a rejection is an error.
func (f Finding) Diagnostic() *diagnostic.Diagnostic {
	const maxOrigins = 5

	d := &diagnostic.Diagnostic{Position: f.origins[0].position, Severity: diagnostic.Warning, Code: f.Code, Message: f.String(), Label: f.origins[0].label}
	if f.IsRejection() {
		d.Severity = diagnostic.Error
	}
	for _, o := range f.origins[1:min(len(f.origins), maxOrigins)] {
		d.Notes = append(d.Notes, fmt.Sprintf("also written at %s", o.position))
	}
	if more := len(f.origins) - maxOrigins; more > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("and at %d more", more))
	}
	return d
}

// FindingDiagnostics returns each finding's diagnostic, and a note on what follows for the XR's status.
func (r *Result) FindingDiagnostics() (list diagnostic.List) {
	for _, f := range r.Findings {
		list = append(list, f.Diagnostic())
	}
	if name := r.mistyped(); name != "" {
		list = append(list, &diagnostic.Diagnostic{Severity: diagnostic.Note, Message: fmt.Sprintf("on a cluster the reconcile would end at resource %q: Synced would turn False, and no other part of the XR's new status would be stored", name)})
	} else if r.Refused()[""] {
		list = append(list, &diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "on a cluster none of the XR's status would be stored, and its conditions would keep their old values"})
	}
	return list
}

// Refused returns the names of the resources whose writes are rejected. The empty name stands for the XR's status.
func (r *Result) Refused() map[string]bool {
	refused := map[string]bool{}
	for _, f := range r.Findings {
		if f.Code == CodeRefused {
			refused[f.Resource] = true
		}
	}
	return refused
}
