package program

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/transform"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Lookup is all that a map or a match can give.
type Lookup struct {
	Results []value.Value
	// KeepsInput says that an input which nothing matches is a result too.
	KeepsInput bool
}

func (c *compiler) transforms(in []v1beta1.Transform, scope expr.Scope, parent *cursor) []Transform {
	if len(in) == 0 {
		return nil
	}
	return each(c, in, parent.field("transforms"), func(in *v1beta1.Transform, at *cursor) Transform {
		kind := requiredEnum(c, in.Type, at, "type")
		t := Transform{Type: string(kind)}
		settings := at.field(t.Type)
		switch kind {
		case v1beta1.TransformMap:
			c.require(len(in.Map) > 0, at, t.Type)
			t.Run, t.Lookup = c.mapTransform(in.Map)
		case v1beta1.TransformMatch:
			t.Run, t.Lookup = c.match(required(c, in.Match, at, t.Type), settings)
		case v1beta1.TransformMath:
			t = c.math(required(c, in.Math, at, t.Type), settings)
		case v1beta1.TransformConvert:
			convert := required(c, in.Convert, at, t.Type)
			t.Run = transform.Convert(requiredEnum(c, convert.ToType, settings, "toType"), enum(c, convert.Format, settings, "format"))
		case v1beta1.TransformString:
			t = c.stringTransform(required(c, in.String, at, t.Type), settings)
		case v1beta1.TransformCEL:
			t.Expression = c.requiredExpression(required(c, in.CEL, at, t.Type).Expression, scope|inTransform, settings)
			t.TakesNull = true
		}
		t.Kind = kind
		return t
	})
}

func (c *compiler) mapTransform(in map[string]v1beta1.JSON) (transform.Func, *Lookup) {
	pairs, results := make([]value.Member, len(in)), make([]value.Value, len(in))
	for i, key := range slices.Sorted(maps.Keys(in)) {
		results[i] = c.json(new(in[key]))
		pairs[i] = value.Member{Key: key, Value: results[i]}
	}
	c.program.bytes += 32 + 80*len(pairs)
	return transform.Map(pairs), &Lookup{Results: results}
}

func (c *compiler) match(in v1beta1.MatchTransform, at *cursor) (transform.Func, *Lookup) {
	c.require(len(in.Patterns) > 0, at, "patterns")
	lookup := &Lookup{Results: make([]value.Value, 0, len(in.Patterns)+1)}
	c.program.bytes += 32 + 32*cap(lookup.Results)
	patterns := each(c, in.Patterns, at.field("patterns"), func(in *v1beta1.Pattern, at *cursor) transform.Pattern {
		p := transform.Pattern{Result: value.NewNull()}
		if in.Result != nil {
			p.Result = c.json(in.Result)
		}
		lookup.Results = append(lookup.Results, p.Result)
		switch enum(c, in.Type, at, "type") {
		case v1beta1.PatternLiteral:
			p.Literal = required(c, in.Literal, at, "literal")
		case v1beta1.PatternRegexp:
			p.Regexp = c.regexp(required(c, in.Regexp, at, "regexp"), at.field("regexp"))
		}
		return p
	})
	fallback := c.json(in.FallbackValue)
	if lookup.KeepsInput = enum(c, in.FallbackTo, at, "fallbackTo") == v1beta1.FallbackInput; !lookup.KeepsInput {
		lookup.Results = append(lookup.Results, cmp.Or(fallback, value.NewNull()))
	}
	return transform.Match(patterns, fallback, lookup.KeepsInput), lookup
}

func (c *compiler) math(in v1beta1.MathTransform, at *cursor) Transform {
	kind := enum(c, in.Type, at, "type")
	t := Transform{Type: "math " + string(kind)}
	switch kind {
	case v1beta1.MathMultiply:
		t.Run = transform.Multiply(required(c, in.Multiply, at, "multiply"))
	case v1beta1.MathClampMin:
		t.Run = transform.Clamp(required(c, in.ClampMin, at, "clampMin"), math.Inf(1))
	case v1beta1.MathClampMax:
		t.Run = transform.Clamp(math.Inf(-1), required(c, in.ClampMax, at, "clampMax"))
	}
	return t
}

func (c *compiler) stringTransform(in v1beta1.StringTransform, at *cursor) Transform {
	kind := enum(c, in.Type, at, "type")
	t := Transform{Type: "string " + string(kind)}
	switch kind {
	case v1beta1.StringFormat:
		t.Format = c.format(required(c, in.Format, at, "fmt"))
		t.Run = t.Format.One
	case v1beta1.StringConvert:
		t.Type, t.ParsesText = "string "+string(in.Convert), in.Convert == v1beta1.FromBase64
		t.Run, t.TakesNull = transform.Conversion(requiredEnum(c, in.Convert, at, "convert"))
	case v1beta1.StringTrimPrefix:
		t.Run = transform.TrimPrefix(required(c, in.Trim, at, "trim"))
	case v1beta1.StringTrimSuffix:
		t.Run = transform.TrimSuffix(required(c, in.Trim, at, "trim"))
	case v1beta1.StringRegexp:
		t.Regexp, t.Group = c.regexpSettings(required(c, in.Regexp, at, "regexp"), at.field("regexp"))
		t.Run, t.ParsesText = transform.Regexp(t.Regexp, t.Group), true
	case v1beta1.StringJoin:
		t.Run = transform.Join(required(c, in.Join, at, "join").Separator)
	case v1beta1.StringSplit:
		t.Run = transform.Split(required(c, required(c, in.Split, at, "split").Separator, at.field("split"), "separator"))
	case v1beta1.StringReplace:
		replace := required(c, in.Replace, at, "replace")
		c.require(replace.Search != "", at.field("replace"), "search")
		t.Run = transform.Replace(replace.Search, replace.Replace)
	case v1beta1.StringTruncate:
		t.Run = c.truncate(required(c, in.Truncate, at, "truncate"), at.field("truncate"))
	}
	return t
}

func (c *compiler) regexpSettings(in v1beta1.StringRegexpSettings, at *cursor) (re *limit.Regexp, group int) {
	c.require(in.Match != "", at, "match")
	if in.Group < 0 {
		c.errorf(at.field("group"), "must not be negative")
	}
	return c.regexp(in.Match, at.field("match")), int(in.Group)
}

func (c *compiler) truncate(in v1beta1.StringTruncateSettings, at *cursor) transform.Func {
	switch length := required(c, in.Length, at, "length"); {
	case in.Hash && length <= transform.HashSuffixLength:
		c.errorf(at.field("length"), "must be more than the %d characters that hash adds", transform.HashSuffixLength)
	case length < 1:
		c.errorf(at.field("length"), "must be at least 1")
	default:
		return transform.Truncate(int(length), in.Hash)
	}
	return nil
}
