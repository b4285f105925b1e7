package v1beta1

// An Entry composes a resource, or patches resources that are already desired.
type Entry struct {
	// Name identifies the resource within the Composition. Renaming an entry replaces its resource, unless
	// resourceName keeps the old name.
	// +required
	Name string `json:"name"`

	// ResourceName is a template for the resource's name within the Composition, instead of NAME or NAME-KEY.
	ResourceName string `json:"resourceName,omitempty"`

	// Vars are named templates, which the entry's expressions read as vars.NAME. They are evaluated for each item.
	Vars map[string]JSON `json:"vars,omitempty"`

	// Condition is a CEL expression. If it is false the resource is left out, and so deleted. If it is unknown, an
	// existing resource is kept as it is and a new one is held back.
	Condition string `json:"condition,omitempty"`

	// ForEach composes one resource, NAME-KEY, for each item of a list, a map or a matrix.
	ForEach *ForEach `json:"forEach,omitempty"`

	// Template is the resource, whose strings and keys may hold ${EXPRESSION}. While any of them is unknown, a new
	// resource is held back and an existing one is kept as it is. Patches run afterwards.
	// +kubebuilder:validation:Type=object
	Template *JSON `json:"template,omitempty"`

	// Base, instead of a template, is the resource exactly as it is written. With neither, the entry patches what an
	// earlier step or entry composed.
	// +kubebuilder:validation:Type=object
	Base *JSON `json:"base,omitempty"`

	// Select, instead of a base, applies the entry to each matching resource that is desired so far.
	Select *Selector `json:"select,omitempty"`

	// DependsOn names the entries or resources that must be ready before this one is created.
	DependsOn []string `json:"dependsOn,omitempty"`

	// Patches run in order.
	Patches []ResourcePatch `json:"patches,omitempty"`

	// ReadinessChecks must all pass for the resource to be ready. By default its Ready condition must be True.
	ReadinessChecks []ReadinessCheck `json:"readinessChecks,omitempty"`

	// ConnectionDetails are taken from the resource once it exists, and given to the XR.
	ConnectionDetails []ConnectionDetail `json:"connectionDetails,omitempty"`

	// Lifecycle says whether the resource is updated and deleted.
	Lifecycle *Lifecycle `json:"lifecycle,omitempty"`
}

// ForEach is a loop.
type ForEach struct {
	// In is a CEL expression that gives a list or a map.
	In string `json:"in,omitempty"`

	// Matrix, instead of in, has named templates that each give a list. There is an item for each combination.
	Matrix map[string]JSON `json:"matrix,omitempty"`

	// Key is a CEL expression that identifies an item. It defaults to the map key, the scalar itself or its name field,
	// and for a matrix to those of its parts, joined with dashes.
	Key string `json:"key,omitempty"`
}

// A Selector matches the desired resources that match all its fields.
type Selector struct {
	// APIVersion of the resources.
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind of the resources.
	Kind string `json:"kind,omitempty"`

	// MatchLabels are labels that the resources have.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`

	// NameRegexp is searched for in each resource's name within the Composition.
	NameRegexp string `json:"nameRegexp,omitempty"`
}

// A Lifecycle says what may happen to a resource once it exists.
type Lifecycle struct {
	// Update is Skip to create the resource once and keep it as it is. It defaults to Apply. For a CRD, crds sets it.
	Update UpdatePolicy `json:"update,omitempty"`

	// Delete is Skip to keep the resource until you delete it yourself. It defaults to Delete, and for a CRD to Skip.
	Delete DeletePolicy `json:"delete,omitempty"`
}

// An UpdatePolicy says whether an existing resource or field is changed.
// +kubebuilder:validation:Enum=Apply;Skip
type UpdatePolicy string

// The update policies.
const (
	UpdateApply UpdatePolicy = "Apply"
	UpdateSkip  UpdatePolicy = "Skip"
)

// Values returns the enum's values.
func (UpdatePolicy) Values() []UpdatePolicy {
	return []UpdatePolicy{UpdateApply, UpdateSkip}
}

// A DeletePolicy says whether a resource that is no longer wanted is deleted.
// +kubebuilder:validation:Enum=Delete;Skip
type DeletePolicy string

// The delete policies.
const (
	DeleteDelete DeletePolicy = "Delete"
	DeleteSkip   DeletePolicy = "Skip"
)

// Values returns the enum's values.
func (DeletePolicy) Values() []DeletePolicy {
	return []DeletePolicy{DeleteDelete, DeleteSkip}
}

// A ReadinessCheck is one test of an observed resource.
type ReadinessCheck struct {
	// Type of the check.
	// +required
	Type ReadinessType `json:"type"`

	// FieldPath is the field that NonEmpty, MatchString, MatchInteger, MatchTrue and MatchFalse look at.
	FieldPath *string `json:"fieldPath,omitempty"`

	// MatchString is the string that the field must equal, for the type MatchString.
	MatchString *string `json:"matchString,omitempty"`

	// MatchInteger is the number that the field must equal, for the type MatchInteger.
	MatchInteger *int64 `json:"matchInteger,omitempty"`

	// MatchCondition is the condition that the resource must have, for the type MatchCondition.
	MatchCondition *MatchCondition `json:"matchCondition,omitempty"`

	// Expression is the CEL expression that must be true, for the type Expression.
	Expression string `json:"expression,omitempty"`
}

// A ReadinessType is a kind of readiness check.
// +kubebuilder:validation:Enum=None;NonEmpty;MatchString;MatchInteger;MatchTrue;MatchFalse;MatchCondition;Expression;Auto
type ReadinessType string

// The readiness types.
const (
	ReadinessNone           ReadinessType = "None"
	ReadinessNonEmpty       ReadinessType = "NonEmpty"
	ReadinessMatchString    ReadinessType = "MatchString"
	ReadinessMatchInteger   ReadinessType = "MatchInteger"
	ReadinessMatchTrue      ReadinessType = "MatchTrue"
	ReadinessMatchFalse     ReadinessType = "MatchFalse"
	ReadinessMatchCondition ReadinessType = "MatchCondition"
	ReadinessExpression     ReadinessType = "Expression"
	ReadinessAuto           ReadinessType = "Auto"
)

// Values returns the enum's values.
func (ReadinessType) Values() []ReadinessType {
	return []ReadinessType{
		ReadinessNone, ReadinessNonEmpty, ReadinessMatchString, ReadinessMatchInteger, ReadinessMatchTrue,
		ReadinessMatchFalse, ReadinessMatchCondition, ReadinessExpression, ReadinessAuto,
	}
}

// MatchCondition is a status condition to wait for.
type MatchCondition struct {
	// Type of the condition.
	// +kubebuilder:default=Ready
	Type string `json:"type,omitempty"`

	// Status that it must have. An absent condition is Unknown.
	// +kubebuilder:default="True"
	Status string `json:"status,omitempty"`
}

// A ConnectionDetail is one key of the XR's connection details.
type ConnectionDetail struct {
	// Name of the key. It defaults to fromConnectionSecretKey.
	Name string `json:"name,omitempty"`

	// Type defaults to match the first of value, fromConnectionSecretKey, fromFieldPath and expression that is set.
	Type DetailType `json:"type,omitempty"`

	// FromConnectionSecretKey is a key of the resource's own connection details.
	FromConnectionSecretKey *string `json:"fromConnectionSecretKey,omitempty"`

	// FromFieldPath is a field of the observed resource.
	FromFieldPath *string `json:"fromFieldPath,omitempty"`

	// Value is a fixed string.
	Value *string `json:"value,omitempty"`

	// Expression is a CEL expression, which may read secrets.
	Expression string `json:"expression,omitempty"`

	// Transforms change the value, in order.
	Transforms []Transform `json:"transforms,omitempty"`
}

// A DetailType says where a connection detail comes from.
// +kubebuilder:validation:Enum=FromConnectionSecretKey;FromFieldPath;FromValue;FromExpression
type DetailType string

// The connection detail types.
const (
	DetailFromConnectionSecretKey DetailType = "FromConnectionSecretKey"
	DetailFromFieldPath           DetailType = "FromFieldPath"
	DetailFromValue               DetailType = "FromValue"
	DetailFromExpression          DetailType = "FromExpression"
)

// Values returns the enum's values.
func (DetailType) Values() []DetailType {
	return []DetailType{DetailFromConnectionSecretKey, DetailFromFieldPath, DetailFromValue, DetailFromExpression}
}
