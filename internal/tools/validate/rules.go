package validate

import (
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

// The rules, which are the codes of findings. A finding is an error if it is certain, whatever its rule.
const (
	Unreadable      diagnostic.Code = "unreadable"
	Refused         diagnostic.Code = "refused"
	UnusableType    diagnostic.Code = "unusable-type"
	InvalidXR       diagnostic.Code = "invalid-xr"
	UnknownRule     diagnostic.Code = "unknown-rule"
	NoComposition   diagnostic.Code = "no-composition"
	Native          diagnostic.Code = "native"
	MalformedPath   diagnostic.Code = "malformed-path"
	MalformedFormat diagnostic.Code = "malformed-format"
	DottedKey       diagnostic.Code = "dotted-key"
	DroppedWrite    diagnostic.Code = "dropped-write"
	Overwritten     diagnostic.Code = "overwritten"
	ReadTooEarly    diagnostic.Code = "read-too-early"
	RepeatedName    diagnostic.Code = "repeated-name"
	RepeatedKey     diagnostic.Code = "repeated-key"
	UnusedPatchSet  diagnostic.Code = "unused-patch-set"
	UnknownName     diagnostic.Code = "unknown-name"
	UnknownField    diagnostic.Code = "unknown-field"
	WrongType       diagnostic.Code = "wrong-type"
	WrongValue      diagnostic.Code = "wrong-value"
	Misplaced       diagnostic.Code = "misplaced"
	MissingType     diagnostic.Code = "missing-type"
	LiteralPath     diagnostic.Code = "literal-path"
	MayBeAbsent     diagnostic.Code = "may-be-absent"
	WrongScope      diagnostic.Code = "wrong-scope"
	YAMLTag         diagnostic.Code = "yaml-tag"
	Unchecked       diagnostic.Code = "unchecked"
)

// The rules of what a Composition would do on a cluster.
const (
	DroppedDetail      diagnostic.Code = "dropped-detail"
	NeverReady         diagnostic.Code = "never-ready"
	OptionalToRequired diagnostic.Code = "optional-to-required"
	MissingField       diagnostic.Code = "missing-field"
	WaitsForever       diagnostic.Code = "waits-forever"
	MayDelete          diagnostic.Code = "may-delete"
	NeverWritten       diagnostic.Code = "never-written"
	LiteralText        diagnostic.Code = "literal-text"
	ExternalName       diagnostic.Code = "external-name"
	UnknownGroup       diagnostic.Code = "unknown-group"
	UnmatchedSelector  diagnostic.Code = "unmatched-selector"
)

// Rules are all the rules, which settings may name.
var Rules = []diagnostic.Code{
	DroppedDetail, NeverReady, OptionalToRequired, MissingField, WaitsForever, MayDelete, NeverWritten, LiteralText,
	ExternalName, UnknownGroup, UnmatchedSelector,
	UnusableType, InvalidXR, UnknownRule,
	Unreadable, Refused, NoComposition, Native, MalformedPath, MalformedFormat, DottedKey, DroppedWrite,
	Overwritten, ReadTooEarly, RepeatedName, RepeatedKey, UnusedPatchSet, UnknownName, UnknownField, WrongType,
	WrongValue, Misplaced, MissingType, LiteralPath, MayBeAbsent, WrongScope, YAMLTag, Unchecked,
}
