package transform

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/function-patchwork/function-patchwork/internal/limit"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

const (
	// yamlBytes is the longest YAML text that is read. Its parser takes a few hundred bytes for each two of input.
	yamlBytes = 1 << 20
	// yamlLibraryDepth is where the YAML library gives up on nesting, with an error that has no type of its own.
	yamlLibraryDepth = 10_000
	// What YAML costs for a byte, and for a value once aliases are written out.
	yamlByteCost  = 200
	yamlValueCost = 2000
)

// ToYAML gives the input as YAML, in the style of Kubernetes' tools.
func ToYAML(in value.Value, budget *limit.Budget) (value.Value, error) {
	if err := budget.Spend(yamlValueCost + yamlByteCost*in.Size()); err != nil {
		return value.Value{}, err
	}
	out := &boundedWriter{budget: budget}
	encoder := yamlv2.NewEncoder(out)
	err := errors.Join(encoder.Encode(yamlOf(in)), encoder.Close())
	return value.NewString(out.text.String()), cmp.Or(out.err, err)
}

// yamlOf keeps keys in order, and whole numbers free of exponents.
func yamlOf(v value.Value) any {
	if i, ok := v.Int(); ok {
		return i
	}
	switch v.Kind() {
	case value.Object:
		fields := make(yamlv2.MapSlice, v.Len())
		for i, m := range v.Members() {
			fields[i] = yamlv2.MapItem{Key: m.Key, Value: yamlOf(m.Value)}
		}
		return fields
	case value.List:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = yamlOf(item)
		}
		return items
	default:
		return v.Interface()
	}
}

// A boundedWriter stops an encoder, as indentation can make YAML hundreds of times larger than its value.
type boundedWriter struct {
	text   strings.Builder
	budget *limit.Budget
	err    error
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.err = cmp.Or(w.err, w.budget.Fits(w.text.Len()+len(p))); w.err != nil {
		return 0, w.err
	}
	return w.text.Write(p)
}

// parseYAML reads text as Kubernetes does, once it is known what its aliases stand for.
func parseYAML(text string, budget *limit.Budget) (value.Value, error) {
	if len(text) > yamlBytes {
		return value.Value{}, limit.Errorf("YAML text may have %d bytes", yamlBytes)
	}
	if err := budget.Spend(yamlByteCost * len(text)); err != nil {
		return value.Value{}, err
	}
	if err := measureYAML(text, budget); err != nil {
		return value.Value{}, err
	}
	asJSON, err := kubeyaml.YAMLToJSON([]byte(text))
	if err != nil {
		return value.Value{}, err
	}
	return parseJSON(string(asJSON), budget)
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
			return errors.New("the text has several YAML documents")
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
	if err := cmp.Or(m.budget.Fits(m.bytes), m.budget.Spend(yamlValueCost)); err != nil {
		return err
	}
	for _, child := range n.Content {
		if err := m.walk(child, levels-1); err != nil {
			return err
		}
	}
	return nil
}
