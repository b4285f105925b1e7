// Package program compiles an input into an immutable program, or into a list of all its problems, and caches the outcome.
package program

import (
	"strings"
	"time"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// DefaultTTL is a response's TTL, unless the input gives one.
const DefaultTTL = time.Minute

// A Program is a valid input, ready to run. Concurrent requests share it, so nothing in it may be changed.
type Program struct {
	Condition    *Expression
	Vars         *Vars
	Requirements []Requirement
	Validations  []Validation
	PatchSets    []PatchSet
	Environment  []Patch
	Entries      []Entry
	// Status has a patch for each field of the status template that stands alone.
	Status           []Patch
	Secret           *SecretReference
	StatusConditions []StatusCondition
	OriginLabels     bool
	CRDs             v1beta1.CRDPolicy
	TTL              time.Duration

	// Renaming has the entries with a resourceName.
	Renaming []*Entry
	// ForcesMerges says that some patch merges over what its target has.
	ForcesMerges bool

	named map[string][]*Entry
	bytes int
}

// Named returns the entries that have a name, in order.
func (p *Program) Named(name string) []*Entry { return p.named[name] }

// Names returns the names of the entries, in order.
func (p *Program) Names() []string {
	names := make([]string, len(p.Entries))
	for i := range p.Entries {
		names[i] = p.Entries[i].Name
	}
	return names
}

// A Path is a field path. A malformed one has an Err, which is fatal only when the path is used.
type Path struct {
	Text     string
	Segments value.Path
	Err      error
	// Plain says that it has no wildcard and no filter.
	Plain bool
}

// An Entry is an item of the input's resources.
type Entry struct {
	Place Place
	Name  string
	Index int
	// ResourceName is nil for the default.
	ResourceName *Template
	Vars         *Vars
	// Base is absent for an entry that patches what is already desired. If there is a Template, it is the part of that
	// which has no expressions. BasePlace is where either stands.
	Base      value.Value
	Template  *Template
	BasePlace Place
	// IsCRD and IsSecret say that the base is one, or wraps one.
	IsCRD, IsSecret bool
	Condition       *Expression
	ForEach         *ForEach
	Select          *Selector
	DependsOn       []string
	Patches         []Patch
	Checks          []Check
	Details         []Detail
	// Update and Delete are empty where the input leaves them to their defaults.
	Update v1beta1.UpdatePolicy
	Delete v1beta1.DeletePolicy

	// readsSelf has the patches whose expressions read self through the entry's vars.
	readsSelf map[*Expression]bool
}

// ReadsResource reports whether a patch of the entry has nothing to read until the entry's resource exists.
func (e *Entry) ReadsResource(p *Patch) bool {
	return p.ReadsResource || e != nil && p.From == Resource && e.readsSelf[p.Expression]
}

// CouldName reports whether an entry without select could give a resource a name.
func (e *Entry) CouldName(name string) bool {
	switch {
	case e.ResourceName != nil:
		return e.ResourceName.CouldGive(name)
	case e.ForEach != nil:
		return len(name) > len(e.Name)+1 && name[len(e.Name)] == '-' && strings.HasPrefix(name, e.Name)
	}
	return name == e.Name
}

// ForEach is a loop. It has an In, or else a Matrix in the order of its names. Key is nil for the default.
type ForEach struct {
	In, Key *Expression
	Matrix  []Member
}

// A Validation is a rule that the XR must meet. Message may be nil.
type Validation struct {
	Rule    *Expression
	Message *Template
}

// A Selector matches desired resources. An empty term matches all.
type Selector struct {
	APIVersion, Kind string
	Labels           map[string]string
	Name             *limit.Regexp
}

// A PatchSet is a named list of patches.
type PatchSet struct {
	Place   Place
	Name    string
	Patches []Patch
	// usesEach says that the set can run only under a forEach.
	usesEach bool
	// varsReads are checked against the variables of each entry that uses the set.
	varsReads []varsRead
}

// A Patch has a Set, or else one of Source, Expression, Value, Template and Combine.
type Patch struct {
	Place     Place
	Type      string
	Condition *Expression
	Set       *PatchSet

	Source     *Path
	Expression *Expression
	Value      *value.Value
	Template   *Template
	Combine    *Combine
	Default    *value.Value
	Transforms []Transform
	Target     *Path

	From, To Location
	// ReadsResource says that the patch has nothing to read until the entry's resource exists.
	ReadsResource bool
	// Required and Optional say that its policy spells that out.
	Required, Optional bool
	// Once says that the patch leaves an observed value as it is.
	Once bool
	// Merges says that the value is merged into its target, with MergeOptions.
	Merges       bool
	MergeOptions value.MergeOptions
}

// ReadsFieldPaths reports whether the patch's source is a field path, or a combine of them.
func (p *Patch) ReadsFieldPaths() bool { return p.Source != nil || p.Combine != nil }

// NamesSecret reports whether the target is one of the two fields of a Secret's reference.
func (p *Patch) NamesSecret() bool {
	path := p.Target.Segments
	return len(path) == 1 && (path[0].Field == "name" || path[0].Field == "namespace")
}

// OutsideStatus reports whether the patch writes to a part of the XR that Crossplane does not store.
func (p *Patch) OutsideStatus() bool {
	return p.To == XR && len(p.Target.Segments) > 0 && p.Target.Segments[0].Field != "status"
}

// Combine formats several variables.
type Combine struct {
	Variables []Variable
	Format    *transform.Format
}

// A Variable is one value of a Combine.
type Variable struct {
	Source     *Path
	Default    *value.Value
	Transforms []Transform
	// Printed says that the format uses the value, which therefore must not be null.
	Printed bool
}

// A Transform has a Run or an Expression.
type Transform struct {
	// Type is the transform's type, with its operation where it has several: "map", "string Format".
	Type       string
	Run        transform.Func
	Expression *Expression
	// TakesNull says that null is a value to it, not a missing source.
	TakesNull bool
	// ParsesText says that it fails on all strings but those of one form, such as base64.
	ParsesText bool
	// Kind is Type without the operation.
	Kind v1beta1.TransformType
	// Format is set for a string Format, and Lookup for a map or a match.
	Format *transform.Format
	Lookup *Lookup
	// Regexp and Group are set for a string Regexp.
	Regexp *limit.Regexp
	Group  int
}

// A Check is a readiness check.
type Check struct {
	Type v1beta1.ReadinessType
	Path *Path
	// Want is the value that the field must have, or for MatchCondition the status.
	Want          value.Value
	ConditionType string
	Expression    *Expression
}

// A Detail is a connection detail.
type Detail struct {
	Place Place
	Name  string
	Type  v1beta1.DetailType
	// Text is the key for FromConnectionSecretKey, and the value for FromValue.
	Text       string
	Path       *Path
	Expression *Expression
	Transforms []Transform
}

// A SecretReference names a v2 XR's connection Secret.
type SecretReference struct {
	Name, Namespace string
	Patches         []Patch
}

// A Requirement asks for existing resources. It has a MatchName or a MatchLabels.
type Requirement struct {
	Place                             Place
	Name, APIVersion, Kind            string
	MatchName, MatchLabels, Namespace *Expression
}

// A StatusCondition is a condition to set on the XR.
type StatusCondition struct {
	Type, Reason    string
	Status, Message *Expression
	ToClaim         bool
}
