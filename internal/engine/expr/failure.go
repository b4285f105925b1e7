package expr

import (
	"fmt"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

// messageRunes is how much of a message is kept. Libraries quote whole values.
const messageRunes = 300

// A failure stands in for a value that is an error, or is not known yet. No container or optional ever holds one.
type failure struct {
	opaque
	message string
	// at is the place of an error in the text, in characters, or negative until a node has claimed it.
	at int32
	// missing is nil for an error.
	missing []Missing
}

func (f *failure) isUnknown() bool { return f.missing != nil }

func (*failure) Type() ref.Type { return types.ErrType }

// errorf returns an error value. Logic may still ignore it, so it has a cost.
func (f *frame) errorf(format string, args ...any) *failure {
	f.spend(5 * callCost)
	f.hold(messageRunes)
	return &failure{message: oneLine(fmt.Sprintf(format, args...)), at: -1}
}

// locate gives an error that has no place yet this one.
func locate(v ref.Val, at int32) ref.Val {
	if failed, ok := v.(*failure); ok && failed.at < 0 {
		failed.at = at
	}
	return v
}

// failures collects what went wrong among operands. The first error counts, or else the unknowns together, so that
// an answer that is yet to come hides no mistake.
type failures struct{ worst *failure }

// add reports whether v is a failure.
func (fs *failures) add(v ref.Val) bool {
	failed, ok := v.(*failure)
	switch {
	case !ok:
	case fs.worst == nil, fs.worst.isUnknown() && !failed.isUnknown():
		fs.worst = failed
	case fs.worst.isUnknown():
		fs.worst = fs.worst.and(failed)
	}
	return ok
}

// or returns v, unless it or an earlier operand failed.
func (fs *failures) or(v ref.Val) ref.Val {
	if fs.add(v); fs.worst != nil {
		return fs.worst
	}
	return v
}

func isFailure(v ref.Val) bool {
	_, ok := v.(*failure)
	return ok
}

var lineBreaks = strings.NewReplacer("\n", `\n`, "\r", `\r`)

func oneLine(message string) string {
	if utf8.RuneCountInString(message) > messageRunes {
		message = fmt.Sprintf("%.*s...", messageRunes, message)
	}
	return lineBreaks.Replace(strings.ToValidUTF8(message, "\uFFFD"))
}

// byteOffset converts the parser's offsets, which count characters.
func byteOffset(text string, at int32) int {
	for i := range text {
		if at <= 0 {
			return i
		}
		at--
	}
	return len(text)
}

// opaque completes ref.Val for this package's own types, which cel-go's functions only ever pass along.
type opaque struct{}

func (opaque) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("cannot convert the value to %v", to)
}
func (opaque) ConvertToType(ref.Type) ref.Val { return types.NoSuchOverloadErr() }
func (opaque) Equal(ref.Val) ref.Val          { return types.NoSuchOverloadErr() }
func (opaque) Value() any                     { return nil }
