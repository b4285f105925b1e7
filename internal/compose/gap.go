package compose

import "cmp"

// A gap is why there is no value.
type gap struct {
	kind gapKind
	// detail is a field path, an expression or, for what is unknown, the whole reason.
	detail string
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
		return g.detail + " is not set"
	case emptyOptional:
		return g.detail + " gives no value"
	case nullValue:
		return cmp.Or(g.detail, "the value") + " is null where something else is needed"
	case unknownCondition:
		return "the condition is not known: " + g.detail
	default:
		return g.detail
	}
}
