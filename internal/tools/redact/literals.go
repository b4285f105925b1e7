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

	"github.com/function-patchwork/function-patchwork/internal/engine/flow"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
)

const secretKind = "Secret"

// shortestLiteral keeps a secret such as "1" from matching all over. A shorter one is masked only by where it flows.
const shortestLiteral = 4

// literals are texts that are secret wherever they turn up.
type literals map[string]bool

func (l literals) add(text string) {
	quoted := strconv.Quote(text)
	json, _ := value.NewString(text).JSON() // Text is always JSON.
	l[text], l[strings.TrimSpace(text)], l[strings.Trim(quoted, `"`)], l[strings.Trim(json, `"`)] = true, true, true, true
}

func (l literals) addData(data map[string][]byte) {
	for _, v := range data {
		l.addDatum(string(v))
	}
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
		for _, field := range v {
			l.addSecrets(field)
		}
	}
}

func (l literals) addSecret(secret map[string]any) {
	for _, key := range []string{"data", "stringData"} {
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
	for _, r := range append(slices.Collect(maps.Values(state.GetResources())), state.GetComposite()) {
		l.addData(r.GetConnectionDetails())
		l.addSecrets(r.GetResource().AsMap())
	}
}

// replacer masks the literals, but for those that are part of a public text.
func (l literals) replacer(public string) *strings.Replacer {
	var pairs []string
	// The longest go first, so that no part of one is left over when another is a prefix of it.
	for _, text := range slices.SortedFunc(maps.Keys(l), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if len(text) >= shortestLiteral && !strings.Contains(public, text) {
			pairs = append(pairs, text, Masked)
		}
	}
	return strings.NewReplacer(pairs...)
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
