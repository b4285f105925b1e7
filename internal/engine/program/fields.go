package program

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// each compiles the items of a list.
func each[In, Out any](c *compiler, in []In, at *cursor, compile func(*In, *cursor) Out) []Out {
	if len(in) == 0 {
		return nil
	}
	const overhead = 48 // Its place, or a closure.
	c.program.bytes += len(in) * (int(reflect.TypeFor[Out]().Size()) + overhead)
	out, item := make([]Out, len(in)), at.item(0)
	for item.index = range in {
		out[item.index] = compile(&in[item.index], item)
	}
	return out
}

// required returns the value of a field that must be there, or the zero value once that is reported.
func required[T any](c *compiler, field *T, parent *cursor, key string) T {
	if !c.require(field != nil, parent, key) {
		c.cover(parent.field(key))
		field = new(T)
	}
	return *field
}

// An enumeration is an enum type of the typed input.
type enumeration[T any] interface {
	~string
	Values() []T
}

// enum returns an enum field's value, or its default. It gives "" for one that is not valid.
func enum[T enumeration[T]](c *compiler, v T, parent *cursor, key string) T {
	valid := v.Values()
	if v == "" {
		return valid[0]
	}
	if i := slices.Index(valid, v); i >= 0 {
		return valid[i]
	}
	names := make([]string, len(valid))
	for i := range valid {
		names[i] = string(valid[i])
	}
	if names[0] == v1beta1.FromCompositeFieldPath && slices.Contains(v1beta1.ResourcePatchType("").Values(), v1beta1.ResourcePatchType(v)) {
		c.errorf(parent.field(key), "%s is not allowed in this list; the choices here are %s", v, strings.Join(names, ", "))
		if v == v1beta1.PatchSetReference {
			c.withdraw(parent.field("patchSetName"))
		}
		return ""
	}
	c.unknown(parent.field(key), "value", string(v), names)
	return ""
}

// requiredEnum is enum for a field that has no default.
func requiredEnum[T enumeration[T]](c *compiler, v T, parent *cursor, key string) T {
	if !c.require(v != "", parent, key) {
		return ""
	}
	return enum(c, v, parent, key)
}

// optionalEnum is enum for a field whose default is not known until later.
func optionalEnum[T enumeration[T]](c *compiler, v T, parent *cursor, key string) T {
	if v == "" {
		return ""
	}
	return enum(c, v, parent, key)
}

func (c *compiler) path(text string) *Path {
	p := c.paths[text]
	if p == nil {
		p = &Path{Text: text}
		if len(text) > limit.PathBytes {
			p.Err = limit.Errorf("a field path may have %d bytes", limit.PathBytes)
		} else if !c.spend(root, segmentCost*(1+strings.Count(text, ".")+4*strings.Count(text, "["))) {
			return p
		} else if p.Segments, p.Err = value.ParsePath(text); p.Err != nil {
			p.Err = fmt.Errorf("malformed field path: %w", p.Err)
		}
		p.Plain = p.Segments.IsPlain()
		c.paths[text] = p
		const pathBytes, segmentBytes, filterBytes, errorBytes = 64, 32, 160, 192
		c.program.bytes += pathBytes + segmentBytes*cap(p.Segments) + filterBytes*strings.Count(text, "[?(")
		if p.Err != nil {
			c.program.bytes += errorBytes
		}
	}
	return p
}

// json returns a JSON field's value, which is absent if the field is.
func (c *compiler) json(j *v1beta1.JSON) value.Value {
	if j == nil {
		return value.Value{}
	}
	c.program.bytes += len(j.Message)
	return value.Decode(j.Message)
}

// optionalJSON is json for fields that most patches lack.
func (c *compiler) optionalJSON(j *v1beta1.JSON) *value.Value {
	if j == nil {
		return nil
	}
	return new(c.json(j))
}

func (c *compiler) regexp(pattern string, at *cursor) *limit.Regexp {
	if !c.spend(at, min(limit.RegexpCompileCost(pattern), limit.RegexpCompileWork)) {
		return nil
	}
	re, err := limit.CompileRegexp(pattern)
	if err != nil {
		c.errorf(at, "%.300v", err)
		return nil
	}
	c.spend(at, regexpByteCost*re.Bytes())
	c.program.bytes += re.Bytes()
	return re
}
