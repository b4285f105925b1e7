package expr

import (
	"encoding/hex"
	"errors"
	"hash"
	"net/url"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// marshalJSON stands in for cel-go's json.encode too, whose spacing changes from one build to the next.
var marshalJSON = marshal("JSON", transform.ToJSON)

func marshal(format string, encode transform.Func) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		held := f.held
		data, failed := f.exportForPrinting(args[0])
		if failed != nil {
			return failed
		}
		text, err := encode(data, f.budget)
		if abortOnLimit(err); err != nil {
			return f.errorf("cannot encode %s: %v", format, err)
		}
		f.held = held
		f.reserveText(len(text.Str()))
		return types.String(text.Str())
	}
}

// unmarshal relies on the parser to charge as it goes, which also bounds the memory that is counted only afterwards.
func unmarshal(format string, parse func(string, *limit.Budget) (value.Value, error)) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		data, err := parse(textOf(args[0]), f.budget)
		if abortOnLimit(err); err != nil {
			return f.errorf("cannot decode %s: %v", format, err)
		}
		f.holdDecoded(data)
		abortOn(f.budget.Fits(data.Size()))
		return f.load(document{value: data})
	}
}

func (f *frame) holdDecoded(v value.Value) {
	if f.hold(len(v.Str())); v.IsContainer() {
		f.hold(containerBytes)
	}
	for _, m := range v.Members() {
		f.hold(itemBytes + len(m.Key))
		f.holdDecoded(m.Value)
	}
}

func abortOnLimit(err error) {
	if errors.Is(err, limit.ErrExceeded) {
		abortOn(err)
	}
}

func hashWith[H hash.Hash](newHash func() H) implementation {
	return func(f *frame, args []ref.Val) ref.Val {
		h, text := newHash(), textOf(args[0])
		f.spend(2*callCost + runeCost/2*len(text))
		f.reserveText(h.Size())
		_, _ = h.Write(wire.UnsafeBytes(text)) // A hash never fails to write.
		return types.Bytes(h.Sum(nil))
	}
}

func toHex(f *frame, args []ref.Val) ref.Val {
	data := wire.UnsafeBytes(textOf(args[0]))
	f.reserveText(hex.EncodedLen(len(data)))
	f.spend(len(data))
	return types.String(wire.UnsafeString(hex.AppendEncode(nil, data)))
}

// urlEscape writes a space as %20, not +, so that its result is valid in any part of a URL.
func urlEscape(f *frame, args []ref.Val) ref.Val {
	text, held := textOf(args[0]), f.held
	abortOn(f.budget.Fits(len(text)))
	f.hold(6 * len(text)) // A byte can become three, and the result is copied once.
	f.spend(callCost + 2*runeCost*len(text))
	escaped := strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
	f.held = held
	f.reserveText(len(escaped))
	return types.String(escaped)
}
