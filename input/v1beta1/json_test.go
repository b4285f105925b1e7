package v1beta1_test

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

func TestJSONRoundTrip(t *testing.T) {
	for seed := range 200 {
		want := valuetest.New(seed).Value(3)
		text, _ := json.Marshal(want) // It is plain JSON.
		var j v1beta1.JSON
		if err := json.Unmarshal(text, &j); err != nil || j.Message != valuetest.Lazy(want).Message() {
			t.Fatalf("%s is read as %q, %v", text, j.Message, err)
		}
		again, err := json.Marshal(j)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, valuetest.JSON(string(again))); diff != "" {
			t.Fatalf("seed %d: -want +got:\n%s", seed, diff)
		}
	}
}

func TestJSONEdges(t *testing.T) {
	if text, err := json.Marshal(v1beta1.JSON{}); err != nil || string(text) != "null" {
		t.Errorf("the zero value is %s, %v; want null", text, err)
	}
	if text, err := json.Marshal(v1beta1.JSON{Message: "\x1a\x05a"}); err == nil {
		t.Errorf("a cut message is written as %s", text)
	}
	if err := json.Unmarshal([]byte("1e999"), new(v1beta1.JSON)); err == nil {
		t.Error("a number that is out of range is read")
	}
}
