package validate

import "github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"

// Descriptions has a sentence for each rule, for tools that list them.
var Descriptions = map[diagnostic.Code]string{
	Unreadable:      "A file is not YAML or JSON, or a Composition has the wrong shape.",
	Refused:         "The function would refuse a step's input, or Crossplane its pipeline.",
	UnusableType:    "A version is not served, or no XR can use a compositeTypeRef.",
	InvalidXR:       "The API server would refuse an XR or a claim.",
	UnknownRule:     "A patchwork:ignore comment names no rule that exists.",
	NoComposition:   "There is no Composition, or its kind or apiVersion is misspelled.",
	Native:          "A Composition is native, or has native fields beside its pipeline.",
	MalformedPath:   "A field path cannot be parsed.",
	MalformedFormat: "A format does not suit its values.",
	DottedKey:       "A key with dots lacks its brackets.",
	DroppedWrite:    "A patch writes where nothing is stored.",
	Overwritten:     "A later patch always replaces what this one writes.",
	ReadTooEarly:    "The environment or context is read before it is written.",
	RepeatedName:    "Two entries, patch sets, steps or status conditions have one name.",
	RepeatedKey:     "An object has a key twice.",
	UnusedPatchSet:  "No entry uses a patch set.",
	UnknownName:     "Nothing has a name that is used, or a kind or group is a near miss.",
	UnknownField:    "A field is not in the schema.",
	WrongType:       "A value is not of the type that is needed.",
	WrongValue:      "A value is not among those that are taken.",
	Misplaced:       "A field is indented under the wrong parent.",
	MissingType:     "A patch that is meant for the XR has no type.",
	LiteralPath:     "A field path has a placeholder, which is not filled in.",
	MayBeAbsent:     "An optional field is read with no test or fallback.",
	WrongScope:      "A namespaced XR composes a cluster-scoped kind.",
	YAMLTag:         "YAML takes the start of an expression for a tag.",
	Unchecked:       "A step or a type could not be checked.",
}
