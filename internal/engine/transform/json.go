package transform

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

// What JSON costs for a byte, and for a value.
const (
	jsonByteCost  = 20
	jsonValueCost = 1200
)

// ToJSON gives the input as encoding/json writes it.
func ToJSON(in value.Value, budget *limit.Budget) (value.Value, error) {
	if in.IsContainer() {
		if err := budget.Spend(2 * jsonByteCost * in.Size()); err != nil {
			return value.Value{}, err
		}
	}
	text, err := in.JSON()
	return value.NewString(text), cmp.Or(err, budget.Spend(madeByteCost*len(text)))
}

// ParseJSON reads by tokens, so that depth and cost are checked as it goes and integers keep all their bits.
func ParseJSON(text string, budget *limit.Budget) (value.Value, error) {
	if err := budget.Spend(jsonByteCost * len(text)); err != nil {
		return value.Value{}, err
	}
	r := jsonReader{json.NewDecoder(strings.NewReader(text)), budget}
	r.UseNumber()
	v, err := r.value(limit.Depth)
	if errors.Is(err, io.EOF) {
		return value.Value{}, errors.New("the JSON ends too soon")
	}
	if _, end := r.Token(); err == nil && !errors.Is(end, io.EOF) {
		return value.Value{}, errors.New("unexpected data after the JSON value")
	}
	return v, err
}

type jsonReader struct {
	*json.Decoder
	budget *limit.Budget
}

func (r jsonReader) value(levels int) (value.Value, error) {
	if err := r.budget.Spend(jsonValueCost); err != nil {
		return value.Value{}, err
	}
	token, err := r.Token()
	if err != nil {
		return value.Value{}, err
	}
	switch t := token.(type) {
	case json.Delim:
		return r.container(t == '{', levels)
	case json.Number:
		if i, err := t.Int64(); err == nil {
			return value.NewInt(i), nil
		}
		if err := r.budget.Spend(numberCost(t.String())); err != nil {
			return value.Value{}, err
		}
		f, err := t.Float64()
		if err != nil {
			return value.Value{}, fmt.Errorf("the number %.40s is out of range", t)
		}
		return value.NewFloat(f), nil
	}
	return value.FromInterface(token)
}

func (r jsonReader) container(isObject bool, levels int) (value.Value, error) {
	if levels == 0 {
		return value.Value{}, limit.ErrTooDeep
	}
	var fields []value.Member
	var items []value.Value
	for r.More() {
		v, err := r.value(levels - 1)
		if err == nil && isObject {
			key := v.Str()
			v, err = r.value(levels - 1)
			fields = append(fields, value.Member{Key: key, Value: v})
		} else {
			items = append(items, v)
		}
		if err != nil {
			return value.Value{}, err
		}
	}
	_, err := r.Token()
	if isObject {
		return value.NewObject(fields...), err
	}
	return value.NewList(items...), err
}
