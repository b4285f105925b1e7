package transform_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

var (
	fromJSON = transform.Convert(v1beta1.TypeArray, v1beta1.FormatJSON)
	fromYAML = transform.Convert(v1beta1.TypeArray, v1beta1.FormatYAML)
)

func TestReadingDocuments(t *testing.T) {
	deepest := strings.Repeat("[", limit.Depth) + strings.Repeat("]", limit.Depth)
	runRows(t, []row{
		{"JSON gives an object", `"{\"a\":1,\"a\":[2]}"`, transform.Convert(v1beta1.TypeObject, v1beta1.FormatJSON), `{"a":[2]}`},
		{"or a list, whose integers are exact", `"[9007199254740993]"`, fromJSON, `[9007199254740993]`},
		{"or null", `"null"`, fromJSON, `null`},
		{"but not the other container", `"{}"`, fromJSON, "error: contains a map"},
		{"nor a part of one", `"[1"`, fromJSON, "error: ends too soon"},
		{"nor two", `"[] []"`, fromJSON, "error: unexpected data"},
		{"a number has a range", `"[1e999]"`, fromJSON, "error: 1e999 is out of range"},
		{"JSON may nest to the limit", `"` + deepest + `"`, fromJSON, deepest},
		{"and YAML", `"` + deepest + `"`, fromYAML, deepest},
		{"YAML is as Kubernetes reads it", `"[yes, 010, 2001-01-01, {1: a}]"`, fromYAML, `[true,8,"2001-01-01",{"1":"a"}]`},
		{"with aliases and merges", `"[&a {k: 1}, {<<: *a, v: 2}]"`, fromYAML, `[{"k":1},{"k":1,"v":2}]`},
		{"as an editor on Windows saves it", `"\ufeff---\r\n- a\r\n---\r\n"`, fromYAML, `["a"]`},
		{"a second document is not dropped", `"- a\n---\n- b"`, fromYAML, "error: several YAML documents"},
		{"keys that become one are not left to chance", `"[{1: a, \"1\": b}]"`, fromYAML, `error: "1" twice`},
		{"a key is not written if it would be read as a merge", `{"<<":{"a":1}}`, transform.ToYAML, "error: merge"},
	})
}

// agree holds what we read against a library's JSON, as far as a float64 can tell.
func agree(t *testing.T, got value.Value, asJSON []byte) {
	t.Helper()
	text, err := got.JSON()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(valuetest.JSON(string(asJSON)), valuetest.JSON(text)); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func addDocuments(f *testing.F, more ...string) {
	f.Helper()
	for seed := range 30 {
		text, _ := json.Marshal(valuetest.New(seed).List(3)) // It is plain JSON.
		more = append(more, string(text))
	}
	for _, text := range more {
		f.Add(text)
	}
}

// FuzzJSON also takes what it reads through YAML and back.
func FuzzJSON(f *testing.F) {
	addDocuments(f, "", "[1,]", `[{"a"}]`, `[{"a":1,}]`, "[}", "[1 2]", `[{1:2}]`, "[-0,1e21,1E-7]", "[\"\\ud800\xff\"]",
		`["yes","1","~","1:20"," a\n\n","\u0085","2001-01-01","<<",{"":2,"null":3}]`)
	for seed := range 300 {
		s := valuetest.New(seed)
		word := s.Text("a", "1", "0", "b", "o", "e", "_", ".", "-", ":", "?", "#", "=", "~", "'", " ", "\t", "\n", "\r", "\u2028", "\ufeff", "---", strings.Repeat("a ", 70))
		text, _ := json.Marshal([]any{word, map[string]string{word: word}}) // It is plain JSON.
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := fromJSON(value.NewString(text), newBudget())
		if errors.Is(err, limit.ErrExceeded) {
			return
		}
		if refusal := json.Unmarshal([]byte(text), new([]any)); (err == nil) != (refusal == nil) {
			t.Fatalf("got %v, want %v", err, refusal)
		} else if err != nil {
			return
		}
		agree(t, got, []byte(text))
		if asJSON, _ := got.JSON(); strings.Contains(asJSON, `"\u003c\u003c":`) {
			return
		}
		again, err := chain(transform.ToYAML, fromYAML)(got, newBudget())
		if !errors.Is(err, limit.ErrExceeded) && (err != nil || !value.Equal(got, again)) {
			t.Fatalf("%s comes back from YAML as %s, %v", got, again, err)
		}
	})
}

func FuzzYAML(f *testing.F) {
	addDocuments(f, "", "- &a {b: 1}\n- <<: [*a]\n", "&a [*a]", "- |\n  a\n- !!binary /w==\n", "[.inf, 0x1F, 1_000, 18446744073709551615]", "[{1.5: a, true: b}]",
		"[{[a]: b}]", "[{~: b}]", "[]\n---\n", "[]\n---\n[]", "[!!timestamp 2001-01-01]")
	f.Fuzz(func(t *testing.T, text string) {
		// We reject more than Kubernetes does, such as a second document. What we read and can write, it must read the same.
		got, err := fromYAML(value.NewString(text), newBudget())
		if err != nil || got.Check(limit.Depth) != nil {
			return
		}
		want, err := kubeyaml.YAMLToJSON([]byte(text))
		if err != nil && strings.Contains(err.Error(), "uint64") {
			return // It takes no key above int64.
		} else if err != nil {
			t.Fatalf("read %s from what Kubernetes refuses: %v", got, err)
		}
		agree(t, got, want)
	})
}
