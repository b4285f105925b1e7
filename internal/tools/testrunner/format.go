package testrunner

// The type of a test file's documents.
const (
	APIVersion = "test.pt.fn.crossplane.io/v1beta1"
	Kind       = "PatchworkTest"
)

// The types below are the one source of the format. Decoding and the JSON Schema both follow them: a field with no
// JSON option is required, an enum tag lists the values of a string field, and no string field may be empty.

// A Test takes one XR through reconciles in a simulated cluster. Paths in it are relative to its file.
type Test struct {
	// APIVersion is the version of the format.
	APIVersion string `json:"apiVersion" enum:"test.pt.fn.crossplane.io/v1beta1"`
	// Kind marks the document as a test.
	Kind string `json:"kind" enum:"PatchworkTest"`
	// Name says what the test shows.
	Name string `json:"name"`

	// Composition is the Composition to test: a path, or the object.
	Composition Source `json:"composition"`
	// XR is the composite resource, or a claim if definitions has its XRD: a path, or the object.
	XR Source `json:"xr"`
	// State is the path of a file or folder with what "kubectl get -o yaml" wrote. The first step starts from the XR
	// and its resources in that state. xr is applied to that XR, or only names it if it has no spec.
	State string `json:"state,omitempty"`
	// Definitions are XRDs and CRDs: paths of files or folders, or objects. They give defaults, and a write that the
	// API server would reject fails the test.
	Definitions []Source `json:"definitions,omitempty"`
	// RequiredResources are other existing resources, which pipeline steps can require or use as credentials: paths of
	// files or folders, or objects.
	RequiredResources []Source `json:"requiredResources,omitempty"`
	// Context is the context that the pipeline starts with.
	Context Object `json:"context,omitempty"`
	// Environment is the environment that the pipeline starts with.
	Environment Object `json:"environment,omitempty"`
	// Nested reconciles each composed resource that is an XR too, if its Composition is given. Its resources have names
	// such as network/vpc.
	Nested bool `json:"nested,omitempty"`
	// SkipSteps names the pipeline steps to skip. Any other step that cannot be run fails the test.
	SkipSteps []string `json:"skipSteps,omitempty"`

	// Steps run in order, until one fails. Each observes the result of the previous one.
	Steps []Step `json:"steps"`
}

// A Source is a path or a Kubernetes object.
type Source any

// An Object is any JSON object.
type Object map[string]any

// A Step changes the cluster, reconciles the XR, and checks the outcome.
type Step struct {
	// Name says what happens in the step.
	Name string `json:"name,omitempty"`
	// Given is what changes before the reconcile. The changes persist in later steps.
	Given Given `json:"given,omitzero"`
	// Settle repeats the reconcile until it changes nothing, and fails if that takes more than ten, or
	// thirty with nested XRs.
	Settle bool `json:"settle,omitempty"`
	// Expect is what must be true afterwards.
	Expect *Expect `json:"expect,omitempty"`
}

// Given is what people and providers do between reconciles.
type Given struct {
	// XR is a JSON merge patch for the XR: maps merge, null removes a field, and other values replace it.
	XR Object `json:"xr,omitempty"`
	// Resources are changes to composed resources that exist, by their names in the Composition. In a name, * matches
	// any characters. Names with a * apply first.
	Resources map[string]Change `json:"resources,omitempty"`
	// Composition replaces the Composition, as a new revision does: a path, or the object.
	Composition Source `json:"composition,omitempty"`
	// RequiredResources replace all the required resources.
	RequiredResources []Source `json:"requiredResources,omitempty"`
	// Context is a JSON merge patch for the context that the pipeline starts with.
	Context Object `json:"context,omitempty"`
	// Environment is a JSON merge patch for the environment that the pipeline starts with.
	Environment Object `json:"environment,omitempty"`
}

// A Change is what a provider or a person does to a composed resource.
type Change struct {
	// Ready sets the resource's Ready condition.
	Ready *bool `json:"ready,omitempty"`
	// Status is a JSON merge patch for the resource's status. It must match the resource's CRD, if that is in definitions.
	Status Object `json:"status,omitempty"`
	// Merge is a JSON merge patch for the whole resource, from a field manager that is not Crossplane.
	Merge Object `json:"merge,omitempty"`
	// ConnectionDetails replace the resource's connection details, as plain text. Crossplane finds them through its
	// spec.writeConnectionSecretToRef, so the resource must set that.
	ConnectionDetails map[string]string `json:"connectionDetails,omitempty"`
	// Delete removes the resource from the cluster.
	Delete bool `json:"delete,omitempty"`
}

// Expect is what a step checks. Lists of names are in any order.
type Expect struct {
	// XR has checks of the XR.
	XR *XRChecks `json:"xr,omitempty"`
	// Resources has checks of composed resources as the cluster stores them, by their names in the Composition.
	Resources map[string]ResourceChecks `json:"resources,omitempty"`
	// ResourceNames are all the composed resources that exist.
	ResourceNames []string `json:"resourceNames,omitempty"`
	// Created are all the resources that the step creates.
	Created []string `json:"created,omitempty"`
	// Updated are all the resources that existed before the step, and that it changes.
	Updated []string `json:"updated,omitempty"`
	// Deleted are all the resources that the step deletes.
	Deleted []string `json:"deleted,omitempty"`
	// Orphaned are all the resources that the step orphans, for example when their kind changes.
	Orphaned []string `json:"orphaned,omitempty"`
	// ConnectionDetails are all the XR's connection details that its XRD allows, as plain text.
	ConnectionDetails map[string]string `json:"connectionDetails,omitempty"`
	// Environment has checks of the environment that the pipeline ends with.
	Environment *FieldChecks `json:"environment,omitempty"`
	// Context has checks of the context that the pipeline ends with.
	Context *FieldChecks `json:"context,omitempty"`

	// Results must be among the reconcile's results.
	Results []Result `json:"results,omitempty"`
	// NoOtherWarnings fails the step on a warning that matches none of results.
	NoOtherWarnings bool `json:"noOtherWarnings,omitempty"`
	// Fatal is a string that a fatal result must contain. Without it, a fatal result fails the step.
	Fatal string `json:"fatal,omitempty"`
	// Refused is a string that every rejection by the API server must contain. There must be at least one. Without
	// it, a rejection fails the step.
	Refused string `json:"refused,omitempty"`

	// Golden is the path of a file with what "patchwork render" would print. Its name ends in .golden.yaml, and
	// "patchwork test --update" writes it.
	Golden string `json:"golden,omitempty"`
}

// FieldChecks are checks of an object's fields.
type FieldChecks struct {
	// Fields has the exact value of each field, by its field path.
	Fields Object `json:"fields,omitempty"`
	// Absent are field paths that must not exist.
	Absent []string `json:"absent,omitempty"`
}

// XRChecks are checks of the XR.
type XRChecks struct {
	FieldChecks `json:",inline"`

	// Ready is whether its Ready condition is True.
	Ready *bool `json:"ready,omitempty"`
}

// ResourceChecks are checks of a composed resource.
type ResourceChecks struct {
	FieldChecks `json:",inline"`

	// Exists is whether it exists. The default is true.
	Exists *bool `json:"exists,omitempty"`
	// Ready is whether the pipeline marks it ready.
	Ready *bool `json:"ready,omitempty"`
}

// A Result is a result of a pipeline step, or an event of Crossplane's.
type Result struct {
	// Severity is the result's severity.
	Severity string `json:"severity" enum:"Normal,Warning"`
	// Contains is a string that its message must contain.
	Contains string `json:"contains"`
}
