package compare

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/compose"
	"github.com/function-patchwork/function-patchwork/internal/value"
)

// minQuoted is the length below which a secret is not looked for inside other text, where it would be found by chance.
const minQuoted = 6

// secrets are the texts that have been seen in Secrets, connection details and credentials, in base64 too. They find
// the copies that the other function makes, of which there is no trace.
type secrets map[string]bool

func (s secrets) learn(req *fnv1.RunFunctionRequest, responses ...*fnv1.RunFunctionResponse) {
	states := []*fnv1.State{req.GetObserved(), req.GetDesired()}
	s.search(structpb.NewStructValue(req.GetContext()))
	for _, rsp := range responses {
		s.search(structpb.NewStructValue(rsp.GetContext()))
		states = append(states, rsp.GetDesired())
	}
	var resources []*fnv1.Resource
	for _, state := range states {
		resources = slices.AppendSeq(append(resources, state.GetComposite()), maps.Values(state.GetResources()))
	}
	for _, required := range req.GetRequiredResources() {
		resources = append(resources, required.GetItems()...)
	}
	for _, r := range resources {
		s.addAll(r.GetConnectionDetails())
		s.addIfSecret(r.GetResource())
	}
	for _, c := range req.GetCredentials() {
		s.addAll(c.GetCredentialData().GetData())
	}
}

// search takes the data of each Secret in a value, however deep, as other functions put resources in the context.
func (s secrets) search(v *structpb.Value) {
	s.addIfSecret(v.GetStructValue())
	for _, field := range v.GetStructValue().GetFields() {
		s.search(field)
	}
	for _, item := range v.GetListValue().GetValues() {
		s.search(item)
	}
}

func (s secrets) addIfSecret(object *structpb.Struct) {
	// Only these two kinds can be a Secret, and the full test needs the object converted.
	if kind := object.GetFields()["kind"].GetStringValue(); (kind == "Secret" || kind == "Object") && isSecret(object.AsMap()) {
		s.addData(object)
	}
}

// addData takes the data of a Secret, or of one that is wrapped at any depth.
func (s secrets) addData(object *structpb.Struct) {
	for key, v := range object.GetFields() {
		if key != "data" && key != "stringData" {
			s.addData(v.GetStructValue())
			continue
		}
		for _, datum := range v.GetStructValue().GetFields() {
			s.add(datum.GetStringValue())
			if decoded, err := base64.StdEncoding.DecodeString(datum.GetStringValue()); key == "data" && err == nil {
				s.add(string(decoded))
			}
		}
	}
}

func (s secrets) addAll(data map[string][]byte) {
	for _, datum := range data {
		s.add(string(datum))
	}
}

func (s secrets) add(text string) {
	if text != "" {
		s[text], s[base64.StdEncoding.EncodeToString([]byte(text))] = true, true
	}
}

// within reports whether a JSON value holds a secret.
func (s secrets) within(v any) bool {
	switch v := v.(type) {
	case string:
		return s[v] || s.redact(v) != v
	case []any:
		return slices.ContainsFunc(v, s.within)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), s.within)
	}
	return false
}

// redact masks the secrets in a text, also as %q would have written them.
func (s secrets) redact(text string) string {
	var found []string
	for secret := range s {
		if len(secret) < minQuoted {
			continue
		}
		quoted := strconv.Quote(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1]} {
			if strings.Contains(text, form) {
				found = append(found, form)
			}
		}
	}
	// The longest go first, as one may hold another.
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, form := range found {
		text = strings.ReplaceAll(text, form, string(masked))
	}
	return text
}

// isSecret takes an object that cannot be read for one.
func isSecret(object any) bool {
	v, err := value.FromInterface(object)
	return err != nil || compose.IsSecret(v)
}

// isPublic reports whether a path of a Secret is one that names it.
func isPublic(subject Subject, path value.Path) bool {
	return subject.Part == PartResource && slices.Contains([]string{"apiVersion", "kind", "type", "metadata.name", "metadata.namespace"}, path.String())
}
