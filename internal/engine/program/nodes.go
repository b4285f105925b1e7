package program

import (
	"iter"
	"slices"

	"github.com/function-patchwork/function-patchwork/input/v1beta1"
	"github.com/function-patchwork/function-patchwork/internal/engine/expr"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A Node is a part of a program that reads, writes or decides something.
type Node struct {
	Role Role
	// Place is where it stands in the input, and Via the PatchSet patch that leads there, if any.
	Place, Via Place
	// Entry is nil outside of resources.
	Entry *Entry
	// Patch is the patch that it is, or whose condition it is.
	Patch *Patch
	// Expression and Detail are the expression or the connection detail that it is.
	Expression *Expression
	Detail     *Detail
	// Template is the string or key of a template that it is, if it is one.
	Template *Template
	// Name is that of a requirement, a connection detail, a status condition or a dependency.
	Name  string
	Reads []Field
	// Writes is in Nowhere for a node that only decides.
	Writes Field
}

// A Role is what a node does.
type Role string

// The roles.
const (
	RoleCondition       Role = "condition"
	RoleSelector        Role = "selector"
	RoleForEach         Role = "forEach"
	RoleBase            Role = "base"
	RoleTemplate        Role = "template"
	RoleVariable        Role = "variable"
	RoleResourceName    Role = "resourceName"
	RoleValidation      Role = "validation"
	RoleDependency      Role = "dependsOn"
	RolePatch           Role = "patch"
	RolePatchSet        Role = "patch set"
	RoleReadiness       Role = "readiness"
	RoleDetail          Role = "connection detail"
	RoleStatusCondition Role = "status condition"
	RoleMessage         Role = "message"
)

// A Field is a part of a location. It makes no difference between observed and desired state, because one reconcile's
// desired state is the next one's observed.
type Field struct {
	In   Location
	Path value.Path
	// Read is the expression's read that it stands for, if any.
	Read *expr.Read
}

// InContext returns a field of the environment as one of the context, and any other as it is.
func (f Field) InContext() Field {
	if f.In == Environment {
		f.In, f.Path = Context, slices.Concat(EnvironmentPath, f.Path)
	}
	return f
}

// Nodes iterates over the program in the order in which it runs, and through a patch set each time that it is used.
func (p *Program) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) { newWalk(yield).program(p) }
}

// Nodes iterates over a patch set by itself, in no entry.
func (s *PatchSet) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) { newWalk(yield).patches(s.Patches) }
}

type walk struct {
	emit    func(Node)
	stopped *bool
	entry   *Entry
	via     Place
}

func newWalk(yield func(Node) bool) walk {
	stopped := false
	return walk{emit: func(n Node) { stopped = stopped || !yield(n) }, stopped: &stopped}
}

func (w walk) node(n Node) {
	n.Entry, n.Via = w.entry, w.via
	w.emit(n)
}

// expression emits a node for an expression, if there is one.
func (w walk) expression(e *Expression, n Node) {
	if e != nil {
		n.Place, n.Expression, n.Reads = e.Place, e, e.Fields()
		w.node(n)
	}
}

// template emits a node for each string and key of a template that has expressions, with the part of a field that it writes.
func (w walk) template(t *Template, role Role, writes Field) {
	for path, s := range t.Strings() {
		n := Node{Role: role, Place: s.Place, Template: s, Reads: s.Fields()}
		if writes.In != Nowhere {
			n.Writes = Field{In: writes.In, Path: slices.Concat(writes.Path, path)}
		}
		w.node(n)
	}
}

func (w walk) program(p *Program) {
	w.template(p.Vars, RoleVariable, Field{In: Variables})
	for _, q := range p.Requirements {
		for _, e := range []*Expression{q.MatchName, q.MatchLabels, q.Namespace} {
			w.expression(e, Node{Role: RoleSelector, Name: q.Name})
		}
	}
	w.expression(p.Condition, Node{Role: RoleCondition})
	for _, v := range p.Validations {
		w.expression(v.Rule, Node{Role: RoleValidation})
		w.template(v.Message, RoleValidation, Field{})
	}
	w.patches(p.Environment)
	for i := 0; i < len(p.Entries) && !*w.stopped; i++ {
		inEntry := w
		inEntry.entry = &p.Entries[i]
		inEntry.parts(inEntry.entry)
	}
	w.patches(p.Status)
	if p.Secret != nil {
		w.patches(p.Secret.Patches)
	}
	for _, c := range p.StatusConditions {
		w.expression(c.Status, Node{Role: RoleStatusCondition, Name: c.Type})
		w.expression(c.Message, Node{Role: RoleMessage, Name: c.Type, Writes: Field{In: XR, Path: value.Fields("status", "conditions")}})
	}
}

func (w walk) parts(e *Entry) {
	if e.ForEach != nil {
		w.expression(e.ForEach.In, Node{Role: RoleForEach, Writes: Field{In: Item}})
		for _, part := range e.ForEach.Matrix {
			w.template(part.Value, RoleForEach, Field{In: Item, Path: value.Fields("value", part.Key)})
		}
		w.expression(e.ForEach.Key, Node{Role: RoleForEach, Writes: Field{In: Item, Path: value.Fields("key")}})
	}
	w.template(e.Vars, RoleVariable, Field{In: Variables})
	w.template(e.ResourceName, RoleResourceName, Field{})
	w.expression(e.Condition, Node{Role: RoleCondition})
	if e.Base.Exists() {
		w.node(Node{Role: RoleBase, Place: e.BasePlace})
	}
	w.template(e.Template, RoleTemplate, Field{In: Resource})
	for i, name := range e.DependsOn {
		w.node(Node{Role: RoleDependency, Place: e.Place.Field("dependsOn").Item(i), Name: name})
	}
	w.patches(e.Patches)
	for _, c := range e.Checks {
		w.expression(c.Expression, Node{Role: RoleReadiness})
	}
	for i := range e.Details {
		d := &e.Details[i]
		reads := slices.Concat(d.Path.fields(Resource), d.Expression.Fields(), fieldsOf(d.Transforms))
		if d.Type == v1beta1.DetailFromConnectionSecretKey {
			reads = append(reads, Field{In: ResourceDetails, Path: value.Fields(d.Text)})
		}
		w.node(Node{Role: RoleDetail, Place: d.Place, Detail: d, Name: d.Name, Reads: reads, Writes: Field{In: Details, Path: value.Fields(d.Name)}})
	}
}

func (w walk) patches(list []Patch) {
	for i := 0; i < len(list) && !*w.stopped; i++ {
		p := &list[i]
		w.expression(p.Condition, Node{Role: RoleCondition, Patch: p})
		switch {
		case p.Set != nil:
			w.node(Node{Role: RolePatchSet, Place: p.Place, Patch: p})
			inSet := w
			inSet.via = p.Place
			inSet.patches(p.Set.Patches)
		case p.Target != nil:
			w.node(Node{Role: RolePatch, Place: p.Place, Patch: p, Reads: p.Reads(), Writes: p.Writes()})
		}
	}
}

// Reads returns what a patch's value is made of.
func (p *Patch) Reads() []Field {
	reads := slices.Concat(p.Source.fields(p.From), p.Expression.Fields(), p.Template.Fields())
	if p.Combine != nil {
		for _, v := range p.Combine.Variables {
			reads = append(append(reads, v.Source.fields(p.From)...), fieldsOf(v.Transforms)...)
		}
	}
	return append(reads, fieldsOf(p.Transforms)...)
}

// Writes returns a patch's target, which is in Nowhere if its path is empty or malformed.
func (p *Patch) Writes() Field {
	if len(p.Target.Segments) == 0 {
		return Field{}
	}
	return Field{In: p.To, Path: p.Target.Segments}
}

func (p *Path) fields(in Location) []Field {
	if p == nil {
		return nil
	}
	return []Field{{In: in, Path: p.Segments}}
}

func fieldsOf(transforms []Transform) (reads []Field) {
	for _, t := range transforms {
		reads = append(reads, t.Expression.Fields()...)
	}
	return reads
}

var locations = map[expr.Variable]Location{
	expr.XR: XR, expr.Self: Resource, expr.Environment: Environment, expr.Context: Context, expr.Resources: Resources,
	expr.Secrets: Secrets, expr.Required: Required, expr.Each: Item, expr.Vars: Variables,
}

// Fields returns what an expression reads, but for a transform's value, which is what its patch has read.
func (e *Expression) Fields() (fields []Field) {
	if e == nil {
		return nil
	}
	reads := e.Reads()
	for i := range reads {
		switch read := &reads[i]; read.Variable {
		case expr.Value:
		case expr.Items: // A loop's name stands for its resources, so the index of one is left out.
			fields = append(fields, Field{Resources, slices.Concat(read.Path[:min(len(read.Path), 1)], read.Path[min(len(read.Path), 2):]), read})
		case expr.Observed, expr.Desired:
			fields = append(fields, stateFields(read)...)
		default:
			fields = append(fields, Field{locations[read.Variable], read.Path, read})
		}
	}
	return fields
}

// stateFields resolves a read of a State message, as in observed.resources.NAME.resource.spec.
func stateFields(read *expr.Read) (fields []Field) {
	path := read.Path
	add := func(top string, nameLen int, object, details Location) {
		if len(path) > 0 && path[0].Field != top {
			return
		}
		name, rest := path[min(len(path), 1):min(len(path), 1+nameLen)], path[min(len(path), 1+nameLen):]
		if len(rest) == 0 || rest[0].Field == "resource" {
			fields = append(fields, Field{object, slices.Concat(name, rest[min(len(rest), 1):]), read})
		}
		if len(rest) == 0 || rest[0].Field == "connection_details" {
			fields = append(fields, Field{details, name, read})
		}
	}
	add("composite", 0, XR, Details)
	add("resources", 1, Resources, Secrets)
	return fields
}
