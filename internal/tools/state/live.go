package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	requestTimeout = time.Minute
	pageSize       = "500"
)

// fetchedByName are the kinds that are too many, too large or too private to list for the sake of a few.
var fetchedByName = []schema.GroupKind{{Kind: "Secret"}, {Kind: "ConfigMap"}, crdKind}

// LiveOptions say which cluster to read.
type LiveOptions struct {
	// Context is one of the kubeconfig's, or empty for the current one.
	Context string
	// Namespace, if set, is the only one that is listed in order to get an object.
	Namespace string
}

// Connect returns the state of the cluster that the kubeconfig names. It only gets and lists, when it is first asked,
// and answers from memory after that.
func Connect(_ context.Context, options LiveOptions) (State, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules, rules.WarnIfAllMissing = nil, false // To migrate is to write a file.
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: options.Context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("found no cluster in %s; set KUBECONFIG, or choose a context", strings.Join(rules.Precedence, " or "))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the kubeconfig: %w", err)
	}
	config.QPS, config.Timeout, config.UserAgent = -1, requestTimeout, "patchwork"
	config.WarningHandler = rest.NoWarnings{}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion() // It decodes only the Status of a failure.
	config.GroupVersion = &schema.GroupVersion{Version: "v1"}
	client, err := rest.RESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot load the kubeconfig: %w", err)
	}
	return &live{client: client, namespace: options.Namespace}, nil
}

type live struct {
	client    *rest.RESTClient
	namespace string

	discovered memo[string, string]
	resources  memo[schema.GroupVersionKind, resource]
	lists      memo[request, *kindIndex]
	objects    memo[request, *Item]
}

// A request is for an object, or with no name for a list.
type request struct {
	resource
	objectName
}

func (l *live) Get(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (*Item, error) {
	r, err := l.resource(ctx, gvk)
	if err != nil {
		return nil, err
	}
	namespace = r.scope(namespace)
	if !isSegment(name) || r.namespaced && !isSegment(namespace) {
		return nil, nil
	}
	if scope := r.scope(l.namespace); r.listable && !slices.Contains(fetchedByName, r.GroupKind()) && (scope == "" || scope == namespace) {
		k, err := l.list(ctx, r, scope)
		if err == nil {
			return k.get("", namespace, name), nil
		}
		if !isGap(err) {
			return nil, err
		}
	}
	return l.get(ctx, request{r, objectName{namespace, name}})
}

func (l *live) List(ctx context.Context, gvk schema.GroupVersionKind, namespace string) ([]*Item, error) {
	r, err := l.resource(ctx, gvk)
	if err != nil {
		return nil, err
	}
	namespace = r.scope(namespace)
	scope := namespace
	if l.namespace == "" && !slices.Contains(fetchedByName, r.GroupKind()) {
		scope = "" // One list serves all namespaces.
	}
	k, err := l.list(ctx, r, scope)
	if isGap(err) && scope != namespace {
		k, err = l.list(ctx, r, namespace)
	}
	if err != nil {
		return nil, err
	}
	return within(k.sorted[""], namespace), nil
}

func (*live) Controlled(schema.GroupKind) map[string][]*Item { return nil }

func (*live) Missing(schema.GroupKind) []Reference { return nil }

func (l *live) CRD(ctx context.Context, kind schema.GroupKind) (*Item, error) {
	if !strings.Contains(kind.Group, ".") { // A CRD's group must have a dot.
		return nil, nil
	}
	var crd *Item
	r, err := l.resource(ctx, kind.WithVersion(""))
	if err == nil {
		crds := resource{GroupVersionKind: crdKind.WithVersion("v1"), plural: "customresourcedefinitions", listable: true}
		crd, err = l.get(ctx, request{crds, objectName{name: r.plural + "." + r.Group}})
	}
	if isGap(err) || errors.Is(err, ErrNotServed) {
		return nil, nil
	}
	return crd, err
}

func (l *live) get(ctx context.Context, q request) (*Item, error) {
	return l.objects.do(ctx, q, func() (*Item, error) {
		text, err := fetch(ctx, l.request(q))
		if kerrors.IsNotFound(err) {
			return nil, nil
		}
		if err != nil {
			return nil, q.failure(err)
		}
		item, err := parseObject(text).item(q.GroupVersionKind)
		if err != nil {
			return nil, q.failure(errNotKubernetes)
		}
		return item, nil
	})
}

func (l *live) list(ctx context.Context, r resource, namespace string) (*kindIndex, error) {
	q := request{r, objectName{namespace: namespace}}
	return l.lists.do(ctx, q, func() (*kindIndex, error) {
		var items []*Item
		for call := l.request(q); ; {
			text, err := fetch(ctx, call.Param("limit", pageSize))
			if err != nil {
				return nil, q.failure(err)
			}
			page := parseObject(text)
			if page.items == "" {
				return nil, q.failure(errNotKubernetes)
			}
			for _, text := range elements(page.items) {
				item, err := parseObject(text).item(r.GroupVersionKind)
				if err != nil {
					return nil, q.failure(errNotKubernetes)
				}
				items = append(items, item)
			}
			if page.next == "" {
				return newKindIndex(items), nil
			}
			call = l.request(q).Param("continue", page.next)
		}
	})
}

func (l *live) request(q request) *rest.Request {
	call := l.client.Get().AbsPath(apiPath(q.GroupVersion())).NamespaceIfScoped(q.namespace, q.namespace != "").Resource(q.plural)
	if q.name != "" {
		call = call.Name(q.name)
	}
	return call
}

var errNotKubernetes = errors.New("the response is not from a Kubernetes API server")

// fetch returns compact JSON.
func fetch(ctx context.Context, call *rest.Request) (string, error) {
	result := call.SetHeader("Accept", "application/json").Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	body, _ := result.Raw()
	var compact bytes.Buffer
	if json.Compact(&compact, body) != nil {
		return "", errNotKubernetes
	}
	return compact.String(), nil
}

func (q request) failure(err error) error {
	what, grant := "list "+q.GroupKind().String(), "get and list"
	if q.name != "" {
		what = "get " + describe(q.Kind, q.namespace, q.name)
		if slices.Contains(fetchedByName, q.GroupKind()) {
			grant = "get"
		}
	}
	if !kerrors.IsForbidden(err) {
		return fmt.Errorf("cannot %s: %w", what, err)
	}
	where := "with a ClusterRole"
	if q.namespace != "" {
		where = "in the namespace " + q.namespace
	}
	return &Gap{Forbidden, fmt.Sprintf("the cluster denies permission to %s; grant %s on %s in the API group %q, %s", what, grant, q.plural, q.Group, where)}
}

func isGap(err error) bool {
	_, ok := errors.AsType[*Gap](err)
	return ok
}

// isSegment reports whether a name can be part of a URL's path. No object has any other.
func isSegment(name string) bool {
	return name != "" && len(rest.IsValidPathSegmentName(name)) == 0
}
