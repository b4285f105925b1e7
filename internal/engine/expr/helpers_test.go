package expr

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const everywhere Scope = 1<<variableCount - 1

const (
	xrJSON = `{"metadata": {"name": "x", "labels": {"example.org/team": "a"}}, "spec": {
		"enabled": true, "off": false, "stage": "prod", "size": 3, "ratio": 0.5, "zero": 0, "nothing": null,
		"zones": ["b", "a", "c"], "numbers": [3, 1.5, 2], "empty": [], "tags": {"b": "2", "a": "1"},
		"users": [{"name": "ann", "role": "admin"}, {"name": "bob"}], "cidr": "10.0.0.0/16"}}`
	observedJSON = `{"composite": {"resource": ` + xrJSON + `}, "resources": {
		"db": {"resource": {"status": {"port": 5432}}, "connection_details": {"user": "app"}, "ready": 1},
		"bare": {"resource": {"kind": "Thing"}, "connection_details": {}, "ready": 0}}}`
)

// fromJSON returns an object as it would come off the wire.
func fromJSON(t testing.TB, text string) value.Value {
	t.Helper()
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatal(err)
	}
	v, err := value.FromInterface(decoded)
	if err != nil {
		t.Fatal(err)
	}
	return offTheWire(v)
}

func offTheWire(v value.Value) value.Value {
	var heap *value.Arena
	return heap.Adopt(value.Decode(v.Message()))
}

// unmarked are variables without marks.
type unmarked func(Variable) value.Value

func (u unmarked) Variable(v Variable) (value.Value, *Marks) { return u(v), nil }

func only(values map[Variable]value.Value) unmarked {
	return func(v Variable) value.Value { return values[v] }
}

func sample(t testing.TB) unmarked {
	t.Helper()
	return only(map[Variable]value.Value{
		XR:        fromJSON(t, xrJSON),
		Resources: fromJSON(t, `{"vpc": {"status": {"id": "vpc-1"}}}`),
		Items:     fromJSON(t, `{}`),
		Observed:  fromJSON(t, observedJSON),
		Desired:   fromJSON(t, `{"composite": {"resource": {}, "connection_details": {}, "ready": 0}}`),
	})
}

func mustCompile(t testing.TB, text string) *Program {
	t.Helper()
	p, err := Compile(text, everywhere)
	if err != nil {
		t.Fatalf("Compile(%.200q): %v", text, err)
	}
	return p
}

func run(p *Program, vars Variables) (Result, error) {
	budget := limit.NewBudget(context.Background(), 0)
	return p.Eval(vars, &budget)
}

// answer returns a result as JSON, or else as "none", "unknown: ...", "error: ..." or "rejected: ...".
func answer(text string, vars Variables) string {
	p, err := Compile(text, everywhere)
	if err != nil {
		return "rejected: " + err.Error()
	}
	switch result, err := run(p, vars); {
	case err != nil:
		return "error: " + err.Error()
	case result.Missing != nil:
		var reads []string
		for _, m := range result.Missing {
			parts := []string{m.Read, m.Variable.String(), m.Name, m.Keys, m.Optional()}
			if m.Mark != nil {
				parts = append(parts, m.Mark.String())
			}
			reads = append(reads, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " | "))
		}
		return "unknown: " + strings.Join(reads, "; ")
	case !result.Value.Exists():
		return "none"
	default:
		text, err := result.Value.JSON()
		if err != nil {
			return "not JSON: " + result.Value.Text()
		}
		return text
	}
}
