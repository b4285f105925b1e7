package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"reflect"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/tools/testrunner"
)

// generateTest makes the schema of test files from their Go types, and the comments in those types' source file.
func generateTest(path string) ([]byte, error) {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	docs := comments{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok {
			docs.addFields(spec)
		}
	}
	root := docs.convert(reflect.TypeFor[testrunner.Test]())
	root["$schema"], root["title"] = "http://json-schema.org/draft-07/schema#", testrunner.Kind
	root["description"] = `A test of a Composition, for "patchwork test".`
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

// comments has the doc comment of each field, by TYPE.FIELD.
type comments map[string]string

func (c comments) addFields(spec *ast.TypeSpec) {
	if s, ok := spec.Type.(*ast.StructType); ok {
		for _, f := range s.Fields.List {
			for _, name := range f.Names {
				c[spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(f.Doc.Text()), " ")
			}
		}
	}
}

func (c comments) convert(t reflect.Type) object {
	if t == reflect.TypeFor[testrunner.Source]() {
		return object{"type": []string{"string", "object"}, "minLength": 1}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return c.convert(t.Elem())
	case reflect.String:
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Slice:
		return object{"type": "array", "items": c.convert(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": c.convert(t.Elem())}
	case reflect.Struct:
		return c.convertStruct(t)
	default:
		return object{}
	}
}

func (c comments) convertStruct(t reflect.Type) object {
	properties := object{}
	out := object{"type": "object", "properties": properties, "additionalProperties": false}
	var required []string
	for _, f := range testrunner.FieldsOf(t) {
		owner := t
		if len(f.Index) > 1 {
			owner = t.FieldByIndex(f.Index[:len(f.Index)-1]).Type
		}
		p := c.convert(f.Type)
		p["description"], properties[f.Key] = c[owner.Name()+"."+f.Name], p
		if len(f.Enum) > 0 {
			p["enum"] = f.Enum
		} else if f.Type.Kind() == reflect.String {
			p["minLength"] = 1
		}
		if f.Required {
			required = append(required, f.Key)
			out["required"] = required
		}
	}
	return out
}
