package transform

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash/adler32"
	"strconv"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

var conversions = map[v1beta1.StringConversion]struct {
	run       Func
	takesNull bool
}{
	v1beta1.ToUpper:    {run: mapCase(strings.ToUpper)},
	v1beta1.ToLower:    {run: mapCase(strings.ToLower)},
	v1beta1.ToBase64:   {run: mapText(ToBase64)},
	v1beta1.FromBase64: {run: onText(fromBase64)},
	v1beta1.ToYAML:     {run: ToYAML},
	v1beta1.ToJSON:     {ToJSON, true},
	v1beta1.ToSHA1:     {hashWith(func(b []byte) string { sum := sha1.Sum(b); return hex.EncodeToString(sum[:]) }), true},
	v1beta1.ToSHA256:   {hashWith(sha256Hex), true},
	v1beta1.ToSHA512:   {hashWith(func(b []byte) string { sum := sha512.Sum512(b); return hex.EncodeToString(sum[:]) }), true},
	v1beta1.ToAdler32:  {hashWith(func(b []byte) string { return strconv.FormatUint(uint64(adler32.Checksum(b)), 10) }), true},
}

// Conversion returns a string conversion, and whether null is a value to it.
func Conversion(name v1beta1.StringConversion) (run Func, takesNull bool) {
	c := conversions[name]
	return c.run, c.takesNull
}

// mapCase charges for looking up each character.
func mapCase(f func(string) string) Func {
	const byteCost = 6
	return onText(func(text string, budget *limit.Budget) (string, error) {
		if err := budget.Spend(byteCost * len(text)); err != nil {
			return "", err
		}
		return f(text), nil
	})
}

// ToBase64 encodes a text as Kubernetes does in a Secret.
func ToBase64(text string) string { return base64.StdEncoding.EncodeToString(wire.UnsafeBytes(text)) }

func fromBase64(text string, _ *limit.Budget) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return "", fmt.Errorf("cannot decode %s: %w", value.NewString(text), err)
	}
	return wire.UnsafeString(decoded), nil
}

// ShortHash returns the first 8 hex digits of a text's SHA-256.
func ShortHash(text string) string { return sha256Hex(wire.UnsafeBytes(text))[:8] }

func sha256Hex(b []byte) string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}

func hashWith(sum func([]byte) string) Func {
	return func(in value.Value, budget *limit.Budget) (_ value.Value, err error) {
		if in.Kind() != value.String {
			in, err = ToJSON(in, budget)
		}
		return value.NewString(sum(wire.UnsafeBytes(in.Str()))), err
	}
}

// TextOrJSON returns text as it is, and any other value as JSON.
func TextOrJSON(v value.Value) (string, error) {
	if v.Kind() == value.String {
		return v.Str(), nil
	}
	return v.JSON()
}
