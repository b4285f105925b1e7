//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"
)

const parityDefinitions = "testdata/parity-definitions.yaml"

// A scenario is a file in testdata/parity. $NAME in it stands for the test's namespace, and $NAME-KIND, in lower case, is
// the name of a kind's Composition.
type scenario struct {
	Reason string
	// XR is the XR or claim, which the first step creates.
	XR    json.RawMessage
	Steps []step
}

// A step changes something, and says what a real cluster then comes to. Objects go by their IDs: see identify.
type step struct {
	Name string

	// Compositions creates or edits those of these kinds of XR, each with this input.
	Compositions map[string]json.RawMessage
	// XR is a merge patch of the XR or claim.
	XR json.RawMessage
	// Edit and Status are merge patches of objects and of their status, by a manager that is not Crossplane.
	Edit, Status map[string]json.RawMessage
	Delete       []string

	// Want has every object that is to exist, with fields by their paths in a snapshot. It must not hold before the
	// step, so that it shows that Crossplane has acted.
	Want map[string]json.RawMessage
	// Undecided are the objects whose fate is up to the order of a Go map in Crossplane.
	Undecided []string
}

// A side is a cluster that scenarios run on.
type side interface {
	compose(composition *object)
	create(xr *object)
	editXR(patch *object)
	edit(o, patch *object)
	editStatus(o, patch *object)
	remove(o *object)
	// read returns the XRs and what they have composed, and the connection Secret of a claim's XR.
	read() (objects []*object, secret *object)
}

// testParity holds the simulated cluster equal to the real one after each step of each scenario.
func testParity(t *testing.T, p *plane) {
	t.Parallel()
	files, err := filepath.Glob("testdata/parity/*.yaml")
	if len(files) == 0 {
		t.Fatalf("there are no scenarios: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(t *testing.T) {
			s := p.parallel(t)
			var sc scenario
			must(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(readFile(t, file), "$NAME", s.name)), &sc))
			sc.run(s)
		})
	}
}

func (sc scenario) run(s *scope) {
	actual, simulated := &realSide{scope: s, kinds: sc.kinds()}, newSimulatedSide(s)
	actualHistory, simulatedHistory := history{}, history{}
	var got snapshot
	for i, st := range sc.Steps {
		s.Logf("step %d, %s", i+1, st.Name)
		if st.check(s, got) == nil {
			s.Fatal("what the step wants holds before it")
		}
		for _, c := range []side{actual, simulated} {
			st.apply(s, c)
			if i == 0 {
				xr := parse(s, string(sc.XR))
				xr.SetNamespace(s.name)
				c.create(xr)
			}
		}
		simulated.settle()
		predicted := simulatedHistory.snapshot(s, simulated, i+1, st.Undecided)

		look := func() error {
			got = actualHistory.snapshot(s, actual, i+1, st.Undecided)
			return st.check(s, got)
		}
		// The real cluster comes to rest first, with no regard to the simulation, or it could match on its way elsewhere.
		eventually(s, func() error {
			if err := look(); err != nil {
				return err
			}
			before := got
			actual.reconcileAll()
			if err := look(); err != nil {
				return err
			}
			return differ("the real cluster still changes: -before, +after", before, got)
		})

		const stragglers = 30 * time.Second
		for deadline := time.Now().Add(stragglers); !s.Failed() && !cmp.Equal(got, predicted) && time.Now().Before(deadline); {
			time.Sleep(time.Second)
			must(s, look())
		}
		if err := differ("-real, +simulated", got, predicted); err != nil {
			s.Errorf("%s\nafter step %d, %s: %v", sc.Reason, i+1, st.Name, err)
		}
	}
}

// kinds returns those of all the objects that the scenario wants.
func (sc scenario) kinds() (kinds []string) {
	for _, st := range sc.Steps {
		for id := range st.Want {
			if kind, _, _ := strings.Cut(id, " "); id != detailsID && !slices.Contains(kinds, kind) {
				kinds = append(kinds, kind)
			}
		}
	}
	return kinds
}

func (st step) apply(s *scope, c side) {
	for kind, input := range st.Compositions {
		composition := s.composition(kind, string(input))
		composition.SetName(s.name + "-" + strings.ToLower(kind))
		if machinery(&object{Object: fields{"kind": kind}}) == "spec" {
			set(s, composition, "spec.writeConnectionSecretsToNamespace", s.name)
		}
		c.compose(composition)
	}
	if st.XR != nil {
		c.editXR(parse(s, string(st.XR)))
	}
	find := func(id string) *object {
		objects, _ := c.read()
		i := slices.IndexFunc(objects, func(o *object) bool { return identify(o) == id })
		if i < 0 {
			s.Fatalf("the %T has no %s", c, id)
		}
		return objects[i]
	}
	for id, patch := range st.Edit {
		c.edit(find(id), parse(s, string(patch)))
	}
	for id, status := range st.Status {
		c.editStatus(find(id), parse(s, "status: "+string(status)))
	}
	for _, id := range st.Delete {
		c.remove(find(id))
	}
}

// check says how a snapshot falls short of what the step wants.
func (st step) check(t testing.TB, got snapshot) error {
	if want, have := slices.Sorted(maps.Keys(st.Want)), slices.Sorted(maps.Keys(got)); !slices.Equal(want, have) {
		return fmt.Errorf("want the objects %q, got %q", want, have)
	}
	var errs []error
	for id, want := range st.Want {
		if err := compareFields(&object{Object: got[id]}, parse(t, string(want)).Object); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w\nstatus: %v", id, err, got[id]["status"]))
		}
	}
	return errors.Join(errs...)
}

func differ(legend string, a, b snapshot) error {
	if diff := cmp.Diff(a, b); diff != "" {
		return fmt.Errorf("%s:\n%s", legend, diff)
	}
	return nil
}
