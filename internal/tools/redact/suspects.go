package redact

import (
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// shortestForeign keeps the likes of "default" in any Secret of a cluster from being masked for every XR.
const shortestForeign = 8

var (
	passwordName = regexp.MustCompile(`(?i)(passw(or)?ds?|passphrase|token|(secret|private|access|api)[-_]?key|secretString)$`)
	// credential matches a URL with a password and a private key, and token what could have been generated.
	credential = regexp.MustCompile(`://[^/@\s]*:[^/@\s]+@|PRIVATE KEY`)
	token      = regexp.MustCompile(`^[^\s:/.]{12,}$`)
)

// A Screen finds the values in XRs and composed resources that may be secret, for when the Composition that wrote them cannot be
// followed. It is safe for concurrent use.
type Screen struct{ foreign masker }

// NewScreen returns a Screen that knows the data of some Secrets.
func NewScreen(secrets []*unstructured.Unstructured) *Screen {
	data := literals{}
	for _, u := range secrets {
		data.addSecret(u.Object)
	}
	maps.DeleteFunc(data, func(text string, _ bool) bool { return len(text) < shortestForeign })
	return &Screen{data.masker("")}
}

// Suspects returns the data of the Secrets among some resources, and the strings in the others that have a known Secret's
// data, or the name or the form of a password.
func (s *Screen) Suspects(resources []*unstructured.Unstructured) Suspects {
	found := literals{}
	for _, u := range resources {
		found.addSecrets(u.Object)
		for key, v := range u.Object {
			if key != "metadata" && key != "apiVersion" && key != "kind" {
				s.search(key, v, found)
			}
		}
		for _, marks := range []map[string]string{u.GetLabels(), u.GetAnnotations()} {
			for key, v := range marks {
				if !strings.Contains(key, "crossplane.io/") {
					s.search(key, v, found)
				}
			}
		}
	}
	return Suspects{found}
}

func (s *Screen) search(name string, v any, found literals) {
	switch v := v.(type) {
	case map[string]any:
		for key, field := range v {
			if itemName, ok := v["name"].(string); ok && key == "value" { // As in a container's env.
				key = itemName
			}
			s.search(key, field, found)
		}
	case []any:
		for _, item := range v {
			s.search(name, item, found)
		}
	case string:
		if passwordName.MatchString(name) || credential.MatchString(v) || isMixedToken(v) || s.foreign.matches(v) {
			found.add(v)
		}
	}
}

func isMixedToken(s string) bool {
	return strings.ContainsAny(s, "0123456789") && strings.ToLower(s) != s && strings.ToUpper(s) != s && token.MatchString(s)
}

// Suspects are values that count as secret data. The zero value has none.
type Suspects struct{ literals literals }
