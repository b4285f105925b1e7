package program

import (
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// status compiles the template of the XR's status to one patch for each field that stands alone.
func (c *compiler) status(in *v1beta1.JSON) (patches []Patch) {
	at := root.field("status")
	if !c.isObject(in, at) {
		return nil
	}
	var split func(t *Template, path value.Path)
	split = func(t *Template, path value.Path) {
		if !t.Splits() {
			target := &Path{Text: path.String(), Segments: slices.Clone(path), Plain: true}
			patches = append(patches, Patch{Place: t.Place, Template: t, To: XR, Target: target, Merges: true})
			c.program.bytes += templateBytes + 2*len(target.Text)
			return
		}
		for _, m := range t.Members {
			split(m.Value, append(path, value.Segment{Field: m.Key}))
		}
	}
	t := c.template(c.json(in), afterLoops, at)
	t.Place = at.place()
	split(t, value.Fields("status"))
	return patches
}

// isObject reports whether a JSON field is there, and rejects one that is no object.
func (c *compiler) isObject(in *v1beta1.JSON, at *cursor) bool {
	if in == nil {
		return false
	}
	kind := value.Decode(in.Message).Kind()
	if kind != value.Object {
		c.errorf(at, "must be a map, not %s", kind)
	}
	return kind == value.Object
}

func (c *compiler) statusCondition(in *v1beta1.StatusCondition, at *cursor) StatusCondition {
	c.require(in.Type != "", at, "type")
	if in.Type == "Ready" || in.Type == "Synced" {
		c.errorf(at.field("type"), "%s can be set only by Crossplane; choose another type", in.Type)
	}
	return StatusCondition{
		Type: in.Type, Reason: in.Reason,
		Status:  c.requiredExpression(in.Expression, afterLoops, at, value.Bool),
		Message: c.expression(in.MessageExpression, afterLoops, at, "messageExpression"),
		ToClaim: enum(c, in.Target, at, "target") == v1beta1.TargetCompositeAndClaim,
	}
}

func (c *compiler) validation(in *v1beta1.Validation, at *cursor) (v Validation) {
	c.limited(limitation{expr.NewScope(expr.Resources), "in a validation because a fatal result would block the changes that fix those resources"}, func() {
		v.Rule = c.requiredExpression(in.Expression, anywhere, at, value.Bool)
		v.Message = c.optionalText(in.Message, anywhere, at.field("message"))
	})
	return v
}

// optionalText compiles the template of a string field that may be empty.
func (c *compiler) optionalText(text string, scope expr.Scope, at *cursor) *Template {
	if text == "" {
		return nil
	}
	t := c.template(value.NewString(text), scope, at)
	t.Place = at.place()
	return t
}
