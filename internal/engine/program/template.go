package program

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Template is JSON whose strings and keys may hold expressions. It has a Constant, or Parts, or Members.
type Template struct {
	Place Place
	// Constant is the value of a template without expressions. It is encoded, so it goes into a response as it is.
	Constant value.Value
	// Parts are those of a string with expressions.
	Parts []Part
	// Members are the fields or items of a Kind that has expressions somewhere inside.
	Kind    value.Kind
	Members []Member
	// ComputesKeys says that a key of its own has an expression.
	ComputesKeys bool

	// uses has the variables that it reads, those that it reads through vars included, once resolved is set.
	uses                expr.Scope
	resolving, resolved bool
}

// A Part is literal text, or an expression.
type Part struct {
	Text       string
	Expression *Expression
}

// A Member is a field or an item. A field has a Key, or else a ComputedKey.
type Member struct {
	Key         string
	ComputedKey *Template
	Value       *Template
}

// Splits reports whether the template is an object whose fields can stand alone.
func (t *Template) Splits() bool { return t.Kind == value.Object && !t.ComputesKeys }

// Field returns the template of a field of one that splits, or nil.
func (t *Template) Field(key string) *Template {
	if i, ok := slices.BinarySearchFunc(t.Members, key, func(m Member, key string) int { return strings.Compare(m.Key, key) }); ok && t.Splits() {
		return t.Members[i].Value
	}
	return nil
}

// Descend follows a path as far as the template splits, and returns how far that is. It gives nil for a field that is
// not there.
func (t *Template) Descend(path value.Path) (_ *Template, depth int) {
	for ; depth < len(path) && t != nil && t.Splits() && path[depth].Type == value.SegmentField; depth++ {
		t = t.Field(path[depth].Field)
	}
	return t, depth
}

// Whole returns the expression of a string that is nothing else but, perhaps, the newline that ends a block scalar.
func (t *Template) Whole() *Expression {
	if n := len(t.Parts); n == 1 || n == 2 && t.Parts[1].Text == "\n" {
		return t.Parts[0].Expression
	}
	return nil
}

// Source returns a string or a key that has expressions as it is written, and which of the two it is.
func (t *Template) Source() (text string, isKey bool) {
	for _, part := range t.Parts {
		if e := part.Expression; e != nil {
			return e.Source, e.InKey
		}
	}
	return "", false
}

// Strings iterates over the strings and keys that have expressions, each with the path of what it gives. That ends
// before a computed key.
func (t *Template) Strings() iter.Seq2[value.Path, *Template] {
	return func(yield func(value.Path, *Template) bool) { _ = t == nil || t.walk(nil, false, yield) }
}

func (t *Template) walk(at value.Path, ended bool, yield func(value.Path, *Template) bool) bool {
	if t.Parts != nil {
		return yield(slices.Clone(at), t)
	}
	for i, m := range t.Members {
		below, ends := at, ended || m.ComputedKey != nil
		if m.ComputedKey != nil && !yield(slices.Clone(at), m.ComputedKey) {
			return false
		}
		if !ends {
			below = append(below, t.step(i))
		}
		if !m.Value.walk(below, ends, yield) {
			return false
		}
	}
	return true
}

func (t *Template) step(i int) value.Segment {
	if t.Kind == value.List {
		return value.Segment{Type: value.SegmentIndex, Index: uint32(i)}
	}
	return value.Segment{Field: t.Members[i].Key}
}

// Fields returns what the template reads.
func (t *Template) Fields() (fields []Field) {
	for _, s := range t.Strings() {
		for _, part := range s.Parts {
			fields = append(fields, part.Expression.Fields()...)
		}
	}
	return fields
}

// CouldGive reports whether the template of a string could give a text.
func (t *Template) CouldGive(text string) bool {
	if t.Parts == nil {
		return t.Constant.Str() == text
	}
	for i, part := range t.Parts {
		found := true
		switch {
		case part.Expression != nil:
		case i == 0:
			text, found = strings.CutPrefix(text, part.Text)
		case i == len(t.Parts)-1:
			found = strings.HasSuffix(text, part.Text)
		default:
			_, text, found = strings.Cut(text, part.Text)
		}
		if !found {
			return false
		}
	}
	return true
}

// skeleton returns the template without what expressions give, but for nulls that keep list items in their places.
func (t *Template) skeleton() value.Value {
	var fields []value.Member
	var items []value.Value
	for _, m := range t.Members {
		switch v := m.Value.skeleton(); {
		case t.Kind == value.List && !v.Exists():
			items = append(items, value.NewNull())
		case t.Kind == value.List:
			items = append(items, v)
		case v.Exists() && m.ComputedKey == nil:
			fields = append(fields, value.Member{Key: m.Key, Value: v})
		}
	}
	switch t.Kind {
	case value.List:
		return value.NewList(items...)
	case value.Object:
		return value.NewObject(fields...)
	default:
		return t.Constant
	}
}

// templateBytes is the memory of a Template with its Member and place, and templateCost what it costs to compile one.
const templateBytes, templateCost = 320, 1500

// scannedBytesPerUnit prices the search for expressions, which each level of a template repeats.
const scannedBytesPerUnit = 2

// template compiles a value whose expressions may read the variables of a scope.
func (c *compiler) template(v value.Value, scope expr.Scope, at *cursor) *Template {
	if !v.Exists() {
		v = value.NewNull()
	}
	if err := v.Check(limit.Depth); err != nil {
		c.errorf(at, "%v", err)
		v = value.NewNull()
	}
	return c.encodeConstant(c.templateOf(c.arena.Adopt(v), func(string) expr.Scope { return scope }, at))
}

// templateOf is template for a value that has been checked. The scope may depend on the top-level key.
func (c *compiler) templateOf(v value.Value, scopeOf func(key string) expr.Scope, at *cursor) *Template {
	switch {
	case !c.spend(at, templateCost+v.Size()/scannedBytesPerUnit) || v.Kind() < value.String || !v.MayContain("${"):
		return &Template{Constant: v}
	case v.Kind() == value.String:
		return c.text(v.Str(), scopeOf(""), false, at)
	}
	t := &Template{Place: at.place(), Kind: v.Kind(), Members: make([]Member, v.Len())}
	constant := true
	for i, m := range v.Members() {
		scope, member, below := scopeOf(m.Key), &t.Members[i], at.item(i)
		if t.Kind == value.Object {
			below, member.Key = at.field(m.Key), m.Key
		}
		if strings.Contains(member.Key, "${") {
			key := c.text(m.Key, scope, true, below)
			if member.Key = key.Constant.Str(); key.Parts != nil {
				member.ComputedKey, t.ComputesKeys, constant = key, true, false
			}
		}
		member.Value = c.templateOf(m.Value, func(string) expr.Scope { return scope }, below)
		if member.Value.Place == "" {
			member.Value.Place = below.place()
		}
		constant = constant && member.Value.Constant.Exists()
	}
	if constant {
		return &Template{Constant: t.skeleton()}
	}
	for _, m := range t.Members {
		c.encodeConstant(m.Value)
	}
	if t.Splits() { // Escapes may have changed the order.
		slices.SortStableFunc(t.Members, func(a, b Member) int { return strings.Compare(a.Key, b.Key) })
	}
	return t
}

// encodeConstant makes a template that is kept fit to be shared by requests.
func (c *compiler) encodeConstant(t *Template) *Template {
	c.program.bytes += templateBytes
	if t.Constant.Exists() {
		message := t.Constant.Message()
		t.Constant, c.program.bytes = value.Decode(message), c.program.bytes+len(message)
	}
	return t
}

var (
	errNotClosed     = errors.New("the expression has no closing brace")
	errShellArgument = errors.New("this is evaluated as a number, not as a script's argument")
)

// fieldOfResource is how kro reads a resource, by its bare name. shellArgument is valid CEL, but in a script never meant so.
var (
	fieldOfResource = regexp.MustCompile(`^\w+\.(status|spec|metadata)\b`)
	shellArgument   = regexp.MustCompile(`^\d+$`)
)

// meantAsCEL tells an expression with a mistake from the likes of a shell's ${HOME} or IAM's ${aws:username}.
var meantAsCEL = regexp.MustCompile(`\(|\b(xr|resources|each|vars|items|environment|context|required|secrets|self)\b`)

// text compiles a string or a key.
func (c *compiler) text(text string, scope expr.Scope, isKey bool, at *cursor) *Template {
	reject := func(expression string, err error) {
		switch inText, ok := errors.AsType[*expr.Error](err); {
		case !ok || strings.HasSuffix(inText.Err.Error(), "?"): // It has a suggestion.
		case strings.HasPrefix(text[inText.Span.Start:], "schema."):
			inText.Err = fmt.Errorf("%w; to read the XR, write xr", inText.Err)
		case !meantAsCEL.MatchString(text[inText.Span.Start:inText.Span.End]) && fieldOfResource.MatchString(text[inText.Span.Start:]):
			inText.Err = fmt.Errorf("%w; to read a composed resource, write resources.%s", inText.Err, text[inText.Span.Start:inText.Span.End])
		case errors.Is(err, errNotClosed) || !meantAsCEL.MatchString(expression):
			inText.Err = fmt.Errorf("%w; for a literal ${, write $${", inText.Err)
		}
		c.reject(at, isKey, err)
	}
	t := &Template{Place: at.place()}
	pieces, unclosed := scan(text)
	if unclosed > 0 {
		reject("", expr.NewError(text, expr.Span{Start: unclosed - len("${"), End: unclosed}, errNotClosed))
	}
	for _, p := range pieces {
		part := Part{Text: p.text}
		if p.start > 0 {
			e := &Expression{Place: t.Place, Source: text, Offset: p.start, InKey: isKey, Decides: c.deciding}
			if err := c.compileExpression(e, p.text, scope, at); err != nil {
				reject(p.text, err)
			} else if shellArgument.MatchString(p.text) && strings.Contains(strings.TrimSpace(text), "\n") {
				reject(p.text, expr.NewError(text, expr.Span{Start: p.start, End: p.start + len(p.text)}, errShellArgument))
			}
			if part = (Part{Expression: e}); e.Program == nil {
				continue
			}
		}
		t.Parts = append(t.Parts, part)
	}
	if !slices.ContainsFunc(t.Parts, func(p Part) bool { return p.Expression != nil }) {
		t.Constant = value.NewString(text)
		if len(t.Parts) == 1 {
			t.Constant = value.NewString(t.Parts[0].Text)
		}
		t.Parts = nil
	}
	return t
}
