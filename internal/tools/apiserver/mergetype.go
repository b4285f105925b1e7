package apiserver

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	smdschema "sigs.k8s.io/structured-merge-diff/v6/schema"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// operands are the two sides of a merge, and the type that they have.
type operands struct {
	typ        typed.ParseableType
	live, body *typed.TypedValue
	// repeats is an error if the body has two items with one key, which an update may have and an apply may not.
	repeats error
}

// fit types both sides by the first schema that they fit: that of their kind, that which live's managedFields reveal, or none.
func fit(h Handler, entries []any, live, body map[string]any) (o operands, err error) {
	if h != nil {
		typ, err := h.mergeType()
		if err != nil {
			return o, err
		}
		if o, err := fitType(typ, live, body); err == nil {
			return o, nil
		}
	}
	if o, err := fitType(revealedType(entries, live, body), live, body); err == nil {
		return o, nil
	}
	return fitType(typed.DeducedParseableType, live, body)
}

func fitType(typ typed.ParseableType, live, body map[string]any) (o operands, err error) {
	o.typ = typ
	if o.live, err = typ.FromUnstructured(live, typed.AllowDuplicates); err != nil {
		return o, err
	}
	if o.body, o.repeats = typ.FromUnstructured(body); o.repeats != nil {
		o.body, err = typ.FromUnstructured(body, typed.AllowDuplicates)
	}
	return o, err
}

// typeOf returns the type that a converter gives a kind.
func typeOf(types managedfields.TypeConverter, gvk schema.GroupVersionKind) (typed.ParseableType, error) {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(gvk)
	v, err := types.ObjectToTyped(u)
	if err != nil {
		return typed.ParseableType{}, err
	}
	return typed.ParseableType{Schema: v.Schema(), TypeRef: v.TypeRef()}, nil
}

// openSchema returns a copy of a schema whose objects take undeclared fields too, because a cluster may be of another release.
func openSchema(s *smdschema.Schema) *smdschema.Schema {
	open := &smdschema.Schema{}
	for _, t := range s.Types {
		open.Types = append(open.Types, smdschema.TypeDef{Name: t.Name, Atom: openAtom(t.Atom)})
	}
	return open
}

func openAtom(a smdschema.Atom) smdschema.Atom {
	if a.List != nil {
		a.List = new(*a.List)
		a.List.ElementType.Inlined = openAtom(a.List.ElementType.Inlined)
	}
	if m := a.Map; m != nil {
		a.Map = &smdschema.Map{ElementType: m.ElementType, ElementRelationship: m.ElementRelationship}
		a.Map.ElementType.Inlined = openAtom(m.ElementType.Inlined)
		if m.ElementType == (smdschema.TypeRef{}) {
			a.Map.ElementType = deduced
		}
		for _, f := range m.Fields {
			f.Type.Inlined = openAtom(f.Type.Inlined)
			a.Fields = append(a.Fields, f)
		}
	}
	return a
}

// oneType gives every unstructured object the same type.
type oneType struct {
	managedfields.TypeConverter

	typ typed.ParseableType
}

func (c oneType) ObjectToTyped(obj runtime.Object, opts ...typed.ValidationOptions) (*typed.TypedValue, error) {
	return c.typ.FromUnstructured(obj.(*unstructured.Unstructured).Object, opts...)
}
