package validate

import (
	"maps"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// The rules, which are the codes of findings. A finding is an error if it is certain, whatever its rule.
const (
	Unreadable    diagnostic.Code = "unreadable"
	Refused       diagnostic.Code = "refused"
	UnusableType  diagnostic.Code = "unusable-type"
	InvalidXR     diagnostic.Code = "invalid-xr"
	UnknownRule   diagnostic.Code = "unknown-rule"
	NoComposition diagnostic.Code = "no-composition"
	Native        diagnostic.Code = "native"
	MalformedPath diagnostic.Code = "malformed-path"
	// MalformedFormat is quiet for values that a format does not use.
	MalformedFormat diagnostic.Code = "malformed-format"
	DottedKey       diagnostic.Code = "dotted-key"
	DroppedWrite    diagnostic.Code = "dropped-write"
	// Overwritten is quiet if the later patch merges, has a condition, or may miss its source when the earlier one does
	// not, and for a patch set's default that entries override.
	Overwritten diagnostic.Code = "overwritten"
	// ReadTooEarly is quiet after another function's step, which may have written the key.
	ReadTooEarly diagnostic.Code = "read-too-early"
	// RepeatedName is an error for steps. It is quiet for entries that have a resourceName, or of which the later has its
	// own condition.
	RepeatedName   diagnostic.Code = "repeated-name"
	RepeatedKey    diagnostic.Code = "repeated-key"
	UnusedPatchSet diagnostic.Code = "unused-patch-set"
	// UnknownName is an error for an entry with no base, no condition and nothing to patch, and for a compositionRef to a
	// Composition of another kind. It is quiet for a resource that another function or a computed resourceName may
	// provide, and for similar names that are both real, such as Network and XNetwork.
	UnknownName diagnostic.Code = "unknown-name"
	// UnknownField, WrongType and WrongValue are errors in the Composition's own fields, a base, a template, status, and
	// the target of a patch that always writes. They are warnings for a read, a source that may be absent, a value that
	// another patch may replace, and what the API server silently drops.
	UnknownField diagnostic.Code = "unknown-field"
	WrongType    diagnostic.Code = "wrong-type"
	// For WrongValue, a source's known values are its enum, its default, true and false, a patch's value or default, and
	// the results of a map or match. The schema's do not count under a condition that may rule them out.
	WrongValue diagnostic.Code = "wrong-value"
	// Misplaced is an error beside a step's input, and in a base whose schema is known and does not declare the field.
	Misplaced   diagnostic.Code = "misplaced"
	MissingType diagnostic.Code = "missing-type"
	LiteralPath diagnostic.Code = "literal-path"
	// MayBeAbsent covers fields of xr.spec and each.value that are neither required nor defaulted. A test for the field
	// may be in the expression, in a condition above it or in a validation. Under a condition, a field that the XRD's CEL
	// rules, oneOf or anyOf may require counts as present.
	MayBeAbsent diagnostic.Code = "may-be-absent"
	WrongScope  diagnostic.Code = "wrong-scope"
	YAMLTag     diagnostic.Code = "yaml-tag"
	Unchecked   diagnostic.Code = "unchecked"
)

// The rules of what a Composition would do on a cluster.
const (
	DroppedDetail diagnostic.Code = "dropped-detail"
	// NeverReady is quiet if a later entry has checks for the resource, a later auto-ready knows the kind, or another
	// function follows.
	NeverReady diagnostic.Code = "never-ready"
	// OptionalToRequired is quiet if a condition, a Required patch or, for the XR's status, dependsOn may hold the
	// resource back.
	OptionalToRequired diagnostic.Code = "optional-to-required"
	// For MissingField and OptionalToRequired, an Upjet provider's required parameter counts, unless the entry's
	// managementPolicies may omit Create and Update, or it has the field in initProvider.
	MissingField diagnostic.Code = "missing-field"
	// WaitsForever is quiet for a read in a branch or in a patch with a condition, and for a value that several patches,
	// or another function, may write.
	WaitsForever diagnostic.Code = "waits-forever"
	// MayDelete is quiet under lifecycle.delete: Skip, and for a condition that also reads its own resource, that its
	// fallbacks make true, or whose opposite composes the same resource.
	MayDelete diagnostic.Code = "may-delete"
	// NeverWritten is quiet for the status beside a function that may write it. After one that may fill the environment,
	// it reports only a typo that nothing reads.
	NeverWritten diagnostic.Code = "never-written"
	// LiteralText is quiet inside a composed Composition or ResourceGraphDefinition, and for a field that a patch writes.
	LiteralText  diagnostic.Code = "literal-text"
	ExternalName diagnostic.Code = "external-name"
	UnknownGroup diagnostic.Code = "unknown-group"
	// UnmatchedSelector is quiet for labels that a patch or an expression gives, for a selector that has a policy or whose
	// field or reference is set, and beside a function that may compose resources.
	UnmatchedSelector diagnostic.Code = "unmatched-selector"
)

// Rules are all the rules, in order. Settings may name them.
var Rules = slices.Sorted(maps.Keys(Descriptions))
