package missing

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"sigs.k8s.io/yaml"
)

// An object is a JSON object.
type object = map[string]any

// A part is one half of a scenario. Its value is always the string "live", and "stale" stands for a wrong one.
type part struct {
	Name string `json:"name"`
	// Steps are the inputs of its pipeline steps.
	Steps []object `json:"steps"`
	// Provide is what providers and people do so that it settles, in order. Each is a test step's given.
	Provide []object `json:"provide"`
	// Losses each take away something that Provide gives back.
	Losses []object `json:"losses"`

	// Resources are all that it composes once settled, each with values by field path. A null stands for no field.
	Resources map[string]object `json:"resources"`
	// XR has the XR's values once settled, by field path. They have to hold throughout.
	XR object `json:"xr"`

	// Spare are resources that the test does not delete. Most are created before all their fields are known, so
	// they would rightly be updated later.
	Spare []string `json:"spare"`
	// Constant says that another value rightly changes nothing.
	Constant bool `json:"constant"`
}

// A carrier brings the value to the field "value" of an object, the box.
type carrier struct {
	part

	// Box is an expression for the box.
	Box string `json:"box"`
	// From and Path are the box's source, as in a patch's type, and its field path there. Both are empty if it has none.
	From string `json:"from"`
	Path string `json:"path"`

	Leaves gap `json:"leaves"`
	// ThisStep says that only later entries of the carrier's last step can read the box.
	ThisStep bool `json:"thisStep"`
	// WipesStatus says that the value is lost with all of the XR's status.
	WipesStatus bool `json:"wipesStatus"`
}

// A gap is what a carrier leaves in the box while the value is missing.
type gap string

const (
	nothing gap = "nothing"
	mark    gap = "mark"
	// A Required field path marks its target only for expressions. Field paths find what was there before.
	markOverNothing gap = "markOverNothing"
	markOverDefault gap = "markOverDefault"
	// An unknown variable is like a mark, but that a patch's default stands in for it, as for any unknown expression.
	unknownVariable gap = "unknownVariable"
	// The XR's status keeps the value, and has none until it first arrives.
	liveValue gap = "liveValue"
)

// A use reads the box. In its steps, $BOX, $FROM and $PATH stand for the carrier's fields.
type use struct {
	part

	Reads reader `json:"reads"`
	// LaterStep says that it cannot be in the carrier's step: it reads before or outside that step's entries, or needs
	// a step of its own first.
	LaterStep bool `json:"laterStep"`
	// Fatal is part of the fatal result that the use gives for a missing value with no mark, if it does.
	Fatal string `json:"fatal"`
}

func (u use) byPath() bool { return u.Reads == requiredPath || u.Reads == lenientPath }

// A reader is how a use reads the value.
type reader string

const (
	expression   reader = "expression"
	requiredPath reader = "requiredPath"
	// These take an absent value for an answer: they have a fallback, are optional, or read the whole box.
	lenientExpression reader = "lenientExpression"
	lenientPath       reader = "lenientPath"
	patchDefault      reader = "patchDefault"
)

// load reads a table's rows. Its other top-level field, shared, holds YAML anchors.
func load[Row carrier | use](t *testing.T, file string) []Row {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	// Strict YAML decoding would reject a key that overrides a merged one.
	if text, err = yaml.YAMLToJSON(text); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	var table struct {
		Shared json.RawMessage `json:"shared"`
		Rows   []Row           `json:"rows"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&table); err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	return table.Rows
}
