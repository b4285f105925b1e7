---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: resources.pt.fn.crossplane.io
spec:
  group: pt.fn.crossplane.io
  names:
    categories:
    - crossplane
    kind: Resources
    listKind: ResourcesList
    plural: resources
    singular: resources
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        description: |-
          Resources says which resources to compose, and how to patch them. It is the input of a pipeline step, and is never
          stored as an object of its own.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          condition:
            description: Condition is a CEL expression. If it is false, the step changes
              nothing.
            type: string
          crds:
            default: CreateReplace
            description: CRDs says how entries that compose a CustomResourceDefinition
              treat it. None is deleted by default.
            enum:
            - CreateReplace
            - Create
            - Skip
            type: string
          environment:
            description: Environment has the patches between the XR and the environment,
              which run first.
            properties:
              patches:
                description: Patches run in order, before any entry.
                items:
                  description: An EnvironmentPatch is a patch between the XR and the
                    environment.
                  properties:
                    combine:
                      description: Combine joins several fields into one string, for
                        the Combine types.
                      properties:
                        strategy:
                          description: Strategy says how they are combined.
                          enum:
                          - string
                          type: string
                        string:
                          description: String configures the strategy string.
                          properties:
                            fmt:
                              description: Format is a Go format string.
                              type: string
                          required:
                          - fmt
                          type: object
                        variables:
                          description: Variables are the fields, in the order of the
                            format's verbs.
                          items:
                            description: A Variable is one field of a Combine.
                            properties:
                              default:
                                description: Default replaces a missing field, before
                                  transforms.
                                x-kubernetes-preserve-unknown-fields: true
                              fromFieldPath:
                                description: FromFieldPath is the field to read.
                                type: string
                              transforms:
                                description: Transforms change the value, in order.
                                items:
                                  description: A Transform changes a value. The field
                                    that is named like its type configures it.
                                  properties:
                                    cel:
                                      description: CEL evaluates an expression.
                                      properties:
                                        expression:
                                          description: Expression is a CEL expression,
                                            in which value is the input.
                                          type: string
                                      required:
                                      - expression
                                      type: object
                                    convert:
                                      description: Convert changes the input's type.
                                      properties:
                                        format:
                                          default: none
                                          description: 'Format says how a string is
                                            parsed: a quantity into a number, or JSON
                                            or YAML into an object or array.'
                                          enum:
                                          - none
                                          - quantity
                                          - json
                                          - yaml
                                          type: string
                                        toType:
                                          description: ToType is the type of the result.
                                          enum:
                                          - string
                                          - int
                                          - int64
                                          - bool
                                          - float64
                                          - object
                                          - array
                                          type: string
                                      required:
                                      - toType
                                      type: object
                                    map:
                                      additionalProperties:
                                        description: JSON is any JSON value.
                                        x-kubernetes-preserve-unknown-fields: true
                                      description: Map gives the value of the key
                                        that equals the input. An unknown key is fatal.
                                      type: object
                                    match:
                                      description: Match gives the result of the first
                                        pattern that the input matches.
                                      properties:
                                        fallbackTo:
                                          default: Value
                                          description: FallbackTo is Input to give
                                            the input itself if no pattern matches.
                                          enum:
                                          - Value
                                          - Input
                                          type: string
                                        fallbackValue:
                                          description: FallbackValue is the result
                                            if no pattern matches. It defaults to
                                            null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        patterns:
                                          description: Patterns are tried in order.
                                          items:
                                            description: A Pattern is one case of
                                              a match transform.
                                            properties:
                                              literal:
                                                description: Literal is a string that
                                                  the input must equal.
                                                type: string
                                              regexp:
                                                description: Regexp is a regular expression
                                                  to search the input for.
                                                type: string
                                              result:
                                                description: Result is what the transform
                                                  gives on a match. It defaults to
                                                  null.
                                                x-kubernetes-preserve-unknown-fields: true
                                              type:
                                                default: literal
                                                description: Type says whether literal
                                                  or regexp is used.
                                                enum:
                                                - literal
                                                - regexp
                                                type: string
                                            type: object
                                          minItems: 1
                                          type: array
                                      required:
                                      - patterns
                                      type: object
                                    math:
                                      description: Math multiplies or clamps a number.
                                      properties:
                                        clampMax:
                                          description: ClampMax is the highest result.
                                          type: number
                                        clampMin:
                                          description: ClampMin is the lowest result.
                                          type: number
                                        multiply:
                                          description: Multiply is the factor.
                                          type: number
                                        type:
                                          default: Multiply
                                          description: Type of the operation.
                                          enum:
                                          - Multiply
                                          - ClampMin
                                          - ClampMax
                                          type: string
                                      type: object
                                    string:
                                      description: String operates on a string.
                                      properties:
                                        convert:
                                          description: Convert is the conversion of
                                            Convert.
                                          enum:
                                          - ToUpper
                                          - ToLower
                                          - ToBase64
                                          - FromBase64
                                          - ToJson
                                          - ToYaml
                                          - ToSha1
                                          - ToSha256
                                          - ToSha512
                                          - ToAdler32
                                          type: string
                                        fmt:
                                          description: Format is the Go format string
                                            of Format.
                                          type: string
                                        join:
                                          description: Join configures Join, which
                                            joins a list into one string.
                                          properties:
                                            separator:
                                              description: Separator goes between
                                                the items.
                                              type: string
                                          type: object
                                        regexp:
                                          description: Regexp configures Regexp, which
                                            gives a match. No match is fatal.
                                          properties:
                                            group:
                                              description: Group is the number of
                                                the group to give. It defaults to
                                                the whole match.
                                              format: int64
                                              minimum: 0
                                              type: integer
                                            match:
                                              description: Match is a regular expression
                                                to search for.
                                              type: string
                                          required:
                                          - match
                                          type: object
                                        replace:
                                          description: Replace configures Replace.
                                          properties:
                                            replace:
                                              description: Replace is the string to
                                                replace it with.
                                              type: string
                                            search:
                                              description: Search is the string to
                                                find.
                                              type: string
                                          required:
                                          - search
                                          type: object
                                        split:
                                          description: Split configures Split, which
                                            splits a string into a list.
                                          properties:
                                            separator:
                                              description: Separator is where to split.
                                                An empty one splits between characters.
                                              type: string
                                          required:
                                          - separator
                                          type: object
                                        trim:
                                          description: Trim is what TrimPrefix and
                                            TrimSuffix remove.
                                          type: string
                                        truncate:
                                          description: Truncate configures Truncate.
                                          properties:
                                            hash:
                                              description: Hash ends a truncated string
                                                with "-" and the first 8 hex digits
                                                of its SHA-256, within the length.
                                              type: boolean
                                            length:
                                              description: Length is the maximum number
                                                of characters in the result.
                                              format: int64
                                              minimum: 1
                                              type: integer
                                          required:
                                          - length
                                          type: object
                                        type:
                                          default: Format
                                          description: Type of the operation.
                                          enum:
                                          - Format
                                          - Convert
                                          - TrimPrefix
                                          - TrimSuffix
                                          - Regexp
                                          - Join
                                          - Split
                                          - Replace
                                          - Truncate
                                          type: string
                                      type: object
                                    type:
                                      description: Type of the transform.
                                      enum:
                                      - map
                                      - match
                                      - math
                                      - convert
                                      - string
                                      - cel
                                      type: string
                                  required:
                                  - type
                                  type: object
                                type: array
                            required:
                            - fromFieldPath
                            type: object
                          minItems: 1
                          type: array
                      required:
                      - strategy
                      - string
                      - variables
                      type: object
                    condition:
                      description: Condition is a CEL expression. If it is false the
                        patch is skipped.
                      type: string
                    default:
                      description: Default replaces a missing source or an unknown
                        expression, before transforms.
                      x-kubernetes-preserve-unknown-fields: true
                    expression:
                      description: Expression is a CEL expression that gives the value,
                        instead of fromFieldPath.
                      type: string
                    fromFieldPath:
                      description: FromFieldPath is the field to read.
                      type: string
                    policy:
                      description: Policy says what happens if the source is missing,
                        and how the value is written.
                      properties:
                        fromFieldPath:
                          description: |-
                            FromFieldPath is Required to hold a new resource back until the source exists, and Optional to create it even
                            while an expression is unknown. With neither, a missing field is skipped and an unknown value is waited for.
                          enum:
                          - Optional
                          - Required
                          type: string
                        mergeOptions:
                          description: MergeOptions is how native Compositions ask
                            for a merge.
                          properties:
                            appendSlice:
                              description: AppendSlice appends to lists instead of
                                replacing them.
                              type: boolean
                            keepMapValues:
                              description: KeepMapValues keeps the target's value
                                if both maps have a key.
                              type: boolean
                          type: object
                        toFieldPath:
                          description: |-
                            ToFieldPath says whether the value replaces its target or is merged into it. It defaults to what mergeOptions
                            says, else to Replace.
                          enum:
                          - Replace
                          - MergeObjects
                          - MergeObjectsAppendArrays
                          - ForceMergeObjects
                          - ForceMergeObjectsAppendArrays
                          - MergeObject
                          - AppendArray
                          type: string
                        update:
                          default: Apply
                          description: Update is Skip to keep the field's observed
                            value once it has one.
                          enum:
                          - Apply
                          - Skip
                          type: string
                      type: object
                    toFieldPath:
                      description: ToFieldPath is the field to write. It defaults
                        to fromFieldPath.
                      type: string
                    transforms:
                      description: Transforms change the value, in order.
                      items:
                        description: A Transform changes a value. The field that is
                          named like its type configures it.
                        properties:
                          cel:
                            description: CEL evaluates an expression.
                            properties:
                              expression:
                                description: Expression is a CEL expression, in which
                                  value is the input.
                                type: string
                            required:
                            - expression
                            type: object
                          convert:
                            description: Convert changes the input's type.
                            properties:
                              format:
                                default: none
                                description: 'Format says how a string is parsed:
                                  a quantity into a number, or JSON or YAML into an
                                  object or array.'
                                enum:
                                - none
                                - quantity
                                - json
                                - yaml
                                type: string
                              toType:
                                description: ToType is the type of the result.
                                enum:
                                - string
                                - int
                                - int64
                                - bool
                                - float64
                                - object
                                - array
                                type: string
                            required:
                            - toType
                            type: object
                          map:
                            additionalProperties:
                              description: JSON is any JSON value.
                              x-kubernetes-preserve-unknown-fields: true
                            description: Map gives the value of the key that equals
                              the input. An unknown key is fatal.
                            type: object
                          match:
                            description: Match gives the result of the first pattern
                              that the input matches.
                            properties:
                              fallbackTo:
                                default: Value
                                description: FallbackTo is Input to give the input
                                  itself if no pattern matches.
                                enum:
                                - Value
                                - Input
                                type: string
                              fallbackValue:
                                description: FallbackValue is the result if no pattern
                                  matches. It defaults to null.
                                x-kubernetes-preserve-unknown-fields: true
                              patterns:
                                description: Patterns are tried in order.
                                items:
                                  description: A Pattern is one case of a match transform.
                                  properties:
                                    literal:
                                      description: Literal is a string that the input
                                        must equal.
                                      type: string
                                    regexp:
                                      description: Regexp is a regular expression
                                        to search the input for.
                                      type: string
                                    result:
                                      description: Result is what the transform gives
                                        on a match. It defaults to null.
                                      x-kubernetes-preserve-unknown-fields: true
                                    type:
                                      default: literal
                                      description: Type says whether literal or regexp
                                        is used.
                                      enum:
                                      - literal
                                      - regexp
                                      type: string
                                  type: object
                                minItems: 1
                                type: array
                            required:
                            - patterns
                            type: object
                          math:
                            description: Math multiplies or clamps a number.
                            properties:
                              clampMax:
                                description: ClampMax is the highest result.
                                type: number
                              clampMin:
                                description: ClampMin is the lowest result.
                                type: number
                              multiply:
                                description: Multiply is the factor.
                                type: number
                              type:
                                default: Multiply
                                description: Type of the operation.
                                enum:
                                - Multiply
                                - ClampMin
                                - ClampMax
                                type: string
                            type: object
                          string:
                            description: String operates on a string.
                            properties:
                              convert:
                                description: Convert is the conversion of Convert.
                                enum:
                                - ToUpper
                                - ToLower
                                - ToBase64
                                - FromBase64
                                - ToJson
                                - ToYaml
                                - ToSha1
                                - ToSha256
                                - ToSha512
                                - ToAdler32
                                type: string
                              fmt:
                                description: Format is the Go format string of Format.
                                type: string
                              join:
                                description: Join configures Join, which joins a list
                                  into one string.
                                properties:
                                  separator:
                                    description: Separator goes between the items.
                                    type: string
                                type: object
                              regexp:
                                description: Regexp configures Regexp, which gives
                                  a match. No match is fatal.
                                properties:
                                  group:
                                    description: Group is the number of the group
                                      to give. It defaults to the whole match.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  match:
                                    description: Match is a regular expression to
                                      search for.
                                    type: string
                                required:
                                - match
                                type: object
                              replace:
                                description: Replace configures Replace.
                                properties:
                                  replace:
                                    description: Replace is the string to replace
                                      it with.
                                    type: string
                                  search:
                                    description: Search is the string to find.
                                    type: string
                                required:
                                - search
                                type: object
                              split:
                                description: Split configures Split, which splits
                                  a string into a list.
                                properties:
                                  separator:
                                    description: Separator is where to split. An empty
                                      one splits between characters.
                                    type: string
                                required:
                                - separator
                                type: object
                              trim:
                                description: Trim is what TrimPrefix and TrimSuffix
                                  remove.
                                type: string
                              truncate:
                                description: Truncate configures Truncate.
                                properties:
                                  hash:
                                    description: Hash ends a truncated string with
                                      "-" and the first 8 hex digits of its SHA-256,
                                      within the length.
                                    type: boolean
                                  length:
                                    description: Length is the maximum number of characters
                                      in the result.
                                    format: int64
                                    minimum: 1
                                    type: integer
                                required:
                                - length
                                type: object
                              type:
                                default: Format
                                description: Type of the operation.
                                enum:
                                - Format
                                - Convert
                                - TrimPrefix
                                - TrimSuffix
                                - Regexp
                                - Join
                                - Split
                                - Replace
                                - Truncate
                                type: string
                            type: object
                          type:
                            description: Type of the transform.
                            enum:
                            - map
                            - match
                            - math
                            - convert
                            - string
                            - cel
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    type:
                      default: FromCompositeFieldPath
                      description: Type selects the direction.
                      enum:
                      - FromCompositeFieldPath
                      - CombineFromComposite
                      - ToCompositeFieldPath
                      - CombineToComposite
                      - FromEnvironmentFieldPath
                      - CombineFromEnvironment
                      - ToEnvironmentFieldPath
                      - CombineToEnvironment
                      type: string
                    value:
                      description: Value is a fixed value, instead of fromFieldPath.
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                type: array
            type: object
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          originLabels:
            description: OriginLabels labels each resource that has an entry with
              its XR's kind, name and namespace, and its own name.
            type: boolean
          patchSets:
            description: PatchSets are named lists of patches for entries to share.
            items:
              description: A PatchSet is a list of patches that a patch of type PatchSet
                applies.
              properties:
                name:
                  description: Name is what patchSetName refers to. If two sets have
                    the same name, the last one is used.
                  type: string
                patches:
                  description: Patches run in order, in the place of the PatchSet
                    patch.
                  items:
                    description: A PatchSetPatch is a patch of a patch set. Sets do
                      not nest.
                    properties:
                      combine:
                        description: Combine joins several fields into one string,
                          for the Combine types.
                        properties:
                          strategy:
                            description: Strategy says how they are combined.
                            enum:
                            - string
                            type: string
                          string:
                            description: String configures the strategy string.
                            properties:
                              fmt:
                                description: Format is a Go format string.
                                type: string
                            required:
                            - fmt
                            type: object
                          variables:
                            description: Variables are the fields, in the order of
                              the format's verbs.
                            items:
                              description: A Variable is one field of a Combine.
                              properties:
                                default:
                                  description: Default replaces a missing field, before
                                    transforms.
                                  x-kubernetes-preserve-unknown-fields: true
                                fromFieldPath:
                                  description: FromFieldPath is the field to read.
                                  type: string
                                transforms:
                                  description: Transforms change the value, in order.
                                  items:
                                    description: A Transform changes a value. The
                                      field that is named like its type configures
                                      it.
                                    properties:
                                      cel:
                                        description: CEL evaluates an expression.
                                        properties:
                                          expression:
                                            description: Expression is a CEL expression,
                                              in which value is the input.
                                            type: string
                                        required:
                                        - expression
                                        type: object
                                      convert:
                                        description: Convert changes the input's type.
                                        properties:
                                          format:
                                            default: none
                                            description: 'Format says how a string
                                              is parsed: a quantity into a number,
                                              or JSON or YAML into an object or array.'
                                            enum:
                                            - none
                                            - quantity
                                            - json
                                            - yaml
                                            type: string
                                          toType:
                                            description: ToType is the type of the
                                              result.
                                            enum:
                                            - string
                                            - int
                                            - int64
                                            - bool
                                            - float64
                                            - object
                                            - array
                                            type: string
                                        required:
                                        - toType
                                        type: object
                                      map:
                                        additionalProperties:
                                          description: JSON is any JSON value.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Map gives the value of the key
                                          that equals the input. An unknown key is
                                          fatal.
                                        type: object
                                      match:
                                        description: Match gives the result of the
                                          first pattern that the input matches.
                                        properties:
                                          fallbackTo:
                                            default: Value
                                            description: FallbackTo is Input to give
                                              the input itself if no pattern matches.
                                            enum:
                                            - Value
                                            - Input
                                            type: string
                                          fallbackValue:
                                            description: FallbackValue is the result
                                              if no pattern matches. It defaults to
                                              null.
                                            x-kubernetes-preserve-unknown-fields: true
                                          patterns:
                                            description: Patterns are tried in order.
                                            items:
                                              description: A Pattern is one case of
                                                a match transform.
                                              properties:
                                                literal:
                                                  description: Literal is a string
                                                    that the input must equal.
                                                  type: string
                                                regexp:
                                                  description: Regexp is a regular
                                                    expression to search the input
                                                    for.
                                                  type: string
                                                result:
                                                  description: Result is what the
                                                    transform gives on a match. It
                                                    defaults to null.
                                                  x-kubernetes-preserve-unknown-fields: true
                                                type:
                                                  default: literal
                                                  description: Type says whether literal
                                                    or regexp is used.
                                                  enum:
                                                  - literal
                                                  - regexp
                                                  type: string
                                              type: object
                                            minItems: 1
                                            type: array
                                        required:
                                        - patterns
                                        type: object
                                      math:
                                        description: Math multiplies or clamps a number.
                                        properties:
                                          clampMax:
                                            description: ClampMax is the highest result.
                                            type: number
                                          clampMin:
                                            description: ClampMin is the lowest result.
                                            type: number
                                          multiply:
                                            description: Multiply is the factor.
                                            type: number
                                          type:
                                            default: Multiply
                                            description: Type of the operation.
                                            enum:
                                            - Multiply
                                            - ClampMin
                                            - ClampMax
                                            type: string
                                        type: object
                                      string:
                                        description: String operates on a string.
                                        properties:
                                          convert:
                                            description: Convert is the conversion
                                              of Convert.
                                            enum:
                                            - ToUpper
                                            - ToLower
                                            - ToBase64
                                            - FromBase64
                                            - ToJson
                                            - ToYaml
                                            - ToSha1
                                            - ToSha256
                                            - ToSha512
                                            - ToAdler32
                                            type: string
                                          fmt:
                                            description: Format is the Go format string
                                              of Format.
                                            type: string
                                          join:
                                            description: Join configures Join, which
                                              joins a list into one string.
                                            properties:
                                              separator:
                                                description: Separator goes between
                                                  the items.
                                                type: string
                                            type: object
                                          regexp:
                                            description: Regexp configures Regexp,
                                              which gives a match. No match is fatal.
                                            properties:
                                              group:
                                                description: Group is the number of
                                                  the group to give. It defaults to
                                                  the whole match.
                                                format: int64
                                                minimum: 0
                                                type: integer
                                              match:
                                                description: Match is a regular expression
                                                  to search for.
                                                type: string
                                            required:
                                            - match
                                            type: object
                                          replace:
                                            description: Replace configures Replace.
                                            properties:
                                              replace:
                                                description: Replace is the string
                                                  to replace it with.
                                                type: string
                                              search:
                                                description: Search is the string
                                                  to find.
                                                type: string
                                            required:
                                            - search
                                            type: object
                                          split:
                                            description: Split configures Split, which
                                              splits a string into a list.
                                            properties:
                                              separator:
                                                description: Separator is where to
                                                  split. An empty one splits between
                                                  characters.
                                                type: string
                                            required:
                                            - separator
                                            type: object
                                          trim:
                                            description: Trim is what TrimPrefix and
                                              TrimSuffix remove.
                                            type: string
                                          truncate:
                                            description: Truncate configures Truncate.
                                            properties:
                                              hash:
                                                description: Hash ends a truncated
                                                  string with "-" and the first 8
                                                  hex digits of its SHA-256, within
                                                  the length.
                                                type: boolean
                                              length:
                                                description: Length is the maximum
                                                  number of characters in the result.
                                                format: int64
                                                minimum: 1
                                                type: integer
                                            required:
                                            - length
                                            type: object
                                          type:
                                            default: Format
                                            description: Type of the operation.
                                            enum:
                                            - Format
                                            - Convert
                                            - TrimPrefix
                                            - TrimSuffix
                                            - Regexp
                                            - Join
                                            - Split
                                            - Replace
                                            - Truncate
                                            type: string
                                        type: object
                                      type:
                                        description: Type of the transform.
                                        enum:
                                        - map
                                        - match
                                        - math
                                        - convert
                                        - string
                                        - cel
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  type: array
                              required:
                              - fromFieldPath
                              type: object
                            minItems: 1
                            type: array
                        required:
                        - strategy
                        - string
                        - variables
                        type: object
                      condition:
                        description: Condition is a CEL expression. If it is false
                          the patch is skipped.
                        type: string
                      default:
                        description: Default replaces a missing source or an unknown
                          expression, before transforms.
                        x-kubernetes-preserve-unknown-fields: true
                      expression:
                        description: Expression is a CEL expression that gives the
                          value, instead of fromFieldPath.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is the field to read.
                        type: string
                      policy:
                        description: Policy says what happens if the source is missing,
                          and how the value is written.
                        properties:
                          fromFieldPath:
                            description: |-
                              FromFieldPath is Required to hold a new resource back until the source exists, and Optional to create it even
                              while an expression is unknown. With neither, a missing field is skipped and an unknown value is waited for.
                            enum:
                            - Optional
                            - Required
                            type: string
                          mergeOptions:
                            description: MergeOptions is how native Compositions ask
                              for a merge.
                            properties:
                              appendSlice:
                                description: AppendSlice appends to lists instead
                                  of replacing them.
                                type: boolean
                              keepMapValues:
                                description: KeepMapValues keeps the target's value
                                  if both maps have a key.
                                type: boolean
                            type: object
                          toFieldPath:
                            description: |-
                              ToFieldPath says whether the value replaces its target or is merged into it. It defaults to what mergeOptions
                              says, else to Replace.
                            enum:
                            - Replace
                            - MergeObjects
                            - MergeObjectsAppendArrays
                            - ForceMergeObjects
                            - ForceMergeObjectsAppendArrays
                            - MergeObject
                            - AppendArray
                            type: string
                          update:
                            default: Apply
                            description: Update is Skip to keep the field's observed
                              value once it has one.
                            enum:
                            - Apply
                            - Skip
                            type: string
                        type: object
                      toFieldPath:
                        description: ToFieldPath is the field to write. It defaults
                          to fromFieldPath.
                        type: string
                      transforms:
                        description: Transforms change the value, in order.
                        items:
                          description: A Transform changes a value. The field that
                            is named like its type configures it.
                          properties:
                            cel:
                              description: CEL evaluates an expression.
                              properties:
                                expression:
                                  description: Expression is a CEL expression, in
                                    which value is the input.
                                  type: string
                              required:
                              - expression
                              type: object
                            convert:
                              description: Convert changes the input's type.
                              properties:
                                format:
                                  default: none
                                  description: 'Format says how a string is parsed:
                                    a quantity into a number, or JSON or YAML into
                                    an object or array.'
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  - yaml
                                  type: string
                                toType:
                                  description: ToType is the type of the result.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              additionalProperties:
                                description: JSON is any JSON value.
                                x-kubernetes-preserve-unknown-fields: true
                              description: Map gives the value of the key that equals
                                the input. An unknown key is fatal.
                              type: object
                            match:
                              description: Match gives the result of the first pattern
                                that the input matches.
                              properties:
                                fallbackTo:
                                  default: Value
                                  description: FallbackTo is Input to give the input
                                    itself if no pattern matches.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: FallbackValue is the result if no pattern
                                    matches. It defaults to null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A Pattern is one case of a match
                                      transform.
                                    properties:
                                      literal:
                                        description: Literal is a string that the
                                          input must equal.
                                        type: string
                                      regexp:
                                        description: Regexp is a regular expression
                                          to search the input for.
                                        type: string
                                      result:
                                        description: Result is what the transform
                                          gives on a match. It defaults to null.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        default: literal
                                        description: Type says whether literal or
                                          regexp is used.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                              required:
                              - patterns
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the highest result.
                                  type: number
                                clampMin:
                                  description: ClampMin is the lowest result.
                                  type: number
                                multiply:
                                  description: Multiply is the factor.
                                  type: number
                                type:
                                  default: Multiply
                                  description: Type of the operation.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String operates on a string.
                              properties:
                                convert:
                                  description: Convert is the conversion of Convert.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToYaml
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is the Go format string of Format.
                                  type: string
                                join:
                                  description: Join configures Join, which joins a
                                    list into one string.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  type: object
                                regexp:
                                  description: Regexp configures Regexp, which gives
                                    a match. No match is fatal.
                                  properties:
                                    group:
                                      description: Group is the number of the group
                                        to give. It defaults to the whole match.
                                      format: int64
                                      minimum: 0
                                      type: integer
                                    match:
                                      description: Match is a regular expression to
                                        search for.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace configures Replace.
                                  properties:
                                    replace:
                                      description: Replace is the string to replace
                                        it with.
                                      type: string
                                    search:
                                      description: Search is the string to find.
                                      type: string
                                  required:
                                  - search
                                  type: object
                                split:
                                  description: Split configures Split, which splits
                                    a string into a list.
                                  properties:
                                    separator:
                                      description: Separator is where to split. An
                                        empty one splits between characters.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                trim:
                                  description: Trim is what TrimPrefix and TrimSuffix
                                    remove.
                                  type: string
                                truncate:
                                  description: Truncate configures Truncate.
                                  properties:
                                    hash:
                                      description: Hash ends a truncated string with
                                        "-" and the first 8 hex digits of its SHA-256,
                                        within the length.
                                      type: boolean
                                    length:
                                      description: Length is the maximum number of
                                        characters in the result.
                                      format: int64
                                      minimum: 1
                                      type: integer
                                  required:
                                  - length
                                  type: object
                                type:
                                  default: Format
                                  description: Type of the operation.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Split
                                  - Replace
                                  - Truncate
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - convert
                              - string
                              - cel
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        default: FromCompositeFieldPath
                        description: Type selects the source and the destination.
                        enum:
                        - FromCompositeFieldPath
                        - CombineFromComposite
                        - ToCompositeFieldPath
                        - CombineToComposite
                        - FromEnvironmentFieldPath
                        - CombineFromEnvironment
                        - ToEnvironmentFieldPath
                        - CombineToEnvironment
                        - FromContextFieldPath
                        - CombineFromContext
                        - ToContextFieldPath
                        - CombineToContext
                        type: string
                      value:
                        description: Value is a fixed value, instead of fromFieldPath.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  type: array
              required:
              - name
              type: object
            type: array
          requiredResources:
            description: RequiredResources are existing resources that Crossplane
              fetches for expressions to read, as required.NAME.
            items:
              description: A RequiredResource asks Crossplane for existing resources,
                by name or by labels.
              properties:
                apiVersion:
                  description: APIVersion of the resources.
                  type: string
                kind:
                  description: Kind of the resources.
                  type: string
                labelsExpression:
                  description: LabelsExpression is a CEL expression that gives a map
                    of labels to match, instead of a name.
                  type: string
                name:
                  description: Name is the key of the list of matches in the variable
                    required.
                  type: string
                nameExpression:
                  description: NameExpression is a CEL expression that gives the resource's
                    name.
                  type: string
                namespaceExpression:
                  description: NamespaceExpression is a CEL expression that gives
                    the namespace to look in.
                  type: string
              required:
              - apiVersion
              - kind
              - name
              type: object
            type: array
          resources:
            description: Resources are the entries, which run in order.
            items:
              description: An Entry composes a resource, or patches resources that
                are already desired.
              properties:
                base:
                  description: |-
                    Base, instead of a template, is the resource exactly as it is written. With neither, the entry patches what an
                    earlier step or entry composed.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                condition:
                  description: |-
                    Condition is a CEL expression. If it is false the resource is left out, and so deleted. If it is unknown, an
                    existing resource is kept as it is and a new one is held back.
                  type: string
                connectionDetails:
                  description: ConnectionDetails are taken from the resource once
                    it exists, and given to the XR.
                  items:
                    description: A ConnectionDetail is one key of the XR's connection
                      details.
                    properties:
                      expression:
                        description: Expression is a CEL expression, which may read
                          secrets.
                        type: string
                      fromConnectionSecretKey:
                        description: FromConnectionSecretKey is a key of the resource's
                          own connection details.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is a field of the observed resource.
                        type: string
                      name:
                        description: Name of the key. It defaults to fromConnectionSecretKey.
                        type: string
                      transforms:
                        description: Transforms change the value, in order.
                        items:
                          description: A Transform changes a value. The field that
                            is named like its type configures it.
                          properties:
                            cel:
                              description: CEL evaluates an expression.
                              properties:
                                expression:
                                  description: Expression is a CEL expression, in
                                    which value is the input.
                                  type: string
                              required:
                              - expression
                              type: object
                            convert:
                              description: Convert changes the input's type.
                              properties:
                                format:
                                  default: none
                                  description: 'Format says how a string is parsed:
                                    a quantity into a number, or JSON or YAML into
                                    an object or array.'
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  - yaml
                                  type: string
                                toType:
                                  description: ToType is the type of the result.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              additionalProperties:
                                description: JSON is any JSON value.
                                x-kubernetes-preserve-unknown-fields: true
                              description: Map gives the value of the key that equals
                                the input. An unknown key is fatal.
                              type: object
                            match:
                              description: Match gives the result of the first pattern
                                that the input matches.
                              properties:
                                fallbackTo:
                                  default: Value
                                  description: FallbackTo is Input to give the input
                                    itself if no pattern matches.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: FallbackValue is the result if no pattern
                                    matches. It defaults to null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A Pattern is one case of a match
                                      transform.
                                    properties:
                                      literal:
                                        description: Literal is a string that the
                                          input must equal.
                                        type: string
                                      regexp:
                                        description: Regexp is a regular expression
                                          to search the input for.
                                        type: string
                                      result:
                                        description: Result is what the transform
                                          gives on a match. It defaults to null.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        default: literal
                                        description: Type says whether literal or
                                          regexp is used.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                              required:
                              - patterns
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the highest result.
                                  type: number
                                clampMin:
                                  description: ClampMin is the lowest result.
                                  type: number
                                multiply:
                                  description: Multiply is the factor.
                                  type: number
                                type:
                                  default: Multiply
                                  description: Type of the operation.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String operates on a string.
                              properties:
                                convert:
                                  description: Convert is the conversion of Convert.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToYaml
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is the Go format string of Format.
                                  type: string
                                join:
                                  description: Join configures Join, which joins a
                                    list into one string.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  type: object
                                regexp:
                                  description: Regexp configures Regexp, which gives
                                    a match. No match is fatal.
                                  properties:
                                    group:
                                      description: Group is the number of the group
                                        to give. It defaults to the whole match.
                                      format: int64
                                      minimum: 0
                                      type: integer
                                    match:
                                      description: Match is a regular expression to
                                        search for.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace configures Replace.
                                  properties:
                                    replace:
                                      description: Replace is the string to replace
                                        it with.
                                      type: string
                                    search:
                                      description: Search is the string to find.
                                      type: string
                                  required:
                                  - search
                                  type: object
                                split:
                                  description: Split configures Split, which splits
                                    a string into a list.
                                  properties:
                                    separator:
                                      description: Separator is where to split. An
                                        empty one splits between characters.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                trim:
                                  description: Trim is what TrimPrefix and TrimSuffix
                                    remove.
                                  type: string
                                truncate:
                                  description: Truncate configures Truncate.
                                  properties:
                                    hash:
                                      description: Hash ends a truncated string with
                                        "-" and the first 8 hex digits of its SHA-256,
                                        within the length.
                                      type: boolean
                                    length:
                                      description: Length is the maximum number of
                                        characters in the result.
                                      format: int64
                                      minimum: 1
                                      type: integer
                                  required:
                                  - length
                                  type: object
                                type:
                                  default: Format
                                  description: Type of the operation.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Split
                                  - Replace
                                  - Truncate
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - convert
                              - string
                              - cel
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        description: Type defaults to match the first of value, fromConnectionSecretKey,
                          fromFieldPath and expression that is set.
                        enum:
                        - FromConnectionSecretKey
                        - FromFieldPath
                        - FromValue
                        - FromExpression
                        type: string
                      value:
                        description: Value is a fixed string.
                        type: string
                    type: object
                  type: array
                dependsOn:
                  description: DependsOn names the entries or resources that must
                    be ready before this one is created.
                  items:
                    type: string
                  type: array
                forEach:
                  description: ForEach composes one resource, NAME-KEY, for each item
                    of a list, a map or a matrix.
                  properties:
                    in:
                      description: In is a CEL expression that gives a list or a map.
                      type: string
                    key:
                      description: |-
                        Key is a CEL expression that identifies an item. It defaults to the map key, the scalar itself or its name field,
                        and for a matrix to those of its parts, joined with dashes.
                      type: string
                    matrix:
                      additionalProperties:
                        description: JSON is any JSON value.
                        x-kubernetes-preserve-unknown-fields: true
                      description: Matrix, instead of in, has named templates that
                        each give a list. There is an item for each combination.
                      type: object
                  type: object
                lifecycle:
                  description: Lifecycle says whether the resource is updated and
                    deleted.
                  properties:
                    delete:
                      description: Delete is Skip to keep the resource until you delete
                        it yourself. It defaults to Delete, and for a CRD to Skip.
                      enum:
                      - Delete
                      - Skip
                      type: string
                    update:
                      description: Update is Skip to create the resource once and
                        keep it as it is. It defaults to Apply. For a CRD, crds sets
                        it.
                      enum:
                      - Apply
                      - Skip
                      type: string
                  type: object
                name:
                  description: |-
                    Name identifies the resource within the Composition. Renaming an entry replaces its resource, unless
                    resourceName keeps the old name.
                  type: string
                patches:
                  description: Patches run in order.
                  items:
                    description: A ResourcePatch is a patch of an entry.
                    properties:
                      combine:
                        description: Combine joins several fields into one string,
                          for the Combine types.
                        properties:
                          strategy:
                            description: Strategy says how they are combined.
                            enum:
                            - string
                            type: string
                          string:
                            description: String configures the strategy string.
                            properties:
                              fmt:
                                description: Format is a Go format string.
                                type: string
                            required:
                            - fmt
                            type: object
                          variables:
                            description: Variables are the fields, in the order of
                              the format's verbs.
                            items:
                              description: A Variable is one field of a Combine.
                              properties:
                                default:
                                  description: Default replaces a missing field, before
                                    transforms.
                                  x-kubernetes-preserve-unknown-fields: true
                                fromFieldPath:
                                  description: FromFieldPath is the field to read.
                                  type: string
                                transforms:
                                  description: Transforms change the value, in order.
                                  items:
                                    description: A Transform changes a value. The
                                      field that is named like its type configures
                                      it.
                                    properties:
                                      cel:
                                        description: CEL evaluates an expression.
                                        properties:
                                          expression:
                                            description: Expression is a CEL expression,
                                              in which value is the input.
                                            type: string
                                        required:
                                        - expression
                                        type: object
                                      convert:
                                        description: Convert changes the input's type.
                                        properties:
                                          format:
                                            default: none
                                            description: 'Format says how a string
                                              is parsed: a quantity into a number,
                                              or JSON or YAML into an object or array.'
                                            enum:
                                            - none
                                            - quantity
                                            - json
                                            - yaml
                                            type: string
                                          toType:
                                            description: ToType is the type of the
                                              result.
                                            enum:
                                            - string
                                            - int
                                            - int64
                                            - bool
                                            - float64
                                            - object
                                            - array
                                            type: string
                                        required:
                                        - toType
                                        type: object
                                      map:
                                        additionalProperties:
                                          description: JSON is any JSON value.
                                          x-kubernetes-preserve-unknown-fields: true
                                        description: Map gives the value of the key
                                          that equals the input. An unknown key is
                                          fatal.
                                        type: object
                                      match:
                                        description: Match gives the result of the
                                          first pattern that the input matches.
                                        properties:
                                          fallbackTo:
                                            default: Value
                                            description: FallbackTo is Input to give
                                              the input itself if no pattern matches.
                                            enum:
                                            - Value
                                            - Input
                                            type: string
                                          fallbackValue:
                                            description: FallbackValue is the result
                                              if no pattern matches. It defaults to
                                              null.
                                            x-kubernetes-preserve-unknown-fields: true
                                          patterns:
                                            description: Patterns are tried in order.
                                            items:
                                              description: A Pattern is one case of
                                                a match transform.
                                              properties:
                                                literal:
                                                  description: Literal is a string
                                                    that the input must equal.
                                                  type: string
                                                regexp:
                                                  description: Regexp is a regular
                                                    expression to search the input
                                                    for.
                                                  type: string
                                                result:
                                                  description: Result is what the
                                                    transform gives on a match. It
                                                    defaults to null.
                                                  x-kubernetes-preserve-unknown-fields: true
                                                type:
                                                  default: literal
                                                  description: Type says whether literal
                                                    or regexp is used.
                                                  enum:
                                                  - literal
                                                  - regexp
                                                  type: string
                                              type: object
                                            minItems: 1
                                            type: array
                                        required:
                                        - patterns
                                        type: object
                                      math:
                                        description: Math multiplies or clamps a number.
                                        properties:
                                          clampMax:
                                            description: ClampMax is the highest result.
                                            type: number
                                          clampMin:
                                            description: ClampMin is the lowest result.
                                            type: number
                                          multiply:
                                            description: Multiply is the factor.
                                            type: number
                                          type:
                                            default: Multiply
                                            description: Type of the operation.
                                            enum:
                                            - Multiply
                                            - ClampMin
                                            - ClampMax
                                            type: string
                                        type: object
                                      string:
                                        description: String operates on a string.
                                        properties:
                                          convert:
                                            description: Convert is the conversion
                                              of Convert.
                                            enum:
                                            - ToUpper
                                            - ToLower
                                            - ToBase64
                                            - FromBase64
                                            - ToJson
                                            - ToYaml
                                            - ToSha1
                                            - ToSha256
                                            - ToSha512
                                            - ToAdler32
                                            type: string
                                          fmt:
                                            description: Format is the Go format string
                                              of Format.
                                            type: string
                                          join:
                                            description: Join configures Join, which
                                              joins a list into one string.
                                            properties:
                                              separator:
                                                description: Separator goes between
                                                  the items.
                                                type: string
                                            type: object
                                          regexp:
                                            description: Regexp configures Regexp,
                                              which gives a match. No match is fatal.
                                            properties:
                                              group:
                                                description: Group is the number of
                                                  the group to give. It defaults to
                                                  the whole match.
                                                format: int64
                                                minimum: 0
                                                type: integer
                                              match:
                                                description: Match is a regular expression
                                                  to search for.
                                                type: string
                                            required:
                                            - match
                                            type: object
                                          replace:
                                            description: Replace configures Replace.
                                            properties:
                                              replace:
                                                description: Replace is the string
                                                  to replace it with.
                                                type: string
                                              search:
                                                description: Search is the string
                                                  to find.
                                                type: string
                                            required:
                                            - search
                                            type: object
                                          split:
                                            description: Split configures Split, which
                                              splits a string into a list.
                                            properties:
                                              separator:
                                                description: Separator is where to
                                                  split. An empty one splits between
                                                  characters.
                                                type: string
                                            required:
                                            - separator
                                            type: object
                                          trim:
                                            description: Trim is what TrimPrefix and
                                              TrimSuffix remove.
                                            type: string
                                          truncate:
                                            description: Truncate configures Truncate.
                                            properties:
                                              hash:
                                                description: Hash ends a truncated
                                                  string with "-" and the first 8
                                                  hex digits of its SHA-256, within
                                                  the length.
                                                type: boolean
                                              length:
                                                description: Length is the maximum
                                                  number of characters in the result.
                                                format: int64
                                                minimum: 1
                                                type: integer
                                            required:
                                            - length
                                            type: object
                                          type:
                                            default: Format
                                            description: Type of the operation.
                                            enum:
                                            - Format
                                            - Convert
                                            - TrimPrefix
                                            - TrimSuffix
                                            - Regexp
                                            - Join
                                            - Split
                                            - Replace
                                            - Truncate
                                            type: string
                                        type: object
                                      type:
                                        description: Type of the transform.
                                        enum:
                                        - map
                                        - match
                                        - math
                                        - convert
                                        - string
                                        - cel
                                        type: string
                                    required:
                                    - type
                                    type: object
                                  type: array
                              required:
                              - fromFieldPath
                              type: object
                            minItems: 1
                            type: array
                        required:
                        - strategy
                        - string
                        - variables
                        type: object
                      condition:
                        description: Condition is a CEL expression. If it is false
                          the patch is skipped.
                        type: string
                      default:
                        description: Default replaces a missing source or an unknown
                          expression, before transforms.
                        x-kubernetes-preserve-unknown-fields: true
                      expression:
                        description: Expression is a CEL expression that gives the
                          value, instead of fromFieldPath.
                        type: string
                      fromFieldPath:
                        description: FromFieldPath is the field to read.
                        type: string
                      patchSetName:
                        description: PatchSetName is the patch set that a patch of
                          type PatchSet applies.
                        type: string
                      policy:
                        description: Policy says what happens if the source is missing,
                          and how the value is written.
                        properties:
                          fromFieldPath:
                            description: |-
                              FromFieldPath is Required to hold a new resource back until the source exists, and Optional to create it even
                              while an expression is unknown. With neither, a missing field is skipped and an unknown value is waited for.
                            enum:
                            - Optional
                            - Required
                            type: string
                          mergeOptions:
                            description: MergeOptions is how native Compositions ask
                              for a merge.
                            properties:
                              appendSlice:
                                description: AppendSlice appends to lists instead
                                  of replacing them.
                                type: boolean
                              keepMapValues:
                                description: KeepMapValues keeps the target's value
                                  if both maps have a key.
                                type: boolean
                            type: object
                          toFieldPath:
                            description: |-
                              ToFieldPath says whether the value replaces its target or is merged into it. It defaults to what mergeOptions
                              says, else to Replace.
                            enum:
                            - Replace
                            - MergeObjects
                            - MergeObjectsAppendArrays
                            - ForceMergeObjects
                            - ForceMergeObjectsAppendArrays
                            - MergeObject
                            - AppendArray
                            type: string
                          update:
                            default: Apply
                            description: Update is Skip to keep the field's observed
                              value once it has one.
                            enum:
                            - Apply
                            - Skip
                            type: string
                        type: object
                      toFieldPath:
                        description: ToFieldPath is the field to write. It defaults
                          to fromFieldPath.
                        type: string
                      transforms:
                        description: Transforms change the value, in order.
                        items:
                          description: A Transform changes a value. The field that
                            is named like its type configures it.
                          properties:
                            cel:
                              description: CEL evaluates an expression.
                              properties:
                                expression:
                                  description: Expression is a CEL expression, in
                                    which value is the input.
                                  type: string
                              required:
                              - expression
                              type: object
                            convert:
                              description: Convert changes the input's type.
                              properties:
                                format:
                                  default: none
                                  description: 'Format says how a string is parsed:
                                    a quantity into a number, or JSON or YAML into
                                    an object or array.'
                                  enum:
                                  - none
                                  - quantity
                                  - json
                                  - yaml
                                  type: string
                                toType:
                                  description: ToType is the type of the result.
                                  enum:
                                  - string
                                  - int
                                  - int64
                                  - bool
                                  - float64
                                  - object
                                  - array
                                  type: string
                              required:
                              - toType
                              type: object
                            map:
                              additionalProperties:
                                description: JSON is any JSON value.
                                x-kubernetes-preserve-unknown-fields: true
                              description: Map gives the value of the key that equals
                                the input. An unknown key is fatal.
                              type: object
                            match:
                              description: Match gives the result of the first pattern
                                that the input matches.
                              properties:
                                fallbackTo:
                                  default: Value
                                  description: FallbackTo is Input to give the input
                                    itself if no pattern matches.
                                  enum:
                                  - Value
                                  - Input
                                  type: string
                                fallbackValue:
                                  description: FallbackValue is the result if no pattern
                                    matches. It defaults to null.
                                  x-kubernetes-preserve-unknown-fields: true
                                patterns:
                                  description: Patterns are tried in order.
                                  items:
                                    description: A Pattern is one case of a match
                                      transform.
                                    properties:
                                      literal:
                                        description: Literal is a string that the
                                          input must equal.
                                        type: string
                                      regexp:
                                        description: Regexp is a regular expression
                                          to search the input for.
                                        type: string
                                      result:
                                        description: Result is what the transform
                                          gives on a match. It defaults to null.
                                        x-kubernetes-preserve-unknown-fields: true
                                      type:
                                        default: literal
                                        description: Type says whether literal or
                                          regexp is used.
                                        enum:
                                        - literal
                                        - regexp
                                        type: string
                                    type: object
                                  minItems: 1
                                  type: array
                              required:
                              - patterns
                              type: object
                            math:
                              description: Math multiplies or clamps a number.
                              properties:
                                clampMax:
                                  description: ClampMax is the highest result.
                                  type: number
                                clampMin:
                                  description: ClampMin is the lowest result.
                                  type: number
                                multiply:
                                  description: Multiply is the factor.
                                  type: number
                                type:
                                  default: Multiply
                                  description: Type of the operation.
                                  enum:
                                  - Multiply
                                  - ClampMin
                                  - ClampMax
                                  type: string
                              type: object
                            string:
                              description: String operates on a string.
                              properties:
                                convert:
                                  description: Convert is the conversion of Convert.
                                  enum:
                                  - ToUpper
                                  - ToLower
                                  - ToBase64
                                  - FromBase64
                                  - ToJson
                                  - ToYaml
                                  - ToSha1
                                  - ToSha256
                                  - ToSha512
                                  - ToAdler32
                                  type: string
                                fmt:
                                  description: Format is the Go format string of Format.
                                  type: string
                                join:
                                  description: Join configures Join, which joins a
                                    list into one string.
                                  properties:
                                    separator:
                                      description: Separator goes between the items.
                                      type: string
                                  type: object
                                regexp:
                                  description: Regexp configures Regexp, which gives
                                    a match. No match is fatal.
                                  properties:
                                    group:
                                      description: Group is the number of the group
                                        to give. It defaults to the whole match.
                                      format: int64
                                      minimum: 0
                                      type: integer
                                    match:
                                      description: Match is a regular expression to
                                        search for.
                                      type: string
                                  required:
                                  - match
                                  type: object
                                replace:
                                  description: Replace configures Replace.
                                  properties:
                                    replace:
                                      description: Replace is the string to replace
                                        it with.
                                      type: string
                                    search:
                                      description: Search is the string to find.
                                      type: string
                                  required:
                                  - search
                                  type: object
                                split:
                                  description: Split configures Split, which splits
                                    a string into a list.
                                  properties:
                                    separator:
                                      description: Separator is where to split. An
                                        empty one splits between characters.
                                      type: string
                                  required:
                                  - separator
                                  type: object
                                trim:
                                  description: Trim is what TrimPrefix and TrimSuffix
                                    remove.
                                  type: string
                                truncate:
                                  description: Truncate configures Truncate.
                                  properties:
                                    hash:
                                      description: Hash ends a truncated string with
                                        "-" and the first 8 hex digits of its SHA-256,
                                        within the length.
                                      type: boolean
                                    length:
                                      description: Length is the maximum number of
                                        characters in the result.
                                      format: int64
                                      minimum: 1
                                      type: integer
                                  required:
                                  - length
                                  type: object
                                type:
                                  default: Format
                                  description: Type of the operation.
                                  enum:
                                  - Format
                                  - Convert
                                  - TrimPrefix
                                  - TrimSuffix
                                  - Regexp
                                  - Join
                                  - Split
                                  - Replace
                                  - Truncate
                                  type: string
                              type: object
                            type:
                              description: Type of the transform.
                              enum:
                              - map
                              - match
                              - math
                              - convert
                              - string
                              - cel
                              type: string
                          required:
                          - type
                          type: object
                        type: array
                      type:
                        default: FromCompositeFieldPath
                        description: Type selects the source and the destination.
                        enum:
                        - FromCompositeFieldPath
                        - CombineFromComposite
                        - ToCompositeFieldPath
                        - CombineToComposite
                        - FromEnvironmentFieldPath
                        - CombineFromEnvironment
                        - ToEnvironmentFieldPath
                        - CombineToEnvironment
                        - FromContextFieldPath
                        - CombineFromContext
                        - ToContextFieldPath
                        - CombineToContext
                        - PatchSet
                        type: string
                      value:
                        description: Value is a fixed value, instead of fromFieldPath.
                        x-kubernetes-preserve-unknown-fields: true
                    type: object
                  type: array
                readinessChecks:
                  description: ReadinessChecks must all pass for the resource to be
                    ready. By default its Ready condition must be True.
                  items:
                    description: A ReadinessCheck is one test of an observed resource.
                    properties:
                      expression:
                        description: Expression is the CEL expression that must be
                          true, for the type Expression.
                        type: string
                      fieldPath:
                        description: FieldPath is the field that NonEmpty, MatchString,
                          MatchInteger, MatchTrue and MatchFalse look at.
                        type: string
                      matchCondition:
                        description: MatchCondition is the condition that the resource
                          must have, for the type MatchCondition.
                        properties:
                          status:
                            default: "True"
                            description: Status that it must have. An absent condition
                              is Unknown.
                            type: string
                          type:
                            default: Ready
                            description: Type of the condition.
                            type: string
                        type: object
                      matchInteger:
                        description: MatchInteger is the number that the field must
                          equal, for the type MatchInteger.
                        format: int64
                        type: integer
                      matchString:
                        description: MatchString is the string that the field must
                          equal, for the type MatchString.
                        type: string
                      type:
                        description: Type of the check.
                        enum:
                        - None
                        - NonEmpty
                        - MatchString
                        - MatchInteger
                        - MatchTrue
                        - MatchFalse
                        - MatchCondition
                        - Expression
                        - Auto
                        type: string
                    required:
                    - type
                    type: object
                  type: array
                resourceName:
                  description: ResourceName is a template for the resource's name
                    within the Composition, instead of NAME or NAME-KEY.
                  type: string
                select:
                  description: Select, instead of a base, applies the entry to each
                    matching resource that is desired so far.
                  properties:
                    apiVersion:
                      description: APIVersion of the resources.
                      type: string
                    kind:
                      description: Kind of the resources.
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: MatchLabels are labels that the resources have.
                      type: object
                    nameRegexp:
                      description: NameRegexp is searched for in each resource's name
                        within the Composition.
                      type: string
                  type: object
                template:
                  description: |-
                    Template is the resource, whose strings and keys may hold ${EXPRESSION}. While any of them is unknown, a new
                    resource is held back and an existing one is kept as it is. Patches run afterwards.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                vars:
                  additionalProperties:
                    description: JSON is any JSON value.
                    x-kubernetes-preserve-unknown-fields: true
                  description: Vars are named templates, which the entry's expressions
                    read as vars.NAME. They are evaluated for each item.
                  type: object
              required:
              - name
              type: object
            type: array
          status:
            description: Status is a template that is merged over the XR's status.
              A field that is unknown keeps its live value.
            type: object
            x-kubernetes-preserve-unknown-fields: true
          statusConditions:
            description: StatusConditions are conditions to set on the XR.
            items:
              description: A StatusCondition is a condition of the XR.
              properties:
                expression:
                  description: 'Expression is a CEL expression that gives the status:
                    true, false or unknown.'
                  type: string
                messageExpression:
                  description: MessageExpression is a CEL expression that gives the
                    message.
                  type: string
                reason:
                  description: Reason defaults to Available, Unavailable or Pending,
                    depending on the status.
                  type: string
                target:
                  default: Composite
                  description: Target says whether the XR's claim gets the condition
                    too.
                  enum:
                  - Composite
                  - CompositeAndClaim
                  type: string
                type:
                  description: Type of the condition. Ready and Synced belong to Crossplane.
                  type: string
              required:
              - expression
              - type
              type: object
            type: array
          ttl:
            default: 1m
            description: TTL is how soon Crossplane reconciles the XR again, and how
              long it may cache the response, such as 30s or 5m.
            type: string
          validations:
            description: Validations are rules that the XR must satisfy. If one is
              false, the result is fatal.
            items:
              description: A Validation is a rule that the XR must satisfy.
              properties:
                expression:
                  description: Expression is a CEL expression that must not be false.
                    It cannot read resources.
                  type: string
                message:
                  description: Message is a template for what to tell the XR's author.
                    It defaults to the expression.
                  type: string
              required:
              - expression
              type: object
            type: array
          vars:
            additionalProperties:
              description: JSON is any JSON value.
              x-kubernetes-preserve-unknown-fields: true
            description: Vars are named templates, which expressions read as vars.NAME.
            type: object
          writeConnectionSecretToRef:
            description: WriteConnectionSecretToRef names the Secret that holds a
              v2 XR's connection details, unless the XR names one.
            properties:
              name:
                description: Name defaults to XRNAME-connection.
                type: string
              namespace:
                description: Namespace is needed only for an XR that has none.
                type: string
              patches:
                description: Patches write strings from the XR to name or namespace.
                items:
                  description: A SecretPatch is a patch from the XR to the name or
                    namespace of its connection Secret.
                  properties:
                    combine:
                      description: Combine joins several fields into one string, for
                        the Combine types.
                      properties:
                        strategy:
                          description: Strategy says how they are combined.
                          enum:
                          - string
                          type: string
                        string:
                          description: String configures the strategy string.
                          properties:
                            fmt:
                              description: Format is a Go format string.
                              type: string
                          required:
                          - fmt
                          type: object
                        variables:
                          description: Variables are the fields, in the order of the
                            format's verbs.
                          items:
                            description: A Variable is one field of a Combine.
                            properties:
                              default:
                                description: Default replaces a missing field, before
                                  transforms.
                                x-kubernetes-preserve-unknown-fields: true
                              fromFieldPath:
                                description: FromFieldPath is the field to read.
                                type: string
                              transforms:
                                description: Transforms change the value, in order.
                                items:
                                  description: A Transform changes a value. The field
                                    that is named like its type configures it.
                                  properties:
                                    cel:
                                      description: CEL evaluates an expression.
                                      properties:
                                        expression:
                                          description: Expression is a CEL expression,
                                            in which value is the input.
                                          type: string
                                      required:
                                      - expression
                                      type: object
                                    convert:
                                      description: Convert changes the input's type.
                                      properties:
                                        format:
                                          default: none
                                          description: 'Format says how a string is
                                            parsed: a quantity into a number, or JSON
                                            or YAML into an object or array.'
                                          enum:
                                          - none
                                          - quantity
                                          - json
                                          - yaml
                                          type: string
                                        toType:
                                          description: ToType is the type of the result.
                                          enum:
                                          - string
                                          - int
                                          - int64
                                          - bool
                                          - float64
                                          - object
                                          - array
                                          type: string
                                      required:
                                      - toType
                                      type: object
                                    map:
                                      additionalProperties:
                                        description: JSON is any JSON value.
                                        x-kubernetes-preserve-unknown-fields: true
                                      description: Map gives the value of the key
                                        that equals the input. An unknown key is fatal.
                                      type: object
                                    match:
                                      description: Match gives the result of the first
                                        pattern that the input matches.
                                      properties:
                                        fallbackTo:
                                          default: Value
                                          description: FallbackTo is Input to give
                                            the input itself if no pattern matches.
                                          enum:
                                          - Value
                                          - Input
                                          type: string
                                        fallbackValue:
                                          description: FallbackValue is the result
                                            if no pattern matches. It defaults to
                                            null.
                                          x-kubernetes-preserve-unknown-fields: true
                                        patterns:
                                          description: Patterns are tried in order.
                                          items:
                                            description: A Pattern is one case of
                                              a match transform.
                                            properties:
                                              literal:
                                                description: Literal is a string that
                                                  the input must equal.
                                                type: string
                                              regexp:
                                                description: Regexp is a regular expression
                                                  to search the input for.
                                                type: string
                                              result:
                                                description: Result is what the transform
                                                  gives on a match. It defaults to
                                                  null.
                                                x-kubernetes-preserve-unknown-fields: true
                                              type:
                                                default: literal
                                                description: Type says whether literal
                                                  or regexp is used.
                                                enum:
                                                - literal
                                                - regexp
                                                type: string
                                            type: object
                                          minItems: 1
                                          type: array
                                      required:
                                      - patterns
                                      type: object
                                    math:
                                      description: Math multiplies or clamps a number.
                                      properties:
                                        clampMax:
                                          description: ClampMax is the highest result.
                                          type: number
                                        clampMin:
                                          description: ClampMin is the lowest result.
                                          type: number
                                        multiply:
                                          description: Multiply is the factor.
                                          type: number
                                        type:
                                          default: Multiply
                                          description: Type of the operation.
                                          enum:
                                          - Multiply
                                          - ClampMin
                                          - ClampMax
                                          type: string
                                      type: object
                                    string:
                                      description: String operates on a string.
                                      properties:
                                        convert:
                                          description: Convert is the conversion of
                                            Convert.
                                          enum:
                                          - ToUpper
                                          - ToLower
                                          - ToBase64
                                          - FromBase64
                                          - ToJson
                                          - ToYaml
                                          - ToSha1
                                          - ToSha256
                                          - ToSha512
                                          - ToAdler32
                                          type: string
                                        fmt:
                                          description: Format is the Go format string
                                            of Format.
                                          type: string
                                        join:
                                          description: Join configures Join, which
                                            joins a list into one string.
                                          properties:
                                            separator:
                                              description: Separator goes between
                                                the items.
                                              type: string
                                          type: object
                                        regexp:
                                          description: Regexp configures Regexp, which
                                            gives a match. No match is fatal.
                                          properties:
                                            group:
                                              description: Group is the number of
                                                the group to give. It defaults to
                                                the whole match.
                                              format: int64
                                              minimum: 0
                                              type: integer
                                            match:
                                              description: Match is a regular expression
                                                to search for.
                                              type: string
                                          required:
                                          - match
                                          type: object
                                        replace:
                                          description: Replace configures Replace.
                                          properties:
                                            replace:
                                              description: Replace is the string to
                                                replace it with.
                                              type: string
                                            search:
                                              description: Search is the string to
                                                find.
                                              type: string
                                          required:
                                          - search
                                          type: object
                                        split:
                                          description: Split configures Split, which
                                            splits a string into a list.
                                          properties:
                                            separator:
                                              description: Separator is where to split.
                                                An empty one splits between characters.
                                              type: string
                                          required:
                                          - separator
                                          type: object
                                        trim:
                                          description: Trim is what TrimPrefix and
                                            TrimSuffix remove.
                                          type: string
                                        truncate:
                                          description: Truncate configures Truncate.
                                          properties:
                                            hash:
                                              description: Hash ends a truncated string
                                                with "-" and the first 8 hex digits
                                                of its SHA-256, within the length.
                                              type: boolean
                                            length:
                                              description: Length is the maximum number
                                                of characters in the result.
                                              format: int64
                                              minimum: 1
                                              type: integer
                                          required:
                                          - length
                                          type: object
                                        type:
                                          default: Format
                                          description: Type of the operation.
                                          enum:
                                          - Format
                                          - Convert
                                          - TrimPrefix
                                          - TrimSuffix
                                          - Regexp
                                          - Join
                                          - Split
                                          - Replace
                                          - Truncate
                                          type: string
                                      type: object
                                    type:
                                      description: Type of the transform.
                                      enum:
                                      - map
                                      - match
                                      - math
                                      - convert
                                      - string
                                      - cel
                                      type: string
                                  required:
                                  - type
                                  type: object
                                type: array
                            required:
                            - fromFieldPath
                            type: object
                          minItems: 1
                          type: array
                      required:
                      - strategy
                      - string
                      - variables
                      type: object
                    condition:
                      description: Condition is a CEL expression. If it is false the
                        patch is skipped.
                      type: string
                    default:
                      description: Default replaces a missing source or an unknown
                        expression, before transforms.
                      x-kubernetes-preserve-unknown-fields: true
                    expression:
                      description: Expression is a CEL expression that gives the value,
                        instead of fromFieldPath.
                      type: string
                    fromFieldPath:
                      description: FromFieldPath is the field to read.
                      type: string
                    policy:
                      description: Policy says what happens if the source is missing,
                        and how the value is written.
                      properties:
                        fromFieldPath:
                          description: |-
                            FromFieldPath is Required to hold a new resource back until the source exists, and Optional to create it even
                            while an expression is unknown. With neither, a missing field is skipped and an unknown value is waited for.
                          enum:
                          - Optional
                          - Required
                          type: string
                        mergeOptions:
                          description: MergeOptions is how native Compositions ask
                            for a merge.
                          properties:
                            appendSlice:
                              description: AppendSlice appends to lists instead of
                                replacing them.
                              type: boolean
                            keepMapValues:
                              description: KeepMapValues keeps the target's value
                                if both maps have a key.
                              type: boolean
                          type: object
                        toFieldPath:
                          description: |-
                            ToFieldPath says whether the value replaces its target or is merged into it. It defaults to what mergeOptions
                            says, else to Replace.
                          enum:
                          - Replace
                          - MergeObjects
                          - MergeObjectsAppendArrays
                          - ForceMergeObjects
                          - ForceMergeObjectsAppendArrays
                          - MergeObject
                          - AppendArray
                          type: string
                        update:
                          default: Apply
                          description: Update is Skip to keep the field's observed
                            value once it has one.
                          enum:
                          - Apply
                          - Skip
                          type: string
                      type: object
                    toFieldPath:
                      description: ToFieldPath is the field to write. It defaults
                        to fromFieldPath.
                      type: string
                    transforms:
                      description: Transforms change the value, in order.
                      items:
                        description: A Transform changes a value. The field that is
                          named like its type configures it.
                        properties:
                          cel:
                            description: CEL evaluates an expression.
                            properties:
                              expression:
                                description: Expression is a CEL expression, in which
                                  value is the input.
                                type: string
                            required:
                            - expression
                            type: object
                          convert:
                            description: Convert changes the input's type.
                            properties:
                              format:
                                default: none
                                description: 'Format says how a string is parsed:
                                  a quantity into a number, or JSON or YAML into an
                                  object or array.'
                                enum:
                                - none
                                - quantity
                                - json
                                - yaml
                                type: string
                              toType:
                                description: ToType is the type of the result.
                                enum:
                                - string
                                - int
                                - int64
                                - bool
                                - float64
                                - object
                                - array
                                type: string
                            required:
                            - toType
                            type: object
                          map:
                            additionalProperties:
                              description: JSON is any JSON value.
                              x-kubernetes-preserve-unknown-fields: true
                            description: Map gives the value of the key that equals
                              the input. An unknown key is fatal.
                            type: object
                          match:
                            description: Match gives the result of the first pattern
                              that the input matches.
                            properties:
                              fallbackTo:
                                default: Value
                                description: FallbackTo is Input to give the input
                                  itself if no pattern matches.
                                enum:
                                - Value
                                - Input
                                type: string
                              fallbackValue:
                                description: FallbackValue is the result if no pattern
                                  matches. It defaults to null.
                                x-kubernetes-preserve-unknown-fields: true
                              patterns:
                                description: Patterns are tried in order.
                                items:
                                  description: A Pattern is one case of a match transform.
                                  properties:
                                    literal:
                                      description: Literal is a string that the input
                                        must equal.
                                      type: string
                                    regexp:
                                      description: Regexp is a regular expression
                                        to search the input for.
                                      type: string
                                    result:
                                      description: Result is what the transform gives
                                        on a match. It defaults to null.
                                      x-kubernetes-preserve-unknown-fields: true
                                    type:
                                      default: literal
                                      description: Type says whether literal or regexp
                                        is used.
                                      enum:
                                      - literal
                                      - regexp
                                      type: string
                                  type: object
                                minItems: 1
                                type: array
                            required:
                            - patterns
                            type: object
                          math:
                            description: Math multiplies or clamps a number.
                            properties:
                              clampMax:
                                description: ClampMax is the highest result.
                                type: number
                              clampMin:
                                description: ClampMin is the lowest result.
                                type: number
                              multiply:
                                description: Multiply is the factor.
                                type: number
                              type:
                                default: Multiply
                                description: Type of the operation.
                                enum:
                                - Multiply
                                - ClampMin
                                - ClampMax
                                type: string
                            type: object
                          string:
                            description: String operates on a string.
                            properties:
                              convert:
                                description: Convert is the conversion of Convert.
                                enum:
                                - ToUpper
                                - ToLower
                                - ToBase64
                                - FromBase64
                                - ToJson
                                - ToYaml
                                - ToSha1
                                - ToSha256
                                - ToSha512
                                - ToAdler32
                                type: string
                              fmt:
                                description: Format is the Go format string of Format.
                                type: string
                              join:
                                description: Join configures Join, which joins a list
                                  into one string.
                                properties:
                                  separator:
                                    description: Separator goes between the items.
                                    type: string
                                type: object
                              regexp:
                                description: Regexp configures Regexp, which gives
                                  a match. No match is fatal.
                                properties:
                                  group:
                                    description: Group is the number of the group
                                      to give. It defaults to the whole match.
                                    format: int64
                                    minimum: 0
                                    type: integer
                                  match:
                                    description: Match is a regular expression to
                                      search for.
                                    type: string
                                required:
                                - match
                                type: object
                              replace:
                                description: Replace configures Replace.
                                properties:
                                  replace:
                                    description: Replace is the string to replace
                                      it with.
                                    type: string
                                  search:
                                    description: Search is the string to find.
                                    type: string
                                required:
                                - search
                                type: object
                              split:
                                description: Split configures Split, which splits
                                  a string into a list.
                                properties:
                                  separator:
                                    description: Separator is where to split. An empty
                                      one splits between characters.
                                    type: string
                                required:
                                - separator
                                type: object
                              trim:
                                description: Trim is what TrimPrefix and TrimSuffix
                                  remove.
                                type: string
                              truncate:
                                description: Truncate configures Truncate.
                                properties:
                                  hash:
                                    description: Hash ends a truncated string with
                                      "-" and the first 8 hex digits of its SHA-256,
                                      within the length.
                                    type: boolean
                                  length:
                                    description: Length is the maximum number of characters
                                      in the result.
                                    format: int64
                                    minimum: 1
                                    type: integer
                                required:
                                - length
                                type: object
                              type:
                                default: Format
                                description: Type of the operation.
                                enum:
                                - Format
                                - Convert
                                - TrimPrefix
                                - TrimSuffix
                                - Regexp
                                - Join
                                - Split
                                - Replace
                                - Truncate
                                type: string
                            type: object
                          type:
                            description: Type of the transform.
                            enum:
                            - map
                            - match
                            - math
                            - convert
                            - string
                            - cel
                            type: string
                        required:
                        - type
                        type: object
                      type: array
                    type:
                      default: FromCompositeFieldPath
                      description: Type says whether one field is read, or several.
                      enum:
                      - FromCompositeFieldPath
                      - CombineFromComposite
                      type: string
                    value:
                      description: Value is a fixed value, instead of fromFieldPath.
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                type: array
            type: object
        type: object
    served: true
    storage: true
