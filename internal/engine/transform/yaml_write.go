package transform

import (
	"cmp"
	"errors"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// ToYAML gives the input as YAML, in the style of Kubernetes' tools.
func ToYAML(in value.Value, budget *limit.Budget) (value.Value, error) {
	if err := budget.Spend(yamlWrittenCost + yamlByteCost/4*in.Size()); err != nil {
		return value.Value{}, err
	}
	document, err := yamlOf(in, budget)
	if err != nil {
		return value.Value{}, err
	}
	out := &boundedWriter{budget: budget}
	encoder := yamlv2.NewEncoder(out)
	err = errors.Join(encoder.Encode(document), encoder.Close())
	return value.NewString(out.text.String()), cmp.Or(out.err, err)
}

// yamlOf keeps keys in order, and whole numbers free of exponents.
func yamlOf(v value.Value, budget *limit.Budget) (any, error) {
	// The encoder reads each text as a number, to see if it needs quotes.
	err := budget.Spend(yamlWrittenCost + numberCost(v.Str()))
	if i, ok := v.Int(); ok {
		return i, err
	}
	members := v.Members()
	switch v.Kind() {
	case value.Object:
		fields := make(yamlv2.MapSlice, len(members))
		for i := 0; i < len(members) && err == nil; i++ {
			if members[i].Key == "<<" {
				return nil, errors.New(`cannot write the key "<<" as YAML, where it would be read as a merge`)
			}
			if fields[i].Key, err = yamlOf(value.NewString(members[i].Key), budget); err == nil {
				fields[i].Value, err = yamlOf(members[i].Value, budget)
			}
		}
		return fields, err
	case value.List:
		items := make([]any, len(members))
		for i := 0; i < len(members) && err == nil; i++ {
			items[i], err = yamlOf(members[i].Value, budget)
		}
		return items, err
	default:
		return v.Interface(), err
	}
}

// A boundedWriter stops an encoder, as indentation can make YAML hundreds of times larger than its value.
type boundedWriter struct {
	text   strings.Builder
	budget *limit.Budget
	err    error
}

func (w *boundedWriter) Write(p []byte) (int, error) {
	if w.err = cmp.Or(w.err, w.budget.Fits(w.text.Len()+len(p)), w.budget.Spend(2*madeByteCost*len(p))); w.err != nil {
		return 0, w.err
	}
	return w.text.Write(p)
}
