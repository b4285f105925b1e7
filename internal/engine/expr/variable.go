package expr

import (
	"fmt"
	"math/bits"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Variable is a name that an expression may read.
type Variable uint8

// The variables.
const (
	// NoVariable stands for a value that the expression has made itself.
	NoVariable Variable = iota
	XR
	Environment
	Context
	Resources
	Required
	Items
	Self
	Each
	Value
	Observed
	Desired
	Secrets
	Vars

	variableCount = iota
)

var variables = [variableCount]struct {
	name, where string
	shape       shape
}{
	XR:          {name: "xr", where: "wherever there is an XR"},
	Environment: {name: "environment", where: "wherever there is an XR"},
	Context:     {name: "context", where: "wherever there is an XR"},
	Resources:   {name: "resources", where: "wherever there is an XR"},
	Required:    {name: "required", where: "after requiredResources are fetched"},
	Items:       {name: "items", where: "in entries after one with forEach, and in status and statusConditions"},
	Self:        {name: "self", where: "in an entry of resources or a patch set"},
	Each:        {name: "each", where: "under forEach, and in patch sets that are used there"},
	Value:       {name: "value", where: "in a cel transform"},
	Observed:    {name: "observed", where: "in a condition", shape: shapeState},
	Desired:     {name: "desired", where: "in a condition", shape: shapeState},
	Secrets:     {name: "secrets", where: "in connectionDetails, and under data and stringData in the template of a v1 Secret"},
	Vars:        {name: "vars", where: "wherever there is an XR"},
}

// String returns the variable's name in CEL.
func (v Variable) String() string { return variables[v].name }

func variableNamed(name string) (Variable, bool) {
	for v := range Variable(variableCount) {
		if v != NoVariable && v.String() == name {
			return v, true
		}
	}
	return 0, false
}

// A Scope is a set of variables. Scopes combine with |.
type Scope uint16

// NewScope returns the set of these variables.
func NewScope(vs ...Variable) Scope {
	var s Scope
	for _, v := range vs {
		s |= 1 << v
	}
	return s
}

// Has reports whether the variable is in the set.
func (s Scope) Has(v Variable) bool { return s&(1<<v) != 0 }

// First returns the first variable of a set that is not empty.
func (s Scope) First() Variable { return Variable(bits.TrailingZeros16(uint16(s))) }

// Marks has the parts of a variable that are not known, whatever they hold, each with the reason.
type Marks = value.Tree[fmt.Stringer]

// Variables gives an expression what it reads.
type Variables interface {
	// Variable returns a variable's value, and its marks or nil. One evaluation asks at most once for each, and only
	// when it reads it. An Absent value makes the read unknown. Containers should come from an arena, or each
	// evaluation decodes them again.
	Variable(v Variable) (value.Value, *Marks)
}
