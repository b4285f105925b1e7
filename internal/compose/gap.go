package compose

import "cmp"

// A gap is why there is no value.
type gap struct {
	kind gapKind
	// detail is a field path, an expression or, for what is unknown, the whole reason.
	detail string
	// ofSelf says that an expression is unknown, and reads the entry's own resource.
	ofSelf bool
}

type gapKind uint8

const (
	missingField gapKind = iota
	emptyOptional
	nullValue
	unknownValue
	unknownCondition
)

func (g gap) isUnknown() bool { return g.kind >= unknownValue }

func (g gap) String() string {
	switch g.kind {
	case missingField:
		return brief(g.detail) + " is not set"
	case emptyOptional:
		return brief(g.detail) + " gives no value"
	case nullValue:
		return cmp.Or(brief(g.detail), "the value") + " is null where something else is needed"
	case unknownCondition:
		return "the condition is not known: " + g.detail
	default:
		return g.detail
	}
}
