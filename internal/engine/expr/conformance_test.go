package expr

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	celpb "cel.dev/expr"
	_ "cel.dev/expr/conformance/proto2" // The files do not parse unless their messages are registered.
	_ "cel.dev/expr/conformance/proto3"
	testpb "cel.dev/expr/conformance/test"
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
)

// dialect has the tests that fail on purpose, as patterns for path.Match, by their row in docs/expressions.md.
var dialect = map[string][]string{
	"Names and types are checked at compile time": {
		"basic/*/unbound_is_runtime_error", "logic/*/short_circuit_type_*", "parse/receiver_function_names/*",
	},
	"Variables and functions are fixed": {
		"fields/qualified_identifier_resolution/qualified_ident*", "fields/qualified_identifier_resolution/map_field_select",
		"fields/qualified_identifier_resolution/ident_with_longest_prefix_check", "namespace/qualified/*", "namespace/namespace/*",
		"namespace/namespace_shadowing/basic", "namespace/namespace_shadowing/*disambiguation",
		"type_deductions/functions/function_result_type", "type_deductions/type_parameters/multiple_parameters_*",
	},
	"There is no `cel.block`":                  {"block_ext/*/*"},
	"Ints and doubles mix":                     {"fp_math/fp_math/mod_not_support", "math_ext/ceil/dyn_error", "math_ext/floor/dyn_error", "math_ext/round/dyn_error", "math_ext/trunc/dyn_error"},
	"The last of two equal map keys wins":      {"fields/*/map_value_repeat_key*"},
	"An optional field of a scalar is absent":  {"optionals/optionals/map_null_entry_no_such_key", "optionals/optionals/map_present_key_invalid_field"},
	"A search past the end finds nothing":      {"string_ext/value_errors/*indexof_out_of_range"},
	"`getMilliseconds` converts a duration":    {"timestamps/duration_converters/get_milliseconds"},
	"IPv4-mapped IPv6 addresses are not valid": {"network_ext/ipv4/ipv4_*equals_ipv6"},
}

var (
	// usesMessage matches an expression that builds a protobuf message or names an enum.
	usesMessage = regexp.MustCompile(`TestAllTypes|TestRequired|GlobalEnum|cel\.expr\.conformance|(google\.protobuf\.\w+|Value)\{`)
	identifier  = regexp.MustCompile(`^\w+$`)
)

func needsMessages(test *testpb.SimpleTest) bool {
	for _, bound := range test.GetBindings() {
		if message := bound.GetValue().GetObjectValue(); bound.GetValue().GetEnumValue() != nil || message != nil &&
			!message.MessageIs(&durationpb.Duration{}) && !message.MessageIs(&timestamppb.Timestamp{}) {
			return true
		}
	}
	return usesMessage.MatchString(test.GetExpr()) || slices.ContainsFunc(test.GetTypeEnv(), func(d *celpb.Decl) bool {
		return usesMessage.MatchString(d.String())
	})
}

// conformanceTests yields the tests of the cel-spec module that go.mod names, each as FILE/SECTION/TEST.
func conformanceTests(t *testing.T) iter.Seq2[string, *testpb.SimpleTest] {
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "cel.dev/expr").Output()
	if err != nil {
		t.Fatalf("cannot find the suite: %v", err)
	}
	files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "tests", "simple", "testdata", "*.textproto"))
	return func(yield func(string, *testpb.SimpleTest) bool) {
		for _, name := range files {
			file := &testpb.SimpleTestFile{}
			text, err := os.ReadFile(name)
			if err := errors.Join(err, prototext.Unmarshal(text, file)); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			for _, section := range file.GetSection() {
				for _, test := range section.GetTest() {
					if !yield(path.Join(file.GetName(), section.GetName(), test.GetName()), test) {
						return
					}
				}
			}
		}
	}
}

func TestConformance(t *testing.T) {
	counts := map[string]int{}
	unused := map[string]bool{}
	for _, pattern := range slices.Concat(slices.Collect(maps.Values(dialect))...) {
		unused[pattern] = true
	}
	for name, test := range conformanceTests(t) {
		if needsMessages(test) {
			counts["skipped"]++
			continue
		}
		row := "passed"
		for difference, patterns := range dialect {
			for _, pattern := range patterns {
				if matched, _ := path.Match(pattern, name); matched {
					row = difference
					delete(unused, pattern)
				}
			}
		}
		counts[row]++
		switch err := conforms(t, test); {
		case err != nil && row == "passed":
			t.Errorf("%s: %s: %.300v", name, test.GetExpr(), err)
		case err == nil && row != "passed":
			t.Errorf("%s passes, but is listed under %q", name, row)
		}
	}
	for pattern := range unused {
		t.Errorf("no test matches %s", pattern)
	}

	page, rows := section(t, "| Difference | Tests | Example | Reason |")
	if summary := fmt.Sprintf("%d pass, and %d need protobuf messages", counts["passed"], counts["skipped"]); !strings.Contains(page, summary) {
		t.Errorf("the page should say: %s", summary)
	}
	documented := map[string]int{"passed": counts["passed"], "skipped": counts["skipped"]}
	for _, row := range rows {
		cells := strings.Split(strings.TrimPrefix(row, "| "), " | ")
		documented[cells[0]], _ = strconv.Atoi(cells[1])
	}
	if diff := cmp.Diff(documented, counts); diff != "" {
		t.Errorf("-documented, +got:\n%s", diff)
	}
}

// conforms returns how the evaluator departs from a test, or nil. It compares CEL values, as JSON would lose their types.
func conforms(t *testing.T, test *testpb.SimpleTest) error {
	if test.GetCheckOnly() {
		_, err := compile(withBindings(t, test), 0)
		return err
	}
	got, err := evalToCEL(t, withBindings(t, test))
	want := test.GetValue()
	switch {
	case test.GetEvalError() != nil || test.GetAnyEvalErrors() != nil:
		if err == nil {
			return fmt.Errorf("got %s, want an error", describe(got))
		}
		return nil
	case err != nil:
		return err
	case test.GetTypedResult() != nil:
		want = test.GetTypedResult().GetResult()
	case want == nil:
		want = &celpb.Value{Kind: &celpb.Value_BoolValue{BoolValue: true}}
	}
	if want != nil && describe(got) != literal(t, want) {
		return fmt.Errorf("got %s, want %s", describe(got), literal(t, want))
	}
	return nil
}

// withBindings returns a test's expression, inside a cel.bind for each variable whose name allows that.
func withBindings(t *testing.T, test *testpb.SimpleTest) string {
	text := test.GetExpr()
	for name, bound := range test.GetBindings() {
		if identifier.MatchString(name) && name != "true" && name != "false" && name != "null" {
			text = fmt.Sprintf("cel.bind(%s, dyn(%s), %s\n)", name, literal(t, bound.GetValue()), text)
		}
	}
	return text
}

// evalToCEL returns an unknown as an error, which is what CEL makes of a missing key.
func evalToCEL(t *testing.T, text string) (v ref.Val, err error) {
	p, err := compile(text, 0)
	if err != nil {
		return nil, err
	}
	budget := limit.NewBudget(t.Context(), 0)
	f := newFrame(nil, &budget, p.slots)
	defer f.finish(&err)
	v = p.root.eval(f)
	if failed, ok := v.(*failure); ok {
		return nil, fmt.Errorf("%s%v", failed.message, failed.missing)
	}
	return v, nil
}

func literal(t *testing.T, message *celpb.Value) string {
	v, err := cel.ProtoAsValue(types.DefaultTypeAdapter, message)
	if err != nil {
		t.Errorf("%v: %v", message, err)
		return ""
	}
	return describe(v)
}

// describe writes a value as CEL source, such that two values have the same text only if they have the same types too.
func describe(v ref.Val) string {
	var parts []string
	switch v := v.(type) {
	case *listVal:
		return describe(types.NewRefValList(types.DefaultTypeAdapter, v.items))
	case *mapVal:
		entries := map[ref.Val]ref.Val{}
		for _, e := range v.entries {
			entries[e.key] = e.value
		}
		return describe(types.NewRefValMap(types.DefaultTypeAdapter, entries))
	case traits.Lister:
		for it := v.Iterator(); it.HasNext() == types.True; {
			parts = append(parts, describe(it.Next()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case traits.Mapper:
		for it := v.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			parts = append(parts, describe(key)+": "+describe(v.Get(key)))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case types.Double:
		if math.IsNaN(float64(v)) {
			return "double('NaN')"
		}
	}
	return types.Format(v)
}
