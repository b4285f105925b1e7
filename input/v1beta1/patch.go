package v1beta1

import "slices"

// A ResourcePatch is a patch of an entry.
type ResourcePatch struct {
	// Type selects the source and the destination.
	// +kubebuilder:default=FromCompositeFieldPath
	Type ResourcePatchType `json:"type,omitempty"`

	// PatchSetName is the patch set that a patch of type PatchSet applies.
	PatchSetName string `json:"patchSetName,omitempty"`

	Patch `json:",inline"`
}

// A PatchSetPatch is a patch of a patch set. Sets do not nest.
type PatchSetPatch struct {
	// Type selects the source and the destination.
	// +kubebuilder:default=FromCompositeFieldPath
	Type PatchSetPatchType `json:"type,omitempty"`

	Patch `json:",inline"`
}

// An EnvironmentPatch is a patch between the XR and the environment.
type EnvironmentPatch struct {
	// Type selects the direction.
	// +kubebuilder:default=FromCompositeFieldPath
	Type EnvironmentPatchType `json:"type,omitempty"`

	Patch `json:",inline"`
}

// A SecretPatch is a patch from the XR to the name or namespace of its connection Secret.
type SecretPatch struct {
	// Type says whether one field is read, or several.
	// +kubebuilder:default=FromCompositeFieldPath
	Type SecretPatchType `json:"type,omitempty"`

	Patch `json:",inline"`
}

// The patch types. They are untyped because each list takes its own choice of them.
const (
	FromCompositeFieldPath   = "FromCompositeFieldPath"
	CombineFromComposite     = "CombineFromComposite"
	ToCompositeFieldPath     = "ToCompositeFieldPath"
	CombineToComposite       = "CombineToComposite"
	FromEnvironmentFieldPath = "FromEnvironmentFieldPath"
	CombineFromEnvironment   = "CombineFromEnvironment"
	ToEnvironmentFieldPath   = "ToEnvironmentFieldPath"
	CombineToEnvironment     = "CombineToEnvironment"
	FromContextFieldPath     = "FromContextFieldPath"
	CombineFromContext       = "CombineFromContext"
	ToContextFieldPath       = "ToContextFieldPath"
	CombineToContext         = "CombineToContext"
	PatchSetReference        = "PatchSet"
)

var patchTypes = []string{
	FromCompositeFieldPath, CombineFromComposite, ToCompositeFieldPath, CombineToComposite,
	FromEnvironmentFieldPath, CombineFromEnvironment, ToEnvironmentFieldPath, CombineToEnvironment,
	FromContextFieldPath, CombineFromContext, ToContextFieldPath, CombineToContext,
	PatchSetReference,
}

// patchTypesThrough returns the patch types up to the given one. Each list takes all that a simpler one does.
func patchTypesThrough[T ~string](last string) []T {
	types := make([]T, slices.Index(patchTypes, last)+1)
	for i := range types {
		types[i] = T(patchTypes[i])
	}
	return types
}

// A ResourcePatchType is a type of patch that an entry may have.
// +kubebuilder:validation:Enum=FromCompositeFieldPath;CombineFromComposite;ToCompositeFieldPath;CombineToComposite;FromEnvironmentFieldPath;CombineFromEnvironment;ToEnvironmentFieldPath;CombineToEnvironment;FromContextFieldPath;CombineFromContext;ToContextFieldPath;CombineToContext;PatchSet
type ResourcePatchType string

// Values returns the enum's values.
func (ResourcePatchType) Values() []ResourcePatchType {
	return patchTypesThrough[ResourcePatchType](PatchSetReference)
}

// A PatchSetPatchType is a type of patch that a patch set may have.
// +kubebuilder:validation:Enum=FromCompositeFieldPath;CombineFromComposite;ToCompositeFieldPath;CombineToComposite;FromEnvironmentFieldPath;CombineFromEnvironment;ToEnvironmentFieldPath;CombineToEnvironment;FromContextFieldPath;CombineFromContext;ToContextFieldPath;CombineToContext
type PatchSetPatchType string

// Values returns the enum's values.
func (PatchSetPatchType) Values() []PatchSetPatchType {
	return patchTypesThrough[PatchSetPatchType](CombineToContext)
}

// An EnvironmentPatchType is a type of patch between the XR and the environment.
// +kubebuilder:validation:Enum=FromCompositeFieldPath;CombineFromComposite;ToCompositeFieldPath;CombineToComposite;FromEnvironmentFieldPath;CombineFromEnvironment;ToEnvironmentFieldPath;CombineToEnvironment
type EnvironmentPatchType string

// Values returns the enum's values.
func (EnvironmentPatchType) Values() []EnvironmentPatchType {
	return patchTypesThrough[EnvironmentPatchType](CombineToEnvironment)
}

// A SecretPatchType is a type of patch to a connection Secret's reference.
// +kubebuilder:validation:Enum=FromCompositeFieldPath;CombineFromComposite
type SecretPatchType string

// Values returns the enum's values.
func (SecretPatchType) Values() []SecretPatchType {
	return patchTypesThrough[SecretPatchType](CombineFromComposite)
}

// A Patch is what the patches of every list have in common.
type Patch struct {
	// Condition is a CEL expression. If it is false the patch is skipped.
	Condition string `json:"condition,omitempty"`

	// FromFieldPath is the field to read.
	FromFieldPath string `json:"fromFieldPath,omitempty"`

	// Expression is a CEL expression that gives the value, instead of fromFieldPath.
	Expression string `json:"expression,omitempty"`

	// Value is a fixed value, instead of fromFieldPath.
	Value *JSON `json:"value,omitempty"`

	// Combine joins several fields into one string, for the Combine types.
	Combine *Combine `json:"combine,omitempty"`

	// Default replaces a missing source or an unknown expression, before transforms.
	Default *JSON `json:"default,omitempty"`

	// Transforms change the value, in order.
	Transforms []Transform `json:"transforms,omitempty"`

	// ToFieldPath is the field to write. It defaults to fromFieldPath.
	ToFieldPath *string `json:"toFieldPath,omitempty"`

	// Policy says what happens if the source is missing, and how the value is written.
	Policy *Policy `json:"policy,omitempty"`
}

// Combine joins several fields into one string.
type Combine struct {
	// Variables are the fields, in the order of the format's verbs.
	// +required
	// +kubebuilder:validation:MinItems=1
	Variables []Variable `json:"variables"`

	// Strategy says how they are combined.
	// +required
	Strategy CombineStrategy `json:"strategy"`

	// String configures the strategy string.
	// +required
	String *CombineString `json:"string"`
}

// A CombineStrategy is a way to combine values.
// +kubebuilder:validation:Enum=string
type CombineStrategy string

// The combine strategies.
const (
	StrategyString CombineStrategy = "string"
)

// Values returns the enum's values.
func (CombineStrategy) Values() []CombineStrategy {
	return []CombineStrategy{StrategyString}
}

// CombineString formats several values.
type CombineString struct {
	// Format is a Go format string.
	// +required
	Format *string `json:"fmt"`
}

// A Variable is one field of a Combine.
type Variable struct {
	// FromFieldPath is the field to read.
	// +required
	FromFieldPath string `json:"fromFieldPath"`

	// Default replaces a missing field, before transforms.
	Default *JSON `json:"default,omitempty"`

	// Transforms change the value, in order.
	Transforms []Transform `json:"transforms,omitempty"`
}

// A Policy says how a patch reads and writes.
type Policy struct {
	// FromFieldPath is Required to hold a new resource back until the source exists, and Optional to create it even
	// while an expression is unknown. With neither, a missing field is skipped and an unknown value is waited for.
	FromFieldPath SourcePolicy `json:"fromFieldPath,omitempty"`

	// ToFieldPath says whether the value replaces its target or is merged into it. It defaults to what mergeOptions
	// says, else to Replace.
	ToFieldPath TargetPolicy `json:"toFieldPath,omitempty"`

	// MergeOptions is how native Compositions ask for a merge.
	MergeOptions *MergeOptions `json:"mergeOptions,omitempty"`

	// Update is Skip to keep the field's observed value once it has one.
	// +kubebuilder:default=Apply
	Update UpdatePolicy `json:"update,omitempty"`
}

// A SourcePolicy says what happens if the source is missing.
// +kubebuilder:validation:Enum=Optional;Required
type SourcePolicy string

// The source policies.
const (
	SourceOptional SourcePolicy = "Optional"
	SourceRequired SourcePolicy = "Required"
)

// Values returns the enum's values.
func (SourcePolicy) Values() []SourcePolicy {
	return []SourcePolicy{SourceOptional, SourceRequired}
}

// A TargetPolicy says whether a value replaces its target or is merged into it.
// MergeObject and AppendArray are older spellings.
// +kubebuilder:validation:Enum=Replace;MergeObjects;MergeObjectsAppendArrays;ForceMergeObjects;ForceMergeObjectsAppendArrays;MergeObject;AppendArray
type TargetPolicy string

// The target policies.
const (
	PolicyReplace                       TargetPolicy = "Replace"
	PolicyMergeObjects                  TargetPolicy = "MergeObjects"
	PolicyMergeObjectsAppendArrays      TargetPolicy = "MergeObjectsAppendArrays"
	PolicyForceMergeObjects             TargetPolicy = "ForceMergeObjects"
	PolicyForceMergeObjectsAppendArrays TargetPolicy = "ForceMergeObjectsAppendArrays"
	PolicyMergeObject                   TargetPolicy = "MergeObject"
	PolicyAppendArray                   TargetPolicy = "AppendArray"
)

// Values returns the enum's values.
func (TargetPolicy) Values() []TargetPolicy {
	return []TargetPolicy{
		PolicyReplace, PolicyMergeObjects, PolicyMergeObjectsAppendArrays, PolicyForceMergeObjects,
		PolicyForceMergeObjectsAppendArrays, PolicyMergeObject, PolicyAppendArray,
	}
}

// MergeOptions are the merge settings of native Compositions.
type MergeOptions struct {
	// KeepMapValues keeps the target's value if both maps have a key.
	KeepMapValues bool `json:"keepMapValues,omitempty"`

	// AppendSlice appends to lists instead of replacing them.
	AppendSlice bool `json:"appendSlice,omitempty"`
}
