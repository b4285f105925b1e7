// Package missing tests that a value which is missing for a moment changes nothing that exists.
//
// A scenario joins a way to carry a value (testdata/carriers.yaml) with a way to use it (testdata/uses.yaml).
// By default a sample runs that has every row of both. To run others:
//
//	go test ./test/missing -seed 7
//	go test ./test/missing -all
//	go test ./test/missing -all -run 'TestMissingValue/CARRIER/USE'
package missing

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

var (
	seed = flag.Uint64("seed", 1, "the seed that picks the sample of scenarios")
	all  = flag.Bool("all", false, "run every scenario, not a sample")
)

func TestMissingValue(t *testing.T) {
	scenarios := combine(load[carrier](t, "testdata/carriers.yaml"), load[use](t, "testdata/uses.yaml"))
	if !*all {
		scenarios = sample(scenarios, rand.New(rand.NewPCG(*seed, 0)))
	}
	for _, s := range scenarios {
		t.Run(s.name(), func(t *testing.T) {
			t.Parallel()
			check(t, s)
		})
	}
}

func check(t *testing.T, s scenario) {
	losses := s.losses()
	steps := slices.Concat(s.setUp(), slices.Concat(losses...), []step{s.change()})
	failed, _ := run(t, s.test(steps))

	// Only the last step may fail, and it has to: otherwise the use would ignore the value, and the others prove nothing.
	constant := s.carrier.Constant || s.use.Constant
	switch {
	case failed == len(steps), failed == 0 && constant:
		return
	case failed == 0:
		t.Fatalf("another value changes nothing:\n\n%s", asYAML(t, s.test(steps)))
	}

	// Report the shortest test that fails.
	for _, loss := range slices.Concat([][]step{nil}, losses, [][]step{slices.Concat(losses...)}) {
		short := slices.Concat(s.setUp(), loss)
		if failed, _ := run(t, s.test(short)); failed > 0 {
			test := s.test(short[:failed])
			_, report := run(t, test)
			t.Fatalf("%s\nTo repeat it, give this to patchwork test:\n\n%s", report, asYAML(t, test))
		}
	}
	t.Fatalf("step %d failed, but not when it was run again", failed)
}

// sample picks few scenarios that cover all that the given ones do.
func sample(scenarios []scenario, random *rand.Rand) []scenario {
	random.Shuffle(len(scenarios), func(i, j int) { scenarios[i], scenarios[j] = scenarios[j], scenarios[i] })
	var picked []scenario
	covered := map[string]bool{}
	for _, gain := range []int{2, 1} {
		for _, s := range scenarios {
			if fresh := slices.DeleteFunc(s.covers(), func(c string) bool { return covered[c] }); len(fresh) == gain {
				picked = append(picked, s)
				for _, c := range fresh {
					covered[c] = true
				}
			}
		}
	}
	return picked
}

// covers says what a scenario shows of its two rows: a use with or without a mark, and a carrier read by expression or
// by field path. A partner that would pass anyway shows nothing.
func (s scenario) covers() []string {
	var covers []string
	if !s.carrier.Constant && s.carrier.Leaves != liveValue {
		covers = append(covers, fmt.Sprint("use ", s.use.Name, s.carrier.Leaves == nothing))
	}
	if !s.use.Constant {
		covers = append(covers, fmt.Sprint("carrier ", s.carrier.Name, s.use.byPath()))
	}
	return covers
}

func asYAML(t *testing.T, test object) []byte {
	text, err := yaml.Marshal(test)
	if err != nil {
		t.Fatal(err)
	}
	return text
}
