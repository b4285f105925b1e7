package v1beta1

import (
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// JSON is any JSON value.
//
// +kubebuilder:validation:Type=""
// +kubebuilder:pruning:PreserveUnknownFields
type JSON struct {
	// Message is the value as an encoded google.protobuf.Value, the form in which the function gets and sends it.
	Message string `json:"-"`
}

// MarshalJSON implements json.Marshaler.
func (j JSON) MarshalJSON() ([]byte, error) {
	v := structpb.NewNullValue()
	if err := (proto.UnmarshalOptions{Merge: true}).Unmarshal([]byte(j.Message), v); err != nil {
		return nil, err
	}
	return protojson.Marshal(v)
}

// UnmarshalJSON implements json.Unmarshaler.
func (j *JSON) UnmarshalJSON(text []byte) error {
	v := &structpb.Value{}
	if err := protojson.Unmarshal(text, v); err != nil {
		return err
	}
	message, err := proto.MarshalOptions{Deterministic: true}.Marshal(v)
	j.Message = string(message)
	return err
}
