package validate

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// A schema is what the checks need of an OpenAPI one. Nil allows anything.
type schema struct {
	// typ is OpenAPI's name for the type, and empty for any.
	typ    string
	fields map[string]*schema
	// member is the schema of a list's items, or of the fields that are not declared.
	member *schema
	// open says that an object may have fields that are not declared.
	open bool
	// optional says that the field is neither required nor defaulted, and alwaysSet that it is neither optional nor nullable.
	optional, alwaysSet bool
	// required says that it has to be given, because it has no default.
	required bool
	// sometimesRequired says that a CEL rule, oneOf or anyOf may require the field, depending on other fields.
	sometimesRequired bool
	// enum has the values that it allows, if not all, and inEnum their encodings.
	enum   []value.Value
	inEnum map[string]bool
	// defaults has its default, if there is one.
	defaults []value.Value
	// needed has the names of the fields that are required, or have a required one inside, in order.
	needed []string
	// neededToCreate says that a managed resource needs the field unless it is only observed.
	neededToCreate bool
	// selects is the kind that a managed resource's selector picks, if its description says so.
	selects string
}

// These match what Upjet generates into the CRDs of providers.
var (
	requiredParameter   = regexp.MustCompile(`^spec\.forProvider\.(\w+) is a required parameter$`)
	selectorDescription = regexp.MustCompile(`^Selector for a (?:list of )?(\w+) in \w+ to populate `)
)

const intOrString = "int-or-string"

var (
	stringSchema  = &schema{typ: "string"}
	integerSchema = &schema{typ: "integer"}
	stringMap     = &schema{typ: "object", open: true, member: stringSchema}

	// objectFields are what the API server gives to every object, whatever its schema says.
	objectFields = map[string]*schema{
		"apiVersion": stringSchema,
		"kind":       stringSchema,
		"metadata": {typ: "object", fields: map[string]*schema{
			"annotations":                stringMap,
			"creationTimestamp":          stringSchema,
			"deletionGracePeriodSeconds": integerSchema,
			"deletionTimestamp":          stringSchema,
			"finalizers":                 listOf(stringSchema),
			"generateName":               stringSchema,
			"generation":                 integerSchema,
			"labels":                     stringMap,
			"managedFields":              listOf(nil),
			"name":                       stringSchema,
			"namespace":                  stringSchema,
			"ownerReferences":            listOf(nil),
			"resourceVersion":            stringSchema,
			"selfLink":                   stringSchema,
			"uid":                        stringSchema,
		}},
	}
	anyObject = &schema{typ: "object", open: true, fields: objectFields}
)

func listOf(item *schema) *schema { return &schema{typ: "array", member: item} }

// newSchema converts an OpenAPI schema. The items of a list that keeps unknown fields keep theirs too.
func newSchema(in *extv1.JSONSchemaProps, keepsUnknown bool) *schema {
	keepsUnknown = keepsUnknown || in.XPreserveUnknownFields != nil && *in.XPreserveUnknownFields
	s := &schema{typ: in.Type, open: keepsUnknown || in.Type == "" && len(in.Properties) == 0, enum: decode(in.Enum...)}
	if in.XIntOrString {
		s.typ = intOrString
	}
	if in.Default != nil {
		s.defaults = decode(*in.Default)
	}
	if len(s.enum) > 0 {
		s.inEnum = make(map[string]bool, len(s.enum))
		for _, v := range s.enum {
			s.inEnum[v.Message()] = true
		}
	}

	switch more := in.AdditionalProperties; {
	case in.Items != nil && in.Items.Schema != nil:
		s.member = newSchema(in.Items.Schema, keepsUnknown)
	case more != nil && more.Schema != nil:
		s.open, s.member = true, newSchema(more.Schema, false)
	case more != nil && more.Allows:
		s.open = true
	}
	s.fields = make(map[string]*schema, len(in.Properties))
	for name, props := range in.Properties {
		s.fields[name] = newSchema(&props, false)
		s.fields[name].optional = props.Default == nil && !slices.Contains(in.Required, name)
		s.fields[name].required = props.Default == nil && !s.fields[name].optional
		s.fields[name].alwaysSet = !props.Nullable && !s.fields[name].optional
	}
	s.applyRules(in)
	if in.XEmbeddedResource {
		maps.Copy(s.fields, objectFields)
	}
	if m := selectorDescription.FindStringSubmatch(in.Description); m != nil {
		s.selects = m[1]
	}
	s.listNeeded()
	return s
}

var presenceTest = regexp.MustCompile(`has\(self\.([\w.]+)\)`)

// applyRules notes the fields that an object's CEL rules, oneOf and anyOf require.
func (s *schema) applyRules(in *extv1.JSONSchemaProps) {
	mark := func(names []string, always bool) {
		for field := s; len(names) > 0 && field.fields[names[0]] != nil && field.fields[names[0]] != objectFields[names[0]]; names = names[1:] {
			field = field.fields[names[0]]
			field.sometimesRequired, field.optional = true, field.optional && !always
		}
	}
	for _, rule := range in.XValidations {
		m, parameters := requiredParameter.FindStringSubmatch(rule.Message), s.fields["forProvider"]
		if m != nil && parameters != nil && parameters.fields[m[1]] != nil && parameters.fields[m[1]].optional {
			parameters.fields[m[1]].neededToCreate = true
			parameters.listNeeded()
			continue
		}
		always := strings.Trim(presenceTest.ReplaceAllString(rule.Rule, ""), "& \n") == ""
		for _, test := range presenceTest.FindAllStringSubmatch(rule.Rule, -1) {
			mark(strings.Split(test[1], "."), always)
		}
	}
	for _, choice := range slices.Concat(in.OneOf, in.AnyOf) {
		for _, name := range choice.Required {
			mark([]string{name}, false)
		}
	}
}

// either returns a schema that takes what one of two takes, and claims only what both claim.
func either(a, b *schema) *schema {
	switch {
	case a == b:
		return a
	case a == nil || b == nil || a.typ != b.typ:
		return &schema{open: true}
	}
	s := *b
	s.open, s.optional, s.alwaysSet = a.open || b.open, a.optional && b.optional, a.alwaysSet && b.alwaysSet
	s.required, s.neededToCreate = a.required && b.required, a.neededToCreate && b.neededToCreate
	s.sometimesRequired = a.sometimesRequired || b.sometimesRequired
	if !maps.Equal(a.inEnum, b.inEnum) {
		s.enum, s.inEnum = nil, nil
	}
	s.member, s.fields = either(a.member, b.member), map[string]*schema{}
	for _, fields := range []map[string]*schema{a.fields, b.fields} {
		for name, field := range fields {
			if s.fields[name] != nil {
				continue
			}
			if s.fields[name] = either(cmp.Or(a.fields[name], field), cmp.Or(b.fields[name], field)); a.fields[name] == nil || b.fields[name] == nil {
				one := *field
				one.required, one.neededToCreate, one.alwaysSet = false, false, false
				s.fields[name] = &one
			}
		}
	}
	s.listNeeded()
	return &s
}

// with returns a copy of a schema, which may be nil, that has another at a path of fields.
func (s *schema) with(path value.Path, inner *schema) *schema {
	if len(path) == 0 {
		return inner
	}
	out := *cmp.Or(s, &schema{open: true})
	field := out.fields[path[0].Field].with(path[1:], inner)
	out.fields = map[string]*schema{}
	if s != nil {
		maps.Copy(out.fields, s.fields)
	}
	out.fields[path[0].Field] = field
	return &out
}

func (s *schema) listNeeded() {
	s.needed = nil
	for name, f := range s.fields {
		if f == objectFields[name] {
			continue
		}
		if f.required || f.neededToCreate || len(f.needed) > 0 || f.typ == "array" && f.member != nil && len(f.member.needed) > 0 {
			s.needed = append(s.needed, name)
		}
	}
	slices.Sort(s.needed)
}

func decode(literals ...extv1.JSON) []value.Value {
	var values []value.Value
	for _, literal := range literals {
		var decoded any
		if json.Unmarshal(literal.Raw, &decoded) != nil {
			continue // It is null.
		}
		if v, err := value.FromInterface(decoded); err == nil {
			values = append(values, v)
		}
	}
	return values
}

var (
	allKinds    = []value.Kind{value.Bool, value.Number, value.String, value.Object, value.List}
	kindsOfType = map[string][]value.Kind{
		"boolean": {value.Bool}, "integer": {value.Number}, "number": {value.Number}, "string": {value.String},
		"object": {value.Object}, "array": {value.List}, intOrString: {value.Number, value.String},
	}
)

// kinds returns the kinds that s allows, except null. The caller must not change them.
func (s *schema) kinds() []value.Kind {
	if s == nil || kindsOfType[s.typ] == nil {
		return allKinds
	}
	return kindsOfType[s.typ]
}

func (s *schema) allows(k value.Kind) bool { return slices.Contains(s.kinds(), k) }

// item returns the schema of every item of a list or value of a map.
func (s *schema) item() *schema {
	if s == nil || len(s.fields) > 0 {
		return nil
	}
	return s.member
}

// isAlwaysSet reports whether each object of a schema has a value at a path.
func isAlwaysSet(s *schema, path value.Path) bool {
	for _, segment := range path {
		if s = s.fields[segment.Field]; s == nil || !s.alwaysSet {
			return false
		}
	}
	return true
}
