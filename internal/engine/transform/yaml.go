package transform

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const (
	// yamlBytes is the longest YAML text that is read. Its parser takes a few hundred bytes for each two of input.
	yamlBytes = 1 << 20
	// yamlLibraryDepth is where the YAML library gives up on nesting, with an error that has no type of its own.
	yamlLibraryDepth = 10_000
	// What YAML costs for a byte, for a value that is read once aliases are written out, and for one that is written.
	yamlByteCost    = 200
	yamlReadCost    = 2000
	yamlWrittenCost = 3000
)

// ParseYAML reads text as Kubernetes does, once it is known what its aliases stand for.
func ParseYAML(text string, budget *limit.Budget) (value.Value, error) {
	if len(text) > yamlBytes {
		return value.Value{}, limit.Errorf("a YAML string may have %d bytes", yamlBytes)
	}
	cost := 8*yamlReadCost + yamlByteCost*len(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",:?[]{}", r) }) {
		cost += numberCost(word) // The parser reads numbers as it goes.
	}
	if err := budget.Spend(cost); err != nil {
		return value.Value{}, err
	}
	if err := measureYAML(text, budget); err != nil {
		return value.Value{}, err
	}
	var document any
	if err := yamlv2.Unmarshal([]byte(text), &document); err != nil {
		return value.Value{}, err
	}
	return valueOfYAML(document)
}

// valueOfYAML stands in for Kubernetes' conversion, which leaves it to chance whether the key 1 or "1" counts.
func valueOfYAML(decoded any) (v value.Value, err error) {
	switch d := decoded.(type) {
	case int:
		return value.NewInt(int64(d)), nil
	case uint64:
		return value.NewFloat(float64(d)), nil
	case map[any]any:
		return objectOfYAML(d)
	case []any:
		items := make([]value.Value, len(d))
		for i := 0; i < len(d) && err == nil; i++ {
			items[i], err = valueOfYAML(d[i])
		}
		return value.NewList(items...), err
	}
	return value.FromInterface(decoded)
}

func objectOfYAML(decoded map[any]any) (value.Value, error) {
	if _, ok := decoded[nil]; ok {
		return value.Value{}, errors.New("a key is null")
	}
	byText := make(map[string][]any, len(decoded))
	for key, field := range decoded {
		text := yamlKey(key)
		byText[text] = append(byText[text], field)
	}
	fields := make([]value.Member, 0, len(byText))
	for _, key := range slices.Sorted(maps.Keys(byText)) {
		if len(byText[key]) > 1 {
			return value.Value{}, fmt.Errorf("a map has the key %s twice", value.NewString(key))
		}
		field, err := valueOfYAML(byText[key][0])
		if err != nil {
			return value.Value{}, err
		}
		fields = append(fields, value.Member{Key: key, Value: field})
	}
	return value.NewObject(fields...), nil
}

var yamlNotFinite = strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf", "NaN", ".nan")

// yamlKey returns the text that Kubernetes makes of a key.
func yamlKey(key any) string {
	if f, ok := key.(float64); ok {
		return yamlNotFinite.Replace(strconv.FormatFloat(f, 'g', -1, 32))
	}
	return fmt.Sprint(key)
}

func measureYAML(text string, budget *limit.Budget) error {
	decoder := yamlv3.NewDecoder(strings.NewReader(text))
	for first := true; ; first = false {
		var document yamlv3.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && len(text) > yamlLibraryDepth:
			return fmt.Errorf("it is not YAML, or nests past the limit of %d levels: %w", limit.Depth, err)
		case err != nil:
			return err
		case !first && document.Content[0].Tag != "!!null":
			return errors.New("the string has several YAML documents")
		}
		m := yamlMeasure{budget: budget}
		if err := m.walk(document.Content[0], limit.Depth); err != nil {
			return err
		}
	}
}

type yamlMeasure struct {
	budget *limit.Budget
	bytes  int
}

// walk visits a node once for each alias that leads to it. The budget ends that soon enough.
func (m *yamlMeasure) walk(n *yamlv3.Node, levels int) error {
	if n.Kind == yamlv3.AliasNode {
		n = n.Alias
	}
	if n.Kind != yamlv3.ScalarNode && levels == 0 {
		return limit.ErrTooDeep
	}
	m.bytes += len(n.Value) + 2
	if err := cmp.Or(m.budget.Fits(m.bytes), m.budget.Spend(yamlReadCost+numberCost(n.Value))); err != nil {
		return err
	}
	for _, child := range n.Content {
		if err := m.walk(child, levels-1); err != nil {
			return err
		}
	}
	return nil
}
