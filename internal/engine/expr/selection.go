package expr

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A selection is a chain of fields, keys and indexes. It walks documents as they are, and makes a CEL value only of
// what it ends at.
type selection struct {
	// root is where the chain starts, or nil if that is variable.
	root     evaluator
	steps    []step
	variable Variable
	// presence says that the chain stands in has().
	presence bool
	// spelled is the chain as a message shows it, and rootEnd where the steps begin in that.
	spelled string
	rootEnd int32
	// offset is that of its Read, or -1.
	offset int32
}

type step struct {
	// key is nil if compute has to give it.
	key     ref.Val
	compute evaluator
	// at is the step's place in the text, and end where it ends in the selection's spelled.
	at, end  int32
	optional bool
}

// A link is a step as it was parsed. It has a field or an index.
type link struct {
	node, from, index ast.Expr
	field             string
	optional          bool
}

func linkOf(e ast.Expr) (link, bool) {
	if e.Kind() == ast.SelectKind {
		return link{node: e, from: e.AsSelect().Operand(), field: e.AsSelect().FieldName()}, true
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.OptSelect:
		return link{node: e, from: call.Args()[0], field: textOf(call.Args()[1].AsLiteral()), optional: true}, true
	case operators.Index, operators.OptIndex:
		return link{node: e, from: call.Args()[0], index: call.Args()[1], optional: call.FunctionName() == operators.OptIndex}, true
	}
	return link{}, false
}

func (c *compiler) selection(e ast.Expr, presence bool) operand {
	var links []link
	root := e
	for l, ok := linkOf(root); ok; l, ok = linkOf(root) {
		links, root = append(links, l), l.from
	}
	slices.Reverse(links)
	s := &selection{presence: presence, offset: -1, steps: make([]step, len(links))}
	c.spell(s, root, links)
	c.nodes += len(links)
	c.bytes += len(s.spelled)

	v, isVariable := variableNamed(strings.TrimPrefix(root.AsIdent(), "."))
	isVariable = isVariable && c.slotOf(root.AsIdent()) < 0
	result := kindAny
	switch named, isConstant := c.library.constants[s.spelled]; {
	case isVariable:
		s.variable = v
	case len(links) == 0:
		return c.name(root)
	case isConstant && !presence && c.slotOf(root.AsIdent()) < 0:
		return constant(named)
	case root.Kind() == ast.LiteralKind && kindOf(root.AsLiteral()) == kindInt && c.err == nil:
		return c.refuse(root, "an int has no fields%s", hyphenAdvice(c.text, c.at(root)))
	default:
		s.root = c.expect(root, kindList|kindMap|kindOptional|kindNull, "a map or a list").eval
	}
	for i, l := range links {
		c.step(&s.steps[i], l)
	}
	if isVariable {
		result = c.read(s, root, links)
	}
	switch {
	case presence:
		result = kindBool
	case slices.ContainsFunc(links, func(l link) bool { return l.optional }):
		result = kindOptional
	}
	return operand{eval: s.eval, kinds: result}
}

func (c *compiler) step(s *step, l link) {
	s.at, s.optional = c.at(l.node), l.optional
	if l.index == nil {
		s.key = types.String(l.field)
		return
	}
	index := c.expect(l.index, keyKinds, "a string, an int or a bool as an index")
	s.key, s.compute = index.constant, index.checked(keyKinds, s.at, "cannot use %s as an index")
}

// read checks and records a selection from a variable, and returns the kinds that it can end at.
func (c *compiler) read(s *selection, root ast.Expr, links []link) kinds {
	v := s.variable
	if !c.allowed.Has(v) {
		return c.refuse(root, "%s is not available here, only %s", v, variables[v].where).kinds
	}
	read := Read{Variable: v, Offset: byteOffset(c.text, c.at(root))}
	s.offset = int32(read.Offset)
	for i, st := range s.steps {
		segment, ok := segmentOf(st.key)
		if !ok {
			read.KeyPrefix = constantStart(links[i].index)
			break
		}
		read.Path = append(read.Path, segment)
		if read.Needs == i && !st.optional && (!s.presence || i < len(s.steps)-1) {
			read.Needs++
		}
	}
	c.uses |= NewScope(v)
	c.reads = append(c.reads, read)

	shape := variables[v].shape
	for i, st := range s.steps {
		next, ok := shape.member(textOf(st.key))
		if !ok {
			return c.refuseName(links[i].node, "field", textOf(st.key), slices.Sorted(maps.Keys(messageFields[shape]))).kinds
		}
		shape = next
	}
	return shape.kinds()
}

// constantStart returns the text that a sum starts with, if that is a literal.
func constantStart(e ast.Expr) string {
	for e.AsCall().FunctionName() == operators.Add {
		e = e.AsCall().Args()[0]
	}
	if e.Kind() != ast.LiteralKind {
		return ""
	}
	return textOf(e.AsLiteral())
}

// A cursor is where a selection has got to: a CEL value, or a document if that is nil.
type cursor struct {
	made ref.Val
	document
}

// An outcome is what became of one step.
type outcome uint8

const (
	found outcome = iota
	missing
	// unset is a field of a message, which reads as its default.
	unset
	// scalar is a value that has no members, which has() and optional steps take as missing.
	scalar
	// misfit is a key that a list or message cannot have.
	misfit
)

func (s *selection) eval(f *frame) ref.Val {
	var at cursor
	var marks *Marks
	if s.root != nil {
		if at.made = s.root(f); isFailure(at.made) {
			return s.abandon(f, 0, at.made)
		}
	} else {
		at.document, marks = f.variable(s.variable)
	}
	var scratch [2]ref.Val
	computed := scratch[:0]
	optional := false
	if !marks.IsEmpty() {
		if failed := s.meet(f, marks); failed != nil {
			return failed
		}
	}
	if at.made == nil && !at.value.Exists() {
		return s.abandon(f, 0, s.unknown(f, -1, at.origin, nil))
	}
	for i := range s.steps {
		st := &s.steps[i]
		if _, ok := at.made.(*types.Optional); ok {
			if optional, at.made = true, unwrap(at.made); at.made == types.OptionalNone {
				return s.absent()
			}
		}
		key := st.run(f)
		if isFailure(key) {
			return s.abandon(f, i+1, key)
		}
		if optional = optional || st.optional; st.key == nil {
			computed = append(computed, key)
		}
		switch outcome := at.advance(f, key); {
		case outcome == found:
		case outcome != misfit && (optional || s.presence && i == len(s.steps)-1):
			return s.absent()
		case outcome == missing:
			return s.abandon(f, i+1, s.unknown(f, i, at.origin, computed))
		case outcome != unset:
			return s.misfit(f, i, at.load(f))
		}
	}
	switch {
	case s.presence:
		return types.True
	case optional:
		return types.OptionalOf(at.load(f))
	}
	return at.load(f)
}

// meet gives a failure if the selection leads to, through or above a mark. It goes by the keys alone, so that neither
// what a marked path holds nor an optional step can make an answer of it.
func (s *selection) meet(f *frame, marks *Marks) ref.Val {
	next := 0
	for ; next < len(s.steps) && marks != nil; next++ {
		if _, marked := marks.Root(); marked {
			break
		}
		key := s.steps[next].run(f)
		if isFailure(key) {
			return s.abandon(f, next+1, key)
		}
		f.spend(lookupCost(textOf(key)))
		step, _ := segmentOf(key)
		marks = marks.Child(step)
	}
	mark, marked := marks.Overlapping(nil)
	if !marked {
		return nil
	}
	f.spend(callCost)
	return s.abandon(f, next, &failure{missing: []Missing{{Read: s.spelled, Variable: s.variable, Mark: mark}}})
}

// segmentOf returns the step of a field path that a key stands for, if it stands for any.
func segmentOf(key ref.Val) (value.Segment, bool) {
	if name, ok := key.(types.String); ok {
		return value.Segment{Field: string(name)}, true
	}
	if n, ok := whole(key); ok && n >= 0 && n <= math.MaxUint32 {
		return value.Segment{Type: value.SegmentIndex, Index: uint32(n)}, true
	}
	return value.Segment{Type: value.SegmentWildcard}, false
}

// run gives the step's key, or a failure.
func (s *step) run(f *frame) ref.Val {
	if s.key != nil {
		return s.key
	}
	f.spend(computedKeyCost)
	return s.compute(f)
}

func (s *selection) absent() ref.Val {
	if s.presence {
		return types.False
	}
	return types.OptionalNone
}

// abandon ends a selection with a failure, unless the steps that are left have a worse one.
func (s *selection) abandon(f *frame, next int, cause ref.Val) ref.Val {
	var failed failures
	failed.add(cause)
	for i := next; i < len(s.steps); i++ {
		failed.add(s.steps[i].run(f))
	}
	return failed.worst
}

func (c *cursor) load(f *frame) ref.Val {
	if c.made != nil {
		return c.made
	}
	return f.load(c.document)
}

// advance moves the cursor to a member. It stays where it is at a scalar or a misfit.
func (c *cursor) advance(f *frame, key ref.Val) outcome {
	if source := sourceOf(c.made); source.value.Exists() {
		*c = cursor{document: source}
	}
	switch v := c.made.(type) {
	case nil:
		return c.document.advance(f, key)
	case *dict:
		c.made = v.find(f, key)
		return foundIf(c.made != nil)
	case *list:
		i, outcome := indexInto(v.len(), key)
		if outcome == found {
			c.made = v.items[i]
		}
		return outcome
	case types.Null:
		return missing
	}
	return scalar
}

func (d *document) advance(f *frame, key ref.Val) outcome {
	switch d.value = f.remember(d.value); d.value.Kind() {
	case value.Object:
		name, ok := key.(types.String)
		member, declared := d.member(string(name), d.value.Field(string(name)))
		switch {
		case !declared:
			return misfit
		case !ok:
			return missing
		}
		f.spend(lookupCost(string(name)))
		inMessage := d.shape.isMessage()
		*d = member
		if inMessage && !d.isSet() {
			*d = d.orDefault()
			return unset
		}
		return foundIf(d.value.Exists())
	case value.List:
		i, outcome := indexInto(d.value.Len(), key)
		if outcome == found {
			d.value = d.value.Index(i)
		}
		return outcome
	case value.Null:
		return missing
	default:
		return scalar
	}
}

func indexInto(length int, key ref.Val) (int, outcome) {
	i, ok := whole(key)
	if !ok {
		return 0, misfit
	}
	return int(i), foundIf(i >= 0 && i < types.Int(length))
}

func foundIf(is bool) outcome {
	if is {
		return found
	}
	return missing
}
