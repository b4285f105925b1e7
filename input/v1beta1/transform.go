package v1beta1

// A Transform changes a value. The field that is named like its type configures it.
type Transform struct {
	// Type of the transform.
	// +required
	Type TransformType `json:"type"`

	// Map gives the value of the key that equals the input. An unknown key is fatal.
	Map map[string]JSON `json:"map,omitempty"`

	// Match gives the result of the first pattern that the input matches.
	Match *MatchTransform `json:"match,omitempty"`

	// Math multiplies or clamps a number.
	Math *MathTransform `json:"math,omitempty"`

	// Convert changes the input's type.
	Convert *ConvertTransform `json:"convert,omitempty"`

	// String operates on a string.
	String *StringTransform `json:"string,omitempty"`

	// CEL evaluates an expression.
	CEL *CELTransform `json:"cel,omitempty"`
}

// A TransformType is a kind of transform.
// +kubebuilder:validation:Enum=map;match;math;convert;string;cel
type TransformType string

// The transform types.
const (
	TransformMap     TransformType = "map"
	TransformMatch   TransformType = "match"
	TransformMath    TransformType = "math"
	TransformConvert TransformType = "convert"
	TransformString  TransformType = "string"
	TransformCEL     TransformType = "cel"
)

// Values returns the enum's values.
func (TransformType) Values() []TransformType {
	return []TransformType{
		TransformMap, TransformMatch, TransformMath, TransformConvert, TransformString, TransformCEL,
	}
}

// A MatchTransform picks a result by pattern.
type MatchTransform struct {
	// Patterns are tried in order.
	// +required
	// +kubebuilder:validation:MinItems=1
	Patterns []Pattern `json:"patterns"`

	// FallbackValue is the result if no pattern matches. It defaults to null.
	FallbackValue *JSON `json:"fallbackValue,omitempty"`

	// FallbackTo is Input to give the input itself if no pattern matches.
	// +kubebuilder:default=Value
	FallbackTo Fallback `json:"fallbackTo,omitempty"`
}

// A Fallback says what a match transform gives if no pattern matches.
// +kubebuilder:validation:Enum=Value;Input
type Fallback string

// The fallbacks.
const (
	FallbackValue Fallback = "Value"
	FallbackInput Fallback = "Input"
)

// Values returns the enum's values.
func (Fallback) Values() []Fallback {
	return []Fallback{FallbackValue, FallbackInput}
}

// A Pattern is one case of a match transform.
type Pattern struct {
	// Type says whether literal or regexp is used.
	// +kubebuilder:default=literal
	Type PatternType `json:"type,omitempty"`

	// Literal is a string that the input must equal.
	Literal *string `json:"literal,omitempty"`

	// Regexp is a regular expression to search the input for.
	Regexp *string `json:"regexp,omitempty"`

	// Result is what the transform gives on a match. It defaults to null.
	Result *JSON `json:"result,omitempty"`
}

// A PatternType is a kind of pattern.
// +kubebuilder:validation:Enum=literal;regexp
type PatternType string

// The pattern types.
const (
	PatternLiteral PatternType = "literal"
	PatternRegexp  PatternType = "regexp"
)

// Values returns the enum's values.
func (PatternType) Values() []PatternType {
	return []PatternType{PatternLiteral, PatternRegexp}
}

// A MathTransform multiplies or clamps a number.
type MathTransform struct {
	// Type of the operation.
	// +kubebuilder:default=Multiply
	Type MathType `json:"type,omitempty"`

	// Multiply is the factor.
	Multiply *float64 `json:"multiply,omitempty"`

	// ClampMin is the lowest result.
	ClampMin *float64 `json:"clampMin,omitempty"`

	// ClampMax is the highest result.
	ClampMax *float64 `json:"clampMax,omitempty"`
}

// A MathType is an operation on a number.
// +kubebuilder:validation:Enum=Multiply;ClampMin;ClampMax
type MathType string

// The math types.
const (
	MathMultiply MathType = "Multiply"
	MathClampMin MathType = "ClampMin"
	MathClampMax MathType = "ClampMax"
)

// Values returns the enum's values.
func (MathType) Values() []MathType {
	return []MathType{MathMultiply, MathClampMin, MathClampMax}
}

// A ConvertTransform changes a value's type.
type ConvertTransform struct {
	// ToType is the type of the result.
	// +required
	ToType ConvertType `json:"toType"`

	// Format says how a string is parsed: a quantity into a number, or JSON or YAML into an object or array.
	// +kubebuilder:default=none
	Format ConvertFormat `json:"format,omitempty"`
}

// A ConvertType is a type to convert to.
// +kubebuilder:validation:Enum=string;int;int64;bool;float64;object;array
type ConvertType string

// The types to convert to.
const (
	TypeString  ConvertType = "string"
	TypeInt     ConvertType = "int"
	TypeInt64   ConvertType = "int64"
	TypeBool    ConvertType = "bool"
	TypeFloat64 ConvertType = "float64"
	TypeObject  ConvertType = "object"
	TypeArray   ConvertType = "array"
)

// Values returns the enum's values.
func (ConvertType) Values() []ConvertType {
	return []ConvertType{TypeString, TypeInt, TypeInt64, TypeBool, TypeFloat64, TypeObject, TypeArray}
}

// A ConvertFormat is a way to parse a string.
// +kubebuilder:validation:Enum=none;quantity;json;yaml
type ConvertFormat string

// The formats to convert from.
const (
	FormatNone     ConvertFormat = "none"
	FormatQuantity ConvertFormat = "quantity"
	FormatJSON     ConvertFormat = "json"
	FormatYAML     ConvertFormat = "yaml"
)

// Values returns the enum's values.
func (ConvertFormat) Values() []ConvertFormat {
	return []ConvertFormat{FormatNone, FormatQuantity, FormatJSON, FormatYAML}
}

// A StringTransform operates on a string.
type StringTransform struct {
	// Type of the operation.
	// +kubebuilder:default=Format
	Type StringType `json:"type,omitempty"`

	// Format is the Go format string of Format.
	Format *string `json:"fmt,omitempty"`

	// Convert is the conversion of Convert.
	Convert StringConversion `json:"convert,omitempty"`

	// Trim is what TrimPrefix and TrimSuffix remove.
	Trim *string `json:"trim,omitempty"`

	// Regexp configures Regexp, which gives a match. No match is fatal.
	Regexp *StringRegexpSettings `json:"regexp,omitempty"`

	// Join configures Join, which joins a list into one string.
	Join *StringJoinSettings `json:"join,omitempty"`

	// Split configures Split, which splits a string into a list.
	Split *StringSplitSettings `json:"split,omitempty"`

	// Replace configures Replace.
	Replace *StringReplaceSettings `json:"replace,omitempty"`

	// Truncate configures Truncate.
	Truncate *StringTruncateSettings `json:"truncate,omitempty"`
}

// A StringType is an operation on a string.
// +kubebuilder:validation:Enum=Format;Convert;TrimPrefix;TrimSuffix;Regexp;Join;Split;Replace;Truncate
type StringType string

// The string transform types.
const (
	StringFormat     StringType = "Format"
	StringConvert    StringType = "Convert"
	StringTrimPrefix StringType = "TrimPrefix"
	StringTrimSuffix StringType = "TrimSuffix"
	StringRegexp     StringType = "Regexp"
	StringJoin       StringType = "Join"
	StringSplit      StringType = "Split"
	StringReplace    StringType = "Replace"
	StringTruncate   StringType = "Truncate"
)

// Values returns the enum's values.
func (StringType) Values() []StringType {
	return []StringType{
		StringFormat, StringConvert, StringTrimPrefix, StringTrimSuffix, StringRegexp, StringJoin, StringSplit,
		StringReplace, StringTruncate,
	}
}

// A StringConversion changes case, encodes or hashes.
// +kubebuilder:validation:Enum=ToUpper;ToLower;ToBase64;FromBase64;ToJson;ToYaml;ToSha1;ToSha256;ToSha512;ToAdler32
type StringConversion string

// The string conversions.
const (
	ToUpper    StringConversion = "ToUpper"
	ToLower    StringConversion = "ToLower"
	ToBase64   StringConversion = "ToBase64"
	FromBase64 StringConversion = "FromBase64"
	ToJSON     StringConversion = "ToJson"
	ToYAML     StringConversion = "ToYaml"
	ToSHA1     StringConversion = "ToSha1"
	ToSHA256   StringConversion = "ToSha256"
	ToSHA512   StringConversion = "ToSha512"
	ToAdler32  StringConversion = "ToAdler32"
)

// Values returns the enum's values.
func (StringConversion) Values() []StringConversion {
	return []StringConversion{
		ToUpper, ToLower, ToBase64, FromBase64, ToJSON, ToYAML, ToSHA1, ToSHA256, ToSHA512, ToAdler32,
	}
}

// StringRegexpSettings select part of a string.
type StringRegexpSettings struct {
	// Match is a regular expression to search for.
	// +required
	Match string `json:"match"`

	// Group is the number of the group to give. It defaults to the whole match.
	// +kubebuilder:validation:Minimum=0
	Group int64 `json:"group,omitempty"`
}

// StringJoinSettings join a list into one string.
type StringJoinSettings struct {
	// Separator goes between the items.
	Separator string `json:"separator,omitempty"`
}

// StringSplitSettings split a string into a list.
type StringSplitSettings struct {
	// Separator is where to split. An empty one splits between characters.
	// +required
	Separator *string `json:"separator"`
}

// StringReplaceSettings replace each occurrence of a string.
type StringReplaceSettings struct {
	// Search is the string to find.
	// +required
	Search string `json:"search"`

	// Replace is the string to replace it with.
	Replace string `json:"replace,omitempty"`
}

// StringTruncateSettings shorten a string.
type StringTruncateSettings struct {
	// Length is the maximum number of characters in the result.
	// +required
	// +kubebuilder:validation:Minimum=1
	Length *int64 `json:"length"`

	// Hash ends a truncated string with "-" and the first 8 hex digits of its SHA-256, within the length.
	Hash bool `json:"hash,omitempty"`
}

// A CELTransform evaluates an expression.
type CELTransform struct {
	// Expression is a CEL expression, in which value is the input.
	// +required
	Expression string `json:"expression"`
}
