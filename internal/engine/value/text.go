package value

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/wire"
)

// Text returns text as it is, a number in plain digits, and all else as Go's %v prints it.
func (v Value) Text() string {
	if v.kind == String {
		return v.data
	}
	return wire.UnsafeString(v.AppendText(nil))
}

// AppendText appends what Text returns.
func (v Value) AppendText(b []byte) []byte {
	switch v.kind {
	case Absent, Null:
		return append(b, "<nil>"...)
	case Bool:
		return strconv.AppendBool(b, v.Bool())
	case String:
		return append(b, v.data...)
	case Number:
		if i, _ := v.Int(); v.wide {
			return strconv.AppendInt(b, i, 10)
		}
		return strconv.AppendFloat(b, v.Float(), 'f', -1, 64)
	default:
		b, _ = v.AppendMembers(b, nil, nil)
		return b
	}
}

// AppendMembers appends a container in the layout of Go's fmt package. If scalar is not nil, it prints the keys and
// scalars. If check is not nil, it is asked about the length so far.
func (v Value) AppendMembers(b []byte, scalar func([]byte, Value) ([]byte, error), check func(int) error) ([]byte, error) {
	one := func(b []byte, v Value) ([]byte, error) {
		switch {
		case v.IsContainer():
			return v.AppendMembers(b, scalar, check)
		case scalar == nil:
			return v.AppendText(b), nil
		}
		return scalar(b, v)
	}
	if v.kind == Object {
		b = append(b, "map"...)
	}
	b = append(b, '[')
	for i, m := range v.Members() {
		var err error
		if i > 0 {
			b = append(b, ' ')
		}
		if v.kind == Object {
			if b, err = one(b, NewString(m.Key)); err != nil {
				return nil, err
			}
			b = append(b, ':')
		}
		if b, err = one(b, m.Value); err == nil && check != nil {
			err = check(len(b))
		}
		if err != nil {
			return nil, err
		}
	}
	return append(b, ']'), nil
}

// String returns the value as JSON, cut short to suit a message.
func (v Value) String() string {
	const most = 80
	switch {
	case v.kind == Absent:
		return "nothing"
	case v.kind == String:
		if len(v.data) > most {
			return fmt.Sprintf("%.*q...", most, v.data)
		}
		return strconv.Quote(v.data)
	case !v.IsContainer():
		return fmt.Sprintf("%.*s", most, v.Text())
	case v.Size() > 4*most:
		return v.kind.String()
	}
	text, err := v.JSON()
	if err != nil {
		return v.kind.String()
	}
	return text
}

// JSON returns the value exactly as encoding/json writes it.
func (v Value) JSON() (string, error) {
	text, err := json.Marshal(v.Interface())
	return wire.UnsafeString(text), err
}

// Interface returns the value as encoding/json would decode it, but for an integer that needs an int64.
func (v Value) Interface() any {
	switch v.kind {
	case Bool:
		return v.Bool()
	case String:
		return v.data
	case Number:
		if i, _ := v.Int(); v.wide {
			return i
		}
		return v.Float()
	case Object:
		members := v.open().members
		fields := make(map[string]any, len(members))
		for _, m := range members {
			fields[m.Key] = m.Value.Interface()
		}
		return fields
	case List:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = item.Interface()
		}
		return items
	default:
		return nil
	}
}

// FromInterface returns the value of decoded JSON, whose numbers may be int64s too.
func FromInterface(decoded any) (Value, error) { return fromInterface(decoded, limit.Depth) }

func fromInterface(decoded any, levels int) (Value, error) {
	var v Value
	var err error
	switch d := decoded.(type) {
	case nil:
		return NewNull(), nil
	case bool:
		return NewBool(d), nil
	case string:
		return NewString(d), nil
	case float64:
		return NewFloat(d), nil
	case int64:
		return NewInt(d), nil
	case map[string]any:
		v = NewObject(make([]Member, 0, len(d))...)
		for key, field := range d {
			if levels > 0 && err == nil {
				*v.node.add(key), err = fromInterface(field, levels-1)
			}
		}
		v.node.sort()
	case []any:
		v = NewList(make([]Value, len(d))...)
		for i := 0; i < len(d) && levels > 0 && err == nil; i++ {
			v.node.members[i].Value, err = fromInterface(d[i], levels-1)
		}
	default:
		return Value{}, fmt.Errorf("cannot use a %T as JSON", decoded)
	}
	if levels == 0 {
		return Value{}, limit.ErrTooDeep
	}
	return v, err
}
