package expr

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/cel-go/cel"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

var typical = map[string]string{
	"Field":    `xr.spec.enabled`,
	"Equals":   `xr.spec.stage == "prod"`,
	"Optional": `xr.spec.?nat.orValue(false) && xr.spec.size > 1`,
	"Unknown":  `resources.db.status.id`,
	"Fork":     `"tags" in observed.composite.resource.spec && observed.composite.resource.spec.tags.a == "1"`,
	"Text":     `'postgres://' + xr.metadata.name + ':' + string(xr.spec.size)`,
	"Subnet":   `cidrSubnet(xr.spec.cidr, 8, xr.spec.size)`,
	"Pattern":  `xr.spec.stage in ['dev', 'test'] || xr.metadata.name.matches('^[a-z]+$')`,
	"Loop":     `xr.spec.tags.map(k, {'key': k, 'value': xr.spec.tags[k]})`,
}

func each(b *testing.B, texts map[string]string, bench func(b *testing.B, text string)) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			bench(b, texts[name])
		})
	}
}

func benchEval(vars Variables, want error) func(*testing.B, string) {
	return func(b *testing.B, text string) {
		p, full := mustCompile(b, text), limit.NewBudget(b.Context(), 0)
		var budget limit.Budget
		for b.Loop() {
			budget = full
			if _, err := p.Eval(vars, &budget); !errors.Is(err, want) {
				b.Fatal(err)
			}
		}
	}
}

// BenchmarkCompile has cel-go's parser, checker and planner beside this package's compiler.
func BenchmarkCompile(b *testing.B) {
	r := newReference(b)
	each(b, typical, func(b *testing.B, text string) {
		b.Run("expr", func(b *testing.B) {
			for b.Loop() {
				if _, err := compile(text, everywhere); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("cel-go", func(b *testing.B) {
			for b.Loop() {
				r.program(b, text, cel.EvalOptions(cel.OptOptimize))
			}
		})
	})
}

// BenchmarkEval has cel-go's interpreter beside this package's, with and without the cost limit that a server needs.
// Both get decoded data. cel-go is spared the conversion of its result to JSON.
//
// The table has cel-go 0.29's time divided by this package's, so above 1 this package is faster. The figures are the
// best of eight runs of -bench 'Benchmark(Compile|Eval)$' on two shared cores of a 2.8 GHz Xeon. A short expression
// takes 15 to 70 µs to compile, and 0.2 to 1 µs to evaluate.
//
//	Work                                 cel-go      With a cost limit
//	Compile                              2.1 to 4.1
//	Evaluate a short expression          0.5 to 0.8  1.9 to 3.4
//	Build a list from a map of two keys  1.2         2.7
//	Read observed, a protobuf message    45          50
//	Loop over 10,000 items               1.5 to 2.7  11 to 136
func BenchmarkEval(b *testing.B) {
	r := newReference(b)
	compare := func(vars unmarked) func(*testing.B, string) {
		data := maps.Clone(r.vars)
		data["xr"], data["resources"] = native(vars(XR)), native(vars(Resources))
		activation, err := cel.NewActivation(data)
		if err != nil {
			b.Fatal(err)
		}
		return func(b *testing.B, text string) {
			celGo := func(options ...cel.ProgramOption) func(*testing.B) {
				p := r.program(b, text, append(options, cel.EvalOptions(cel.OptOptimize))...)
				return func(b *testing.B) {
					for b.Loop() {
						if _, _, err := p.Eval(activation); err != nil && text != typical["Unknown"] {
							b.Fatal(err)
						}
					}
				}
			}
			b.Run("expr", func(b *testing.B) { benchEval(vars, nil)(b, text) })
			b.Run("cel-go", celGo())
			b.Run("cel-go-limited", celGo(cel.CostLimit(math.MaxInt64)))
		}
	}
	each(b, typical, compare(sample(b)))
	each(b, map[string]string{"Map10000": linear["Map"], "Filter10000": linear["Filter"]}, compare(large(10_000)))
}

// native decodes a value for cel-go, with ints for whole numbers.
func native(v value.Value) any {
	var decoded any
	text, _ := v.JSON()
	_ = json.Unmarshal([]byte(text), &decoded) // An absent value stays nil.
	return decoded
}

func BenchmarkCompileAgain(b *testing.B) {
	for b.Loop() {
		if _, err := Compile(typical["Loop"], everywhere); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkCompileLongest has the texts within the limits that are hardest on the parser.
func BenchmarkCompileLongest(b *testing.B) {
	fill := func(part string) string { return "[" + strings.Repeat(part+",", (maxLength-2)/(len(part)+1)) + "]" }
	nest := func(before, after string, n int) string {
		return fill(strings.Repeat(before, n) + "xr" + strings.Repeat(after, n))
	}
	each(b, map[string]string{
		"Items": fill("1"), "Sums": nest("", "+xr", 200), "Fields": nest("", ".a", 200), "Lists": nest("[", "]", 200),
		"Indexes": nest("xr[", "]", 200), "Calls": nest("dyn(", ")", 200), "Conditions": nest("xr?xr:", "", 200),
		"Negations": nest("-", "", 19000), "Signs": nest("-(-1-", ")", 100), "Maps": nest("{1:", "}", 200),
		"Loops": nest("xr.map(a,", ")", 200), "Broken": nest("(xr.?", "", 200), "Name": fill("a" + strings.Repeat(".a", 240) + "{}"),
	}, func(b *testing.B, text string) {
		for b.Loop() {
			_, _ = compile(text, everywhere) // Some are rejected, which must be quick too.
		}
	})
}

func BenchmarkGrowth(b *testing.B) {
	for _, items := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) { each(b, linear, benchEval(large(items), nil)) })
	}
}

// BenchmarkBudget shows how long each kind of excess runs before a limit stops it. None should take over a second.
func BenchmarkBudget(b *testing.B) { each(b, excessive, benchEval(large(100_000), limit.ErrExceeded)) }
