package testrunner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// setUpFromState makes a cluster that has what a starting state has of the test's XR.
func (t *testRun) setUpFromState(ctx context.Context, test *Test, sources repository.Sources) error {
	at := value.Fields("xr")
	doc, err := namedXR(sources)
	if err != nil {
		return errorAt(t.doc, at, "%v", err)
	}
	docs := slices.DeleteFunc(slices.Concat(sources.XR.Documents, sources.Composition.Documents), func(d *manifest.Document) bool {
		return !d.IsComposition() && d.Definition() == nil
	})
	if docs = append(docs, sources.Definitions...); doc.Object()["spec"] != nil {
		docs = append(docs, doc)
	}
	f, err := t.load(ctx, test, docs)
	if err != nil {
		return err
	}
	found, err := f.Find(ctx, fleet.Name{Kind: doc.GroupVersionKind().GroupKind().String(), Namespace: doc.Text("metadata", "namespace"), Name: doc.Name()})
	if err != nil {
		return errorAt(t.doc, at, "%v", err)
	}
	n := found.Node
	if err := cmp.Or(n.Refused, n.Err); err != nil {
		return err
	}
	t.cluster, t.xr, t.definitions = found.Tree.Cluster, n.XR, f.Start().Server.Definitions
	t.stored, t.xr.Context = true, patchContext(test.Context, nil, test.Environment)
	if t.xr.Composition, err = t.composition(test.Composition, value.Fields("composition")); err != nil {
		return err
	}
	if is, wants := n.Object.GroupVersionKind().GroupKind(), t.xr.Composition.CompositeType.GroupKind(); is != wants {
		return errorAt(t.doc, value.Fields("composition"), "this Composition is for %s, and the XR is %s", wants, is)
	}
	t.checkStart(found, test.Nested)
	return t.setRequired(test.RequiredResources, value.Fields("requiredResources"))
}

// namedXR returns the one document of a test's xr that is in a Composition's group, as its XRs and claims are.
func namedXR(sources repository.Sources) (*manifest.Document, error) {
	compositions, err := sources.Composition.Compositions()
	if err != nil {
		return nil, err
	}
	docs := slices.DeleteFunc(slices.Clone(sources.XR.Documents), func(d *manifest.Document) bool {
		return len(sources.XR.Documents) > 1 && (d.Text("metadata", "annotations", xcrd.AnnotationKeyCompositionResourceName) != "" ||
			!slices.ContainsFunc(compositions, func(c *manifest.Composition) bool { return c.CompositeType.Group == d.GroupVersionKind().Group }))
	})
	switch {
	case len(docs) != 1:
		return nil, fmt.Errorf("expected one XR or claim, and found %d", len(docs))
	case docs[0].Name() == "" || docs[0].Kind() == "" || docs[0].GroupVersionKind().Group == "":
		return nil, errors.New("the XR needs an apiVersion, a kind and a metadata.name")
	}
	return docs[0], nil
}

// load applies documents to the test's starting state. Only the command line can make that a cluster.
func (t *testRun) load(ctx context.Context, test *Test, docs []*manifest.Document) (*fleet.Fleet, error) {
	o, path := fleet.Options{Source: t.Start, Documents: docs, Functions: t.Functions}, ""
	if at := value.Fields("state"); !t.Start.IsSet() {
		if path = t.path(test.State); path == manifest.Stdin {
			path = "." + string(filepath.Separator) + path
		}
		if _, err := os.Stat(path); err != nil {
			return nil, errorAt(t.doc, at, "cannot read %s: %v", path, errors.Unwrap(err))
		}
		if o.State = []string{path}; t.NoState != nil {
			return nil, errorAt(t.doc, at, "%v", t.NoState)
		}
	}
	o.Loaded = t.states[path]
	f, err := fleet.Load(ctx, t.Files, t.Stdin, o)
	if err == nil {
		t.states[path] = f.Start().State
	}
	return f, err
}

// checkStart fails the test for each XR or resource that it starts from, and that the state lacks.
func (t *testRun) checkStart(found *fleet.Found, nested bool) {
	if found.Gap != nil {
		t.lacks(found.Gap.Message)
	}
	for _, n := range found.Tree.Nodes {
		if n != found.Node && (!nested || !strings.HasPrefix(n.Prefix(), found.Node.Prefix())) {
			continue
		}
		if why := cmp.Or(n.Unknown(), found.Tree.Doubt(n).All); why != "" {
			t.lacks(why)
		}
		for _, gap := range t.cluster.Gaps(n.XR) {
			t.lacks(gap.Message)
		}
	}
}

// lacksOwnSecret fails the test if the state lacks the XR's connection Secret, whose keys stay, and reports whether so.
func (t *testRun) lacksOwnSecret() bool {
	i := slices.IndexFunc(t.Result.Gaps, func(g cluster.Gap) bool { return g.Details && g.Resource == "" })
	if i >= 0 {
		t.lacks(t.Result.Gaps[i].Message)
	}
	return i >= 0
}

// lacks fails the test for a gap in its starting state, once.
func (t *testRun) lacks(why string) {
	d := errorAt(t.doc, value.Fields("xr"), "the outcome is unknown: %s", why)
	if !slices.ContainsFunc(t.Failures, func(other *diagnostic.Diagnostic) bool { return other.Message == d.Message }) {
		t.Failures = append(t.Failures, d)
	}
}
