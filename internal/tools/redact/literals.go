package redact

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const (
	secretKind = "Secret"
	// managedFields are half of an object, and hold no values.
	managedFields = "managedFields"

	// shortestLiteral keeps a secret such as "1" from matching all over. A shorter one is masked only by where it flows.
	shortestLiteral = 4
	// shortestCut is how much of its start has to be in a message for a long secret to be recognised.
	shortestCut = 20
)

// dataKeys are the fields of a Secret that hold its data.
var dataKeys = []string{"data", "stringData"}

// literals are texts that are secret wherever they turn up.
type literals map[string]bool

func (l literals) add(text string) {
	quoted := strconv.Quote(text)
	json, _ := value.NewString(text).JSON() // Text is always JSON.
	l[text], l[strings.TrimSpace(text)], l[strings.Trim(quoted, `"`)], l[strings.Trim(json, `"`)] = true, true, true, true
}

func (l literals) addDatum(text string) {
	l.add(text)
	l.add(base64.StdEncoding.EncodeToString([]byte(text)))
}

func (l literals) addValues(values []value.Value) {
	for _, v := range values {
		eachText(v, nil, func(_ flow.Address, text string) { l.add(text) })
	}
}

// addSecrets adds the data of each Secret in a JSON value, however deep: it may be wrapped, or part of the context.
func (l literals) addSecrets(v any) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			l.addSecrets(item)
		}
	case map[string]any:
		if v["kind"] == secretKind {
			l.addSecret(v)
		}
		for key, field := range v {
			if key != managedFields {
				l.addSecrets(field)
			}
		}
	}
}

// addSecretsOf is addSecrets for a message, which it does not copy.
func (l literals) addSecretsOf(v *structpb.Value) {
	fields := v.GetStructValue().GetFields()
	if fields["kind"].GetStringValue() == secretKind {
		l.addSecret(v.GetStructValue().AsMap())
	}
	for _, item := range v.GetListValue().GetValues() {
		l.addSecretsOf(item)
	}
	for key, field := range fields {
		if key != managedFields {
			l.addSecretsOf(field)
		}
	}
}

func (l literals) addSecret(secret map[string]any) {
	for _, key := range dataKeys {
		data, _ := secret[key].(map[string]any)
		for _, v := range data {
			text := fmt.Sprint(v)
			l.addDatum(text)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && key == "data" {
				l.add(string(decoded))
			}
		}
	}
}

func (l literals) addState(state *fnv1.State) {
	l.addResources(append(slices.Collect(maps.Values(state.GetResources())), state.GetComposite())...)
}

func (l literals) addResources(resources ...*fnv1.Resource) {
	for _, r := range resources {
		for _, data := range r.GetConnectionDetails() {
			l.addDatum(string(data))
		}
		l.addSecretsOf(structpb.NewStructValue(r.GetResource()))
	}
}

// A masker replaces literals.
type masker struct {
	*strings.Replacer
	// long has the long literals, by their first shortestCut bytes.
	long map[string][]string
}

// masker leaves out the literals that are part of a public text.
func (l literals) masker(public string) masker {
	var pairs []string
	long := map[string][]string{}
	// The longest go first, so that no part of one is left over when another is a prefix of it.
	for _, text := range slices.SortedFunc(maps.Keys(l), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if len(text) < shortestLiteral || strings.Contains(public, text) {
			continue
		}
		if pairs = append(pairs, text, Masked); len(text) > shortestCut && !strings.Contains(public, text[:shortestCut]) {
			long[text[:shortestCut]] = append(long[text[:shortestCut]], text)
		}
	}
	return masker{strings.NewReplacer(pairs...), long}
}

func (m masker) matches(text string) bool { return m.Replace(text) != text }

// maskCut is Replace for a message, whose author may have quoted only the start of a long value.
func (m masker) maskCut(message string) string {
	var b strings.Builder
	done := 0
	for i := 0; i+shortestCut <= len(message); i++ {
		for _, text := range m.long[message[i:i+shortestCut]] {
			end := i + shortestCut
			for end < len(message) && end-i < len(text) && message[end] == text[end-i] {
				end++
			}
			if i >= done {
				b.WriteString(m.Replace(message[done:i]) + Masked)
			}
			done = max(done, end)
		}
	}
	return b.String() + m.Replace(message[done:])
}

// eachText visits the texts and numbers in the value at an address. The address that it passes on is valid during the call.
func eachText(v value.Value, at flow.Address, visit func(flow.Address, string)) {
	switch v.Kind() {
	case value.String, value.Number:
		visit(at, v.Text())
	case value.Object:
		for _, m := range v.Members() {
			eachText(m.Value, append(at, value.Segment{Field: m.Key}), visit)
		}
	case value.List:
		for _, item := range v.Items() {
			eachText(item, nil, func(_ flow.Address, text string) { visit(at, text) })
		}
	default:
	}
}
