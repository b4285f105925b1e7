// Package limit holds the bounds on what one request may ask for, and the budget that its work is charged to.
package limit

import (
	"errors"
	"fmt"
)

const (
	// DefaultResponseBytes is all that Crossplane accepts in a response.
	DefaultResponseBytes = 4 << 20
	// Depth is how many levels of objects and lists a value may have.
	Depth = 256
	// Index is the highest list index that a field path may write to.
	Index = 1024
	// PathBytes is how long a field path may be.
	PathBytes = 8192
	// Items is how many items a forEach may have.
	Items = 1000
	// KeyBytes is how long the key of a forEach item may be.
	KeyBytes = 1024
	// Resources is how many observed, desired and required resources and connection details a request may have, and
	// how many resources a run may name.
	Resources = 100_000
	// Members is how many fields and items a request may decode or build. It bounds a request's memory.
	Members = 1_500_000
	// InputBytes bounds the time and memory of sorting and decoding an input. etcd stores 1.5 MiB of JSON by default,
	// which is less than this as protobuf, even if it is all numbers of one digit.
	InputBytes = 12 << 20
	// IrregularBytes is how much of a request may be in a layout that protobuf allows but no encoder writes, which
	// takes up to a hundred times its size to read.
	IrregularBytes = 1 << 20
	// Verbs is how many verbs a format may have.
	Verbs = 10_000
	// Work is a request's budget. A unit is about a nanosecond, but is counted and never timed, so that equal requests
	// get equal responses.
	Work = 1_000_000_000
)

// ErrExceeded is wrapped by every Error.
var ErrExceeded = errors.New("limit exceeded")

// An Error states a limit that was met. It quotes no value.
type Error struct{ limit string }

func (e *Error) Error() string { return ErrExceeded.Error() + ": " + e.limit }
func (e *Error) Unwrap() error { return ErrExceeded }

// Errorf returns an Error. Its arguments must not come from users' values.
func Errorf(format string, args ...any) error {
	return &Error{fmt.Sprintf(format, args...)}
}

// ErrTooDeep reports a value of more than Depth levels.
var ErrTooDeep = Errorf("a value may nest %d levels deep", Depth)
