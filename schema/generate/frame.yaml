# What goes around the input's schema: where in a document an input stands.
# The generator adds the definition "input", and those that it refers to.
$schema: http://json-schema.org/draft-07/schema#
title: function-patchwork
description: A Composition that calls function-patchwork, or the input of one step. Other kinds of document are passed over.
allOf:
- if:
    properties:
      kind: {const: Resources}
  then: {$ref: "#/definitions/input"}
- if:
    required: [kind]
    properties:
      kind: {enum: [Composition, CompositionRevision]}
  then: {$ref: "#/definitions/composition"}
- if:
    required: [kind]
    properties:
      kind: {type: string, pattern: List$}
  then:
    properties:
      items:
        items: {$ref: "#"}
type: [object, "null"]
definitions:
  composition:
    properties:
      spec:
        properties:
          pipeline:
            items: {$ref: "#/definitions/step"}
  step:
    if:
      anyOf:
      - required: [input]
        properties:
          input:
            type: object
            required: [apiVersion, kind]
            properties:
              apiVersion: {type: string, pattern: '^(conditional-)?pt\.fn\.crossplane\.io(/|$)'}
              kind: {const: Resources}
      - required: [functionRef]
        properties:
          functionRef:
            type: object
            required: [name]
            properties:
              name: {type: string, pattern: (patch-and-transform|function-patchwork)$}
    then:
      properties:
        input: {$ref: "#/definitions/input"}
