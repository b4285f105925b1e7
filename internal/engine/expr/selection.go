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

// A selection is a chain of fields, keys and indexes. It walks documents directly, and converts only the last value to
// CEL.
type selection struct {
	// root is where the chain starts. If it is nil, the chain starts at variable.
	root     evaluator
	steps    []step
	variable Variable
	// presence says that the chain stands in has().
	presence bool
	// text is the chain as messages show it, and rootEnd is where its steps begin.
	text    string
	rootEnd int32
	// offset is that of its Read, or -1.
	offset int32
}

type step struct {
	// key is the constant key, or nil if it is computed.
	key     ref.Val
	compute evaluator
	// at is the step's offset in the expression, and end is where it ends in the selection's text.
	at, end  int32
	optional bool
}

// A parsedStep is a step as it was parsed. It has a field or an index.
type parsedStep struct {
	node, from, index ast.Expr
	field             string
	optional          bool
}

func parseStep(e ast.Expr) (parsedStep, bool) {
	if e.Kind() == ast.SelectKind {
		return parsedStep{node: e, from: e.AsSelect().Operand(), field: e.AsSelect().FieldName()}, true
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.OptSelect:
		return parsedStep{node: e, from: call.Args()[0], field: textOf(call.Args()[1].AsLiteral()), optional: true}, true
	case operators.Index, operators.OptIndex:
		return parsedStep{node: e, from: call.Args()[0], index: call.Args()[1], optional: call.FunctionName() == operators.OptIndex}, true
	}
	return parsedStep{}, false
}

func (c *compiler) selection(e ast.Expr, presence bool) operand {
	var parsed []parsedStep
	root := e
	for l, ok := parseStep(root); ok; l, ok = parseStep(root) {
		parsed, root = append(parsed, l), l.from
	}
	slices.Reverse(parsed)
	s := &selection{presence: presence, offset: -1, steps: make([]step, len(parsed))}
	c.unparse(s, root, parsed)
	c.nodes += len(parsed)
	c.bytes += len(s.text)

	v, isVariable := variableNamed(strings.TrimPrefix(root.AsIdent(), "."))
	isVariable = isVariable && c.slotOf(root.AsIdent()) < 0
	result := typeDyn
	switch named, isConstant := c.library.constants[s.text]; {
	case isVariable:
		s.variable = v
	case len(parsed) == 0:
		return c.name(root)
	case isConstant && !presence && c.slotOf(root.AsIdent()) < 0:
		return constant(named)
	case root.Kind() == ast.LiteralKind && typeOf(root.AsLiteral()) == typeInt && c.err == nil:
		return c.reportError(root, "an int has no fields%s", hyphenHint(c.text, c.at(root)))
	default:
		s.root = c.expect(root, typeList|typeMap|typeOptional|typeNull, "a map or a list").eval
	}
	for i, l := range parsed {
		c.step(&s.steps[i], l)
	}
	if isVariable {
		result = c.read(s, root, parsed)
	} else {
		c.readItem(s, root, parsed)
	}
	switch {
	case presence:
		result = typeBool
	case slices.ContainsFunc(parsed, func(l parsedStep) bool { return l.optional }):
		result = typeOptional
	}
	isPath := isVariable && !presence && variables[v].shape == shapeJSON &&
		!slices.ContainsFunc(s.steps, func(st step) bool { return st.key == nil || typeOf(st.key) != typeString })
	isRead := s.offset >= 0 && !presence && len(c.reads[len(c.reads)-1].Path) == len(s.steps)
	return operand{eval: s.eval, types: result, isPath: isPath, isRead: isRead}
}

func (c *compiler) step(s *step, l parsedStep) {
	s.at, s.optional = c.at(l.node), l.optional
	if l.index == nil {
		s.key = types.String(l.field)
		return
	}
	index := c.expect(l.index, keyTypes, "a string, an int or a bool as an index")
	s.key, s.compute = index.constant, index.checked(keyTypes, s.at, "cannot use %s as an index")
}

// read checks and records a selection from a variable, and returns the types that its result can have.
func (c *compiler) read(s *selection, root ast.Expr, parsed []parsedStep) typeSet {
	v := s.variable
	if !c.allowed.Has(v) {
		return c.reportError(root, "%s is not available here, only %s", v, variables[v].where).types
	}
	read := c.describe(s, root, parsed)
	s.offset = int32(read.Offset)
	c.uses |= NewScope(v)
	c.reads = append(c.reads, read)

	shape := variables[v].shape
	for i, st := range s.steps {
		next, ok := shape.member(textOf(st.key))
		if !ok {
			return c.reportUndeclared(parsed[i].node, "field", textOf(st.key), slices.Sorted(maps.Keys(messageFields[shape]))).types
		}
		shape = next
	}
	return shape.types()
}

// readItem records a selection from a macro's variable, if that stands for the items of a read.
func (c *compiler) readItem(s *selection, root ast.Expr, parsed []parsedStep) {
	if slot := c.slotOf(root.AsIdent()); slot >= 0 && c.locals[slot].itemOf > 0 {
		list := &c.reads[c.locals[slot].itemOf-1]
		list.OfItems = append(list.OfItems, c.describe(s, root, parsed))
	}
}

func (c *compiler) describe(s *selection, root ast.Expr, parsed []parsedStep) Read {
	read := Read{Variable: s.variable, Offset: byteOffset(c.text, c.at(root))}
	last := &read
	for i, st := range s.steps {
		segment, ok := segmentOf(st.key)
		if !ok {
			if last.KeyPrefix = constantStart(parsed[i].index); last.KeyPrefix == "" || read.PastKey != nil {
				break
			}
			read.PastKey = &Read{Variable: read.Variable, Path: slices.Clone(read.Path), Needs: read.Needs, Offset: read.Offset}
			last = read.PastKey
		}
		last.Path = append(last.Path, segment)
		if last.Needs == i && !st.optional && (!s.presence || i < len(s.steps)-1) {
			last.Needs++
		}
	}
	return read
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

// A cursor is a selection's current value: made, or the document if made is nil.
type cursor struct {
	made ref.Val
	document
}

// An outcome is the result of one step.
type outcome uint8

const (
	found outcome = iota
	missing
	// unset is a field of a message, which reads as its default.
	unset
	// scalar is a value that has no members, which has() and optional steps take as missing.
	scalar
	// invalidKey is a key that a list or message cannot have.
	invalidKey
)

func (s *selection) eval(f *frame) ref.Val {
	var at cursor
	var marks *Marks
	if s.root != nil {
		if at.made = s.root(f); isFailure(at.made) {
			return s.fail(f, 0, at.made)
		}
	} else {
		at.document, marks = f.variable(s.variable)
	}
	var scratch [2]ref.Val
	computed := scratch[:0]
	optional := false
	if !marks.IsEmpty() {
		if failed := s.checkMarks(f, marks); failed != nil {
			return failed
		}
	}
	if at.made == nil && !at.value.Exists() {
		return s.fail(f, 0, s.unknown(f, -1, at.origin, nil))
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
			return s.fail(f, i+1, key)
		}
		if optional = optional || st.optional; st.key == nil {
			computed = append(computed, key)
		}
		switch outcome := at.advance(f, key); {
		case outcome == found:
		case outcome != invalidKey && (optional || s.presence && i == len(s.steps)-1):
			return s.absent()
		case outcome == missing:
			return s.fail(f, i+1, s.unknown(f, i, at.origin, computed))
		case outcome != unset:
			return s.invalidKey(f, i, at.load(f))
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

// checkMarks returns a failure if the selection overlaps a mark, and else nil. It looks only at the keys, so neither a
// stale value at a marked path nor an optional step can hide the mark.
func (s *selection) checkMarks(f *frame, marks *Marks) ref.Val {
	next := 0
	for ; next < len(s.steps) && marks != nil; next++ {
		if _, marked := marks.Root(); marked {
			break
		}
		key := s.steps[next].run(f)
		if isFailure(key) {
			return s.fail(f, next+1, key)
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
	return s.fail(f, next, &failure{missing: []Missing{{Read: s.text, Variable: s.variable, Mark: mark}}})
}

// segmentOf returns the step of a field path that a key stands for, if it stands for any.
func segmentOf(key ref.Val) (value.Segment, bool) {
	if name, ok := key.(types.String); ok {
		return value.Segment{Field: string(name)}, true
	}
	if n, ok := wholeNumber(key); ok && n >= 0 && n <= math.MaxUint32 {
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

// fail ends a selection with a failure. It evaluates the remaining keys, because an error there wins over an unknown.
func (s *selection) fail(f *frame, next int, cause ref.Val) ref.Val {
	var failed failures
	failed.add(cause)
	for i := next; i < len(s.steps); i++ {
		failed.add(s.steps[i].run(f))
	}
	return failed.result
}

func (c *cursor) load(f *frame) ref.Val {
	if c.made != nil {
		return c.made
	}
	return f.load(c.document)
}

// advance moves the cursor to a member. It does not move on the outcomes scalar and invalidKey.
func (c *cursor) advance(f *frame, key ref.Val) outcome {
	if source := sourceOf(c.made); source != nil {
		*c = cursor{document: *source}
	}
	switch v := c.made.(type) {
	case nil:
		return c.document.advance(f, key)
	case *mapVal:
		c.made = v.find(f, key)
		return foundIf(c.made != nil)
	case *listVal:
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
	switch d.value = f.cacheDecoded(d.value); d.value.Kind() {
	case value.Object:
		name, ok := key.(types.String)
		member, declared := d.member(string(name), d.value.Field(string(name)))
		switch {
		case !declared:
			return invalidKey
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
	i, ok := wholeNumber(key)
	if !ok {
		return 0, invalidKey
	}
	return int(i), foundIf(i >= 0 && i < types.Int(length))
}

func foundIf(is bool) outcome {
	if is {
		return found
	}
	return missing
}
