//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A scope is one test's use of a plane. Its methods fail the test on any error.
type scope struct {
	testing.TB
	*plane

	// name is that of the test's namespace and Composition.
	name string

	// functionName is what the Composition's steps call.
	functionName string
}

// serial makes names and tokens unique.
var serial atomic.Int64

// parallel gives the test a scope, and runs it beside the others.
func (p *plane) parallel(t *testing.T) *scope {
	t.Parallel()
	return p.scope(t)
}

func (p *plane) scope(t testing.TB) *scope {
	name := fmt.Sprintf("%s-%d", strings.ToLower(path.Base(t.Name())), serial.Add(1))
	s := &scope{TB: t, plane: p, name: name, functionName: functionName}
	s.create(`{apiVersion: v1, kind: Namespace, metadata: {name: ` + name + `}}`)
	return s
}

// ownFunction makes the test's Composition call a process of its own.
func (s *scope) ownFunction(binary string) *server {
	s.functionName = "function-" + s.name
	fn := s.serve(binary, newAddress())
	s.register(s.functionName, fn)
	return fn
}

// create creates an object, in the test's namespace if it needs one.
func (s *scope) create(manifest string) *object {
	s.Helper()
	return s.submit(parse(s, manifest))
}

func (s *scope) submit(o *object) *object {
	s.Helper()
	var namespaced bool
	// Discovery hears of a kind a moment after it is established.
	eventually(s, func() (err error) {
		namespaced, err = s.client.IsObjectNamespaced(o)
		return err
	})
	if namespaced {
		o.SetNamespace(s.name)
	}
	must(s, s.client.Create(s.Context(), o, client.FieldValidation("Strict")))
	return o
}

// find returns the object as it is now, or nil.
func (s *scope) find(o *object) *object {
	s.Helper()
	now := &object{}
	now.SetGroupVersionKind(o.GroupVersionKind())
	err := s.client.Get(s.Context(), client.ObjectKeyFromObject(o), now)
	if kerrors.IsNotFound(err) {
		return nil
	}
	must(s, err)
	return now
}

// get returns the object as it is now, which must not be on its way out.
func (s *scope) get(o *object) *object {
	s.Helper()
	now := s.find(o)
	if now == nil || now.GetDeletionTimestamp() != nil || o.GetUID() != "" && now.GetUID() != o.GetUID() {
		s.Fatalf("%s %s was deleted", o.GetKind(), o.GetName())
	}
	return now
}

// selected returns the objects of a kind that the option selects.
func (s *scope) selected(apiVersion, kind string, option client.ListOption) []object {
	s.Helper()
	l := &unstructured.UnstructuredList{}
	l.SetAPIVersion(apiVersion)
	l.SetKind(kind + "List")
	must(s, s.client.List(s.Context(), l, option))
	return l.Items
}

func (s *scope) mergePatch(patch *object) client.Patch {
	s.Helper()
	b, err := json.Marshal(patch.Object)
	must(s, err)
	return client.RawPatch(types.MergePatchType, b)
}

// merge merges the patch into the object, and returns the result. A null removes a field.
func (s *scope) merge(o, patch *object) *object {
	s.Helper()
	o = o.DeepCopy()
	must(s, s.client.Patch(s.Context(), o, s.mergePatch(patch)))
	return o
}

// patch merges YAML into the object.
func (s *scope) patch(o *object, patch string) {
	s.Helper()
	s.merge(o, parse(s, patch))
}

// setStatus merges YAML into the object's status, as its controller would.
func (s *scope) setStatus(o *object, status string) {
	s.Helper()
	must(s, s.client.Status().Patch(s.Context(), o.DeepCopy(), s.mergePatch(parse(s, "status: "+status))))
}

const readyConditions = `[{type: Ready, status: "True", reason: Available, lastTransitionTime: "2026-01-01T00:00:00Z"}]`

// makeReady does what a provider would: it reports atProvider, and that the resource is ready.
func (s *scope) makeReady(o *object, atProvider string) {
	s.Helper()
	s.setStatus(o, `{atProvider: `+atProvider+`, conditions: `+readyConditions+`}`)
}

func (s *scope) delete(o *object, options ...client.DeleteOption) {
	s.Helper()
	must(s, s.client.Delete(s.Context(), o, options...))
}

// awaitThat waits until the object exists and check accepts it, and returns it.
func (s *scope) awaitThat(o *object, check func(now *object) error) (now *object) {
	s.Helper()
	eventually(s, func() error {
		if now = s.find(o); now == nil {
			return fmt.Errorf("there is no %s %s", o.GetKind(), o.GetName())
		}
		if err := check(now); err != nil {
			return fmt.Errorf("%s %s: %w\nstatus: %v", o.GetKind(), o.GetName(), err, field(now, "status"))
		}
		return nil
	})
	return now
}

// await waits until the object has the fields, and returns it.
func (s *scope) await(o *object, want fields) *object {
	s.Helper()
	return s.awaitThat(o, func(now *object) error { return compareFields(now, want) })
}

// expect checks that the object has the fields now.
func (s *scope) expect(o *object, want fields) {
	s.Helper()
	if err := compareFields(s.get(o), want); err != nil {
		s.Errorf("%s %s: %v", o.GetKind(), o.GetName(), err)
	}
}

func compareFields(o *object, want fields) error {
	got := fields{}
	for path := range want {
		got[path] = field(o, path)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		return fmt.Errorf("-want, +got:\n%s", diff)
	}
	return nil
}

// awaitCondition waits for a condition whose message has all the words.
func (s *scope) awaitCondition(o *object, conditionType, status string, words ...string) *object {
	s.Helper()
	return s.awaitThat(o, func(now *object) error {
		c := condition(now, conditionType)
		lacks := func(word string) bool { return !strings.Contains(text(c, "message"), word) }
		if text(c, "status") != status || slices.ContainsFunc(words, lacks) {
			return fmt.Errorf("want %s=%s %q", conditionType, status, words)
		}
		return nil
	})
}

func (s *scope) awaitGone(o *object) {
	s.Helper()
	eventually(s, func() error {
		if now := s.find(o); now != nil {
			now.SetManagedFields(nil)
			return fmt.Errorf("%s %s, which had the UID %s, exists: %v", o.GetKind(), o.GetName(), o.GetUID(), field(now, "metadata"))
		}
		return nil
	})
}

func newToken() string { return strconv.FormatInt(serial.Add(1), 10) }
