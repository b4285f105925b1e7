package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/function-patchwork/function-patchwork/internal/engine/program"
	"github.com/function-patchwork/function-patchwork/internal/engine/spelling"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/redact"
)

// inUseLabel marks an object whose deletion a Usage rejects.
const inUseLabel = "crossplane.io/in-use"

// describeObject adds what an object says of itself to its link: its conditions, and whether it is paused or being deleted.
func describeObject(l *link, u *unstructured.Unstructured, mask func(string) string) {
	switch paused, deleted := meta.IsPaused(u), meta.WasDeleted(u); {
	case paused && deleted:
		l.state = "is being deleted, and is paused, which stops its deletion too"
	case paused:
		l.state = "is paused by the annotation " + meta.AnnotationKeyReconciliationPaused
	case deleted:
		l.state = "is being deleted, since " + u.GetDeletionTimestamp().UTC().Format(time.RFC3339)
	}
	synced, _ := conditionStatus(u, "Synced")
	l.stuck, l.own = l.state != "" || synced == "False", meta.IsPaused(u)
	if meta.WasDeleted(u) && len(u.GetFinalizers()) > 0 {
		fact := "it waits for its finalizers: " + spelling.List(u.GetFinalizers())
		if slices.Contains(u.GetFinalizers(), metav1.FinalizerDeleteDependents) {
			fact += "; with " + metav1.FinalizerDeleteDependents + " it is deleted only after everything that it owns"
		}
		l.facts = append(l.facts, mask(fact))
	}
	if u.GetLabels()[inUseLabel] == "true" {
		l.facts = append(l.facts, "a Usage keeps it from being deleted")
	}
	for _, c := range conditions(u) {
		fact := fmt.Sprintf("%v is %v", c["type"], c["status"])
		if reason, _ := c["reason"].(string); reason != "" {
			fact += " (" + reason + ")"
		}
		message, _ := c["message"].(string)
		if message != "" {
			fact += ": " + message
		}
		if c["status"] != "True" || message != "" || !slices.Contains([]any{"Ready", "Synced", "Responsive"}, c["type"]) {
			l.facts = append(l.facts, mask(fact))
		}
	}
}

// maskQuotes returns what masks a resource's messages. They may quote a secret field of its spec, whose value no Secret at
// hand need have any more.
func maskQuotes(secrets *redact.Secrets, name string, u *unstructured.Unstructured) func(string) string {
	const shortest = 4
	var quotable []string
	var walk func(at redact.Field, v any)
	walk = func(at redact.Field, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, field := range v {
				walk(at.Child(value.Segment{Field: key}), field)
			}
		case []any:
			for _, item := range v {
				walk(at.Child(value.Segment{Type: value.SegmentIndex}), item)
			}
		case string:
			if len(v) >= shortest && secrets.Covers(at) {
				quotable = append(quotable, v)
			}
		}
	}
	walk(redact.Field{In: program.Resources, Resource: name, Path: value.Fields("spec")}, u.Object["spec"])
	slices.SortFunc(quotable, func(a, b string) int { return len(b) - len(a) })
	return func(text string) string {
		for _, secret := range quotable {
			text = strings.ReplaceAll(text, secret, redact.Masked)
		}
		return secrets.Text(text)
	}
}

// conditions returns those that have a type, whatever else a controller has written.
func conditions(u *unstructured.Unstructured) (all []map[string]any) {
	field, _, _ := unstructured.NestedFieldNoCopy(u.Object, "status", "conditions")
	items, _ := field.([]any)
	for _, item := range items {
		fields, _ := item.(map[string]any)
		if _, ok := fields["type"].(string); ok {
			all = append(all, fields)
		}
	}
	return all
}

func conditionStatus(u *unstructured.Unstructured, conditionType string) (status string, found bool) {
	for _, c := range conditions(u) {
		if c["type"] == conditionType {
			return fmt.Sprint(c["status"]), true
		}
	}
	return "", false
}

func isReady(u *unstructured.Unstructured) bool {
	status, _ := conditionStatus(u, "Ready")
	return status == "True"
}
