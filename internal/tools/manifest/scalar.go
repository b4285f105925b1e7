package manifest

import (
	"encoding/base64"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const quoted = yaml.DoubleQuotedStyle | yaml.SingleQuotedStyle | yaml.LiteralStyle | yaml.FoldedStyle

// scalar returns a scalar node's value once it has been through JSON, where a
// whole number is an int64 however it was written.
func scalar(n *yaml.Node) (any, error) {
	v, err := resolve(n)
	f, ok := v.(float64)
	if !ok {
		return v, err
	}
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, fmt.Errorf("%s is not a number that Kubernetes can store; put it in quotes", n.Value)
	}
	return Number(f), nil
}

// Number returns f as Kubernetes decodes it from JSON: an int64 if it is whole
// and fits one, else a float64.
func Number(f float64) any {
	if f == math.Trunc(f) {
		if i, err := strconv.ParseInt(strconv.FormatFloat(f, 'f', -1, 64), 10, 64); err == nil {
			return i
		}
	}
	return f
}

// resolve applies YAML 1.1's rules, which Kubernetes follows. The parser's own
// tags follow 1.2, where yes and on are text.
func resolve(n *yaml.Node) (any, error) {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return resolveTagged(n)
	case n.Style&quoted != 0:
		return n.Value, nil
	}
	return resolvePlain(n.Value), nil
}

func resolveTagged(n *yaml.Node) (any, error) {
	switch n.Tag {
	case "!!binary":
		b, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil {
			return nil, fmt.Errorf("cannot decode !!binary value: %w", err)
		}
		return string([]rune(string(b))), nil // JSON replaces what is not UTF-8.
	case "!!null", "!!bool", "!!int", "!!float":
		v := resolvePlain(n.Value)
		if _, ok := v.(string); ok {
			return nil, fmt.Errorf("%q is not a %s", n.Value, n.Tag)
		}
		return v, nil
	}
	return n.Value, nil
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func resolvePlain(s string) any {
	switch s {
	case "", "~", "null", "Null", "NULL":
		return nil
	case "true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true
	case "false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false
	case ".nan", ".NaN", ".NAN":
		return math.NaN()
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF":
		return math.Inf(1) // Refused either way.
	}
	switch c := s[0]; {
	case c == '.':
		if f, err := strconv.ParseFloat(s, 64); err == nil {
			return f
		}
	case c == '+' || c == '-' || '0' <= c && c <= '9':
		digits := strings.ReplaceAll(s, "_", "")
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return i
		}
		if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
			return float64(u)
		}
		if f, err := strconv.ParseFloat(digits, 64); err == nil && decimal.MatchString(digits) {
			return f
		}
	}
	return s
}

// keyText returns the JSON key that a valid scalar node becomes.
func keyText(n *yaml.Node) string {
	v, _ := resolve(n) // The file would not have parsed.
	if f, ok := v.(float64); ok {
		return strconv.FormatFloat(f, 'g', -1, 32) // Kubernetes rounds so.
	}
	if s, ok := v.(string); ok {
		return s
	}
	return fmt.Sprint(v)
}
