// Package v1beta1 is the function's input. It is the one source of the CRD, the JSON Schema, defaults and enums.
//
// Each enum type has a Values method. Where the enum has a default, that comes first.
//
// +groupName=pt.fn.crossplane.io
// +versionName=v1beta1
// +kubebuilder:validation:Optional
package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Resources says which resources to compose, and how to patch them. It is the input of a pipeline step, and is never
// stored as an object of its own.
//
// +kubebuilder:object:root=true
// +kubebuilder:storageversion
// +kubebuilder:resource:categories=crossplane
type Resources struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Condition is a CEL expression. If it is false, the step changes nothing.
	Condition string `json:"condition,omitempty"`

	// Vars are named templates, which expressions read as vars.NAME.
	Vars map[string]JSON `json:"vars,omitempty"`

	// Validations are rules that the XR must satisfy. If one is false, the result is fatal.
	Validations []Validation `json:"validations,omitempty"`

	// RequiredResources are existing resources that Crossplane fetches for expressions to read, as required.NAME.
	RequiredResources []RequiredResource `json:"requiredResources,omitempty"`

	// PatchSets are named lists of patches for entries to share.
	PatchSets []PatchSet `json:"patchSets,omitempty"`

	// Environment has the patches between the XR and the environment, which run first.
	Environment *Environment `json:"environment,omitempty"`

	// Resources are the entries, which run in order.
	Resources []Entry `json:"resources,omitempty"`

	// WriteConnectionSecretToRef names the Secret that holds a v2 XR's connection details, unless the XR names one.
	WriteConnectionSecretToRef *SecretReference `json:"writeConnectionSecretToRef,omitempty"`

	// Status is a template that is merged over the XR's status. A field that is unknown keeps its live value.
	// +kubebuilder:validation:Type=object
	Status *JSON `json:"status,omitempty"`

	// StatusConditions are conditions to set on the XR.
	StatusConditions []StatusCondition `json:"statusConditions,omitempty"`

	// OriginLabels labels each resource that has an entry with its XR's kind, name and namespace, and its own name.
	OriginLabels bool `json:"originLabels,omitempty"`

	// CRDs says how entries that compose a CustomResourceDefinition treat it. None is deleted by default.
	// +kubebuilder:default=CreateReplace
	CRDs CRDPolicy `json:"crds,omitempty"`

	// TTL is how soon Crossplane reconciles the XR again, and how long it may cache the response, such as 30s or 5m.
	// +kubebuilder:default="1m"
	TTL string `json:"ttl,omitempty"`
}

// A Validation is a rule that the XR must satisfy.
type Validation struct {
	// Expression is a CEL expression that must not be false. It cannot read resources.
	// +required
	Expression string `json:"expression"`

	// Message is a template for what to tell the XR's author. It defaults to the expression.
	Message string `json:"message,omitempty"`
}

// A CRDPolicy says whether composed CustomResourceDefinitions are created and updated.
// +kubebuilder:validation:Enum=CreateReplace;Create;Skip
type CRDPolicy string

// The CRD policies.
const (
	CRDsCreateReplace CRDPolicy = "CreateReplace"
	CRDsCreate        CRDPolicy = "Create"
	CRDsSkip          CRDPolicy = "Skip"
)

// Values returns the enum's values.
func (CRDPolicy) Values() []CRDPolicy { return []CRDPolicy{CRDsCreateReplace, CRDsCreate, CRDsSkip} }

// A PatchSet is a list of patches that a patch of type PatchSet applies.
type PatchSet struct {
	// Name is what patchSetName refers to. If two sets have the same name, the last one is used.
	// +required
	Name string `json:"name"`

	// Patches run in order, in the place of the PatchSet patch.
	Patches []PatchSetPatch `json:"patches,omitempty"`
}

// Environment has the patches between the XR and the environment.
type Environment struct {
	// Patches run in order, before any entry.
	Patches []EnvironmentPatch `json:"patches,omitempty"`
}

// A SecretReference names a connection Secret.
type SecretReference struct {
	// Name defaults to XRNAME-connection.
	Name string `json:"name,omitempty"`

	// Namespace is needed only for an XR that has none.
	Namespace string `json:"namespace,omitempty"`

	// Patches write strings from the XR to name or namespace.
	Patches []SecretPatch `json:"patches,omitempty"`
}

// A RequiredResource asks Crossplane for existing resources, by name or by labels.
type RequiredResource struct {
	// Name is the key of the list of matches in the variable required.
	// +required
	Name string `json:"name"`

	// APIVersion of the resources.
	// +required
	APIVersion string `json:"apiVersion"`

	// Kind of the resources.
	// +required
	Kind string `json:"kind"`

	// NameExpression is a CEL expression that gives the resource's name.
	NameExpression string `json:"nameExpression,omitempty"`

	// LabelsExpression is a CEL expression that gives a map of labels to match, instead of a name.
	LabelsExpression string `json:"labelsExpression,omitempty"`

	// NamespaceExpression is a CEL expression that gives the namespace to look in.
	NamespaceExpression string `json:"namespaceExpression,omitempty"`
}

// A StatusCondition is a condition of the XR.
type StatusCondition struct {
	// Type of the condition. Ready and Synced belong to Crossplane.
	// +required
	Type string `json:"type"`

	// Expression is a CEL expression that gives the status: true, false or unknown.
	// +required
	Expression string `json:"expression"`

	// Reason defaults to Available, Unavailable or Pending, depending on the status.
	Reason string `json:"reason,omitempty"`

	// MessageExpression is a CEL expression that gives the message.
	MessageExpression string `json:"messageExpression,omitempty"`

	// Target says whether the XR's claim gets the condition too.
	// +kubebuilder:default=Composite
	Target ConditionTarget `json:"target,omitempty"`
}

// A ConditionTarget says who gets a status condition.
// +kubebuilder:validation:Enum=Composite;CompositeAndClaim
type ConditionTarget string

// The condition targets.
const (
	TargetComposite         ConditionTarget = "Composite"
	TargetCompositeAndClaim ConditionTarget = "CompositeAndClaim"
)

// Values returns the enum's values.
func (ConditionTarget) Values() []ConditionTarget {
	return []ConditionTarget{TargetComposite, TargetCompositeAndClaim}
}
