package main

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/crossplane/function-sdk-go/logging"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	fnv1beta1 "github.com/crossplane/function-sdk-go/proto/v1beta1"
	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/server"
	"github.com/function-patchwork/function-patchwork/internal/testing/casetest"
	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

func TestRunFunction(t *testing.T) {
	const (
		bucket      = `"apiVersion": "example.org/v1", "kind": "Bucket"`
		xr          = `"apiVersion": "example.org/v1", "kind": "App"`
		environment = `{"apiextensions.crossplane.io/environment": {"apiVersion": "internal.crossplane.io/v1alpha1", "kind": "Environment"}}`
	)
	meta := &fnv1.ResponseMeta{Tag: "tag", Ttl: durationpb.New(time.Minute)}
	result := func(severity fnv1.Severity, message string) []*fnv1.Result {
		return []*fnv1.Result{{Severity: severity, Message: message, Target: fnv1.Target_TARGET_COMPOSITE.Enum()}}
	}
	cases := map[string]struct {
		reason string
		req    *fnv1.RunFunctionRequest
		want   *fnv1.RunFunctionResponse
	}{
		"PatchAndTransform": {
			reason: "A patch should copy a field of the XR to a new resource, through its transforms.",
			req: &fnv1.RunFunctionRequest{
				Input: object(`{"resources": [{"name": "bucket", "base": {` + bucket + `}, "patches": [
					{"fromFieldPath": "spec.location", "toFieldPath": "spec.region", "transforms": [{"type": "map", "map": {"EU": "eu-north-1"}}]}]}]}`),
				Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: object(`{` + xr + `, "spec": {"location": "EU"}}`)}},
			},
			want: &fnv1.RunFunctionResponse{
				Meta: meta,
				Desired: &fnv1.State{
					Composite: &fnv1.Resource{Resource: object(`{` + xr + `}`)},
					Resources: map[string]*fnv1.Resource{"bucket": {Resource: object(`{` + bucket + `, "spec": {"region": "eu-north-1"}}`)}},
				},
				Context: object(environment),
			},
		},
		"ExistingResource": {
			reason: "An existing resource should keep its name, be ready by its condition, and give the XR its status.",
			req: &fnv1.RunFunctionRequest{
				Input: object(`{"resources": [{"name": "bucket", "base": {` + bucket + `}, "patches": [{"type": "ToCompositeFieldPath", "fromFieldPath": "status.url"}]}]}`),
				Observed: &fnv1.State{
					Composite: &fnv1.Resource{Resource: object(`{` + xr + `}`)},
					Resources: map[string]*fnv1.Resource{"bucket": {Resource: object(`{` + bucket + `, "metadata": {"name": "b"},
						"status": {"url": "s3://b", "conditions": [{"type": "Ready", "status": "True"}]}}`)}},
				},
			},
			want: &fnv1.RunFunctionResponse{
				Meta: meta,
				Desired: &fnv1.State{
					Composite: &fnv1.Resource{Resource: object(`{` + xr + `, "status": {"url": "s3://b"}}`)},
					Resources: map[string]*fnv1.Resource{"bucket": {Resource: object(`{` + bucket + `, "metadata": {"name": "b"}}`), Ready: fnv1.Ready_READY_TRUE}},
				},
				Context: object(environment),
			},
		},
		"UnknownValue": {
			reason: "A new resource should be held back while a value that it needs is unknown.",
			req: &fnv1.RunFunctionRequest{
				Input:    object(`{"resources": [{"name": "bucket", "base": {` + bucket + `}, "patches": [{"expression": "xr.status.key", "toFieldPath": "spec.key"}]}]}`),
				Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: object(`{` + xr + `}`)}},
			},
			want: &fnv1.RunFunctionResponse{
				Meta:    meta,
				Desired: &fnv1.State{Composite: &fnv1.Resource{Resource: object(`{` + xr + `}`), Ready: fnv1.Ready_READY_FALSE}},
				Context: object(environment),
				Results: result(fnv1.Severity_SEVERITY_WARNING, `resources[0].patches[0] ("bucket"): the resource is held back because xr.status.key is not set`),
			},
		},
		"InvalidInput": {
			reason: "An invalid input should give a fatal result that names the place, and pass the desired state on.",
			req: &fnv1.RunFunctionRequest{
				Input:   object(`{"resources": [{"name": "bucket", "bsae": {}}]}`),
				Desired: &fnv1.State{Resources: map[string]*fnv1.Resource{"other": {Resource: object(`{` + bucket + `}`)}}},
			},
			want: &fnv1.RunFunctionResponse{
				Meta: meta,
				Desired: &fnv1.State{
					Composite: &fnv1.Resource{Resource: object(`{}`)},
					Resources: map[string]*fnv1.Resource{"other": {Resource: object(`{` + bucket + `}`)}},
				},
				Results: result(fnv1.Severity_SEVERITY_FATAL, `invalid input: resources[0].bsae ("bucket"): unknown field "bsae"; did you mean "base"?`),
			},
		},
	}
	client := fnv1.NewFunctionRunnerServiceClient(serveFunction(t).conn)
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			tc.req.Meta = &fnv1.RequestMeta{Tag: "tag"}
			got, err := client.RunFunction(t.Context(), tc.req)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, got, protocmp.Transform()); diff != "" {
				t.Errorf("%s\nRunFunction(...): -want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

func object(text string) *structpb.Struct {
	s := &structpb.Struct{}
	if err := protojson.Unmarshal([]byte(text), s); err != nil {
		panic(err)
	}
	return s
}

// A served is the function behind its server on loopback, with debug logs.
type served struct {
	*Function
	server  *server.Server
	address string
	conn    *grpc.ClientConn

	mu   sync.Mutex
	logs strings.Builder
}

func serveFunction(t *testing.T) *served {
	s := &served{}
	log := logging.NewLogrLogger(funcr.New(func(_, line string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.logs.Len() < 1<<20 { // A soak's would look like a leak of memory.
			s.logs.WriteString(line + "\n")
		}
	}, funcr.Options{Verbosity: 1}))
	s.Function = NewFunction(log, limit.DefaultResponseBytes)
	var err error
	s.server, err = server.New(s.RunFunction, server.Options{
		Log: log, Insecure: true, MaxRequestBytes: 32 << 20,
		CacheStats: s.CacheStats,
	})
	if err != nil {
		t.Fatal(err)
	}
	l, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan error, 1)
	go func() { stopped <- s.server.Serve(t.Context(), l) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	s.address = l.Addr().String()
	s.conn = servertest.Dial(t, s.address, nil)
	return s
}

func (s *served) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.logs.String()
}

func (s *served) ask(t *testing.T, c casetest.Case) *fnv1.RunFunctionResponse {
	t.Helper()
	rsp, err := fnv1.NewFunctionRunnerServiceClient(s.conn).RunFunction(t.Context(), c.Message())
	if err != nil {
		t.Fatal(err)
	}
	return rsp
}

func TestBothServicesAndTheCache(t *testing.T) {
	s := serveFunction(t)
	c := casetest.Parse[casetest.Case](`
input: {requiredResources: [{name: vpc, apiVersion: example.org/v1, kind: VPC, nameExpression: "'main'"}]}
resource: {}
want: {requirements.resources.vpc-220e8292.matchName: main}`)
	if err := c.Check(s.ask(t, c)); err != nil {
		t.Error(err)
	}

	old := &fnv1.RunFunctionResponse{}
	if err := s.conn.Invoke(t.Context(), fnv1beta1.FunctionRunnerService_RunFunction_FullMethodName, c.Message(), old); err != nil {
		t.Fatal(err)
	}
	if err := (casetest.Case{Fatal: []string{"v1beta1"}}).Check(old); err != nil {
		t.Error(err)
	}
	if stats := s.CacheStats(); stats.Misses != 1 || stats.Hits != 1 {
		t.Errorf("want the second request to get the program of the first, got %+v", stats)
	}
}

func TestRunFunctionErrors(t *testing.T) {
	request := casetest.Encode(casetest.Case{Resource: casetest.Thing()}.Message())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	cases := map[string]struct {
		reason  string
		ctx     context.Context
		request []byte
		want    codes.Code
	}{
		"Truncated": {"What is no request gets no response.", t.Context(), request[:len(request)-1], codes.InvalidArgument},
		"Cancelled": {"A caller that has gone gets none either.", cancelled, request, codes.Canceled},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			_, err := NewFunction(logging.NewNopLogger(), 0).RunFunction(tc.ctx, server.Call{Request: tc.request}, nil)
			if status.Code(err) != tc.want {
				t.Errorf("%s\nwant %s, got %v", tc.reason, tc.want, err)
			}
		})
	}
}

const marker = "hunter2"

// The marker stands in every secret place of this request, and in one that is not, for comparison.
const secretsEverywhere = `
xr: {spec: {open: hunter2}}
observed:
  r: &secret {apiVersion: v1, kind: Secret, data: {k: hunter2}}
  loop-a: *secret
  wrapped: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: *secret}}}
  watched: {apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, status: {atProvider: {manifest: *secret}}}
  db: {status: {k: hunter2}}
secrets: {db: {k: hunter2}}
desired: {theirs: *secret}
input: {requiredResources: [{name: vpc, apiVersion: example.org/v1, kind: VPC, nameExpression: "'main'"}]}
request:
  observed: {composite: {connectionDetails: {k: aHVudGVyMg==}}}
  desired: {composite: {connectionDetails: {k: aHVudGVyMg==}}}
  credentials: {c: {credentialData: {data: {k: aHVudGVyMg==}}}}
  requiredResources: {vpc-220e8292: {items: [{resource: *secret}]}, own: {items: [{resource: *secret}]}}`

// leakAttempts returns inputs that each fail on the marker, and would quote it if it were no secret.
func leakAttempts() (secret, open []string) {
	transforms := []string{
		`{type: map, map: {a: b}}`,
		`{type: math, math: {multiply: 2}}`,
		`{type: convert, convert: {toType: int64}}`,
		`{type: convert, convert: {toType: bool}}`,
		`{type: convert, convert: {toType: float64, format: quantity}}`,
		`{type: convert, convert: {toType: object, format: json}}`,
		`{type: convert, convert: {toType: array, format: yaml}}`,
		`{type: match, match: {patterns: [{literal: a}], fallbackTo: Input, fallbackValue: b}}`,
		`{type: string, string: {fmt: "%d"}}`,
		`{type: string, string: {type: Regexp, regexp: {match: "^a"}}}`,
		`{type: string, string: {type: Join, join: {}}}`,
		`{type: string, string: {type: Convert, convert: FromBase64}}`,
		`{type: cel, cel: {expression: "ip(value)"}}`,
		`{type: string, string: {type: Split, split: {separator: ","}}}, {type: string, string: {fmt: "%d"}}`,
	}
	failures := []string{
		`string(ip(READ))`, `string(cidr(READ))`, `string(int(READ))`, `string(timestamp(READ))`, `string(duration(READ))`,
		`string(quantity(READ).asInteger())`, `cidrSubnet(READ, 8, 0)`, `'a'.find('(' + READ)`, `'%d'.format([READ])`,
		`string(size({READ: 1, READ: 2}) / 0)`, `cel.bind(v, READ, string(ip(v)))`,
	}
	const thing = `base: {kind: Thing}, `
	const loop = `{name: loop, ` + thing + `forEach: {in: "['a']"}}, `
	anywhere := []string{
		`resources.r.data.k`, `resources['r'].?data.k.orValue('')`, `resources[string('r')].data.k`, `resources.wrapped.spec.forProvider.manifest.data.k`,
		`resources.watched.status.atProvider.manifest.data.k`, `required.vpc[0].data.k`, `required.own.map(s, s.data.k)[0]`,
	}
	inEntries := append([]string{`self.data.k`, `items.loop[0].data.k`}, anywhere...)
	// Each place for an expression, with what it could read there.
	places := map[string][]string{
		`resources: [` + loop + `{name: r, ` + thing + `patches: [{expression: "EXPR", toFieldPath: a}]}]`:                                             inEntries,
		`resources: [` + loop + `{name: r, ` + thing + `patches: [{value: 1, toFieldPath: a, transforms: [{type: cel, cel: {expression: "EXPR"}}]}]}]`: inEntries,
		`resources: [` + loop + `{name: r, ` + thing + `readinessChecks: [{type: Expression, expression: "EXPR == ''"}]}]`:                             inEntries,
		`resources: [{name: r, ` + thing + `condition: "EXPR == ''"}]`: {
			`self.data.k`, `observed.resources.r.resource.data.k`, `desired.resources.theirs.resource.data.k`, `string(observed.resources.db.connection_details.k)`,
			`string(observed.composite.connection_details.k)`, `string(desired.composite.connection_details.k)`,
		},
		`resources: [{name: db, ` + thing + `connectionDetails: [{name: k, expression: "EXPR"}]}]`:                              {`secrets.db.k`, `self.status.k`},
		`resources: [{name: e, ` + thing + `forEach: {in: resources.r.data}, patches: [{expression: "EXPR", toFieldPath: a}]}]`: {`each.value`},
		`resources: [` + loop + `{name: e, ` + thing + `forEach: {in: items.loop, key: "EXPR"}}]`:                               {`each.value.data.k`},
		`resources: [{name: e, ` + thing + `forEach: {in: "[EXPR]"}}]`:                                                          anywhere,
		`{resources: [` + loop + `], condition: "EXPR == ''"}`:                                                                  anywhere,
		`{resources: [` + loop + `], statusConditions: [{type: T, expression: "true", messageExpression: "EXPR"}]}`:             anywhere,
		`{resources: [` + loop + `], requiredResources: [{name: q, apiVersion: v1, kind: K, nameExpression: "EXPR"}]}`:          {`resources.r.data.k`, `required.own[0].data.k`},
	}
	for _, failure := range failures {
		open = append(open, `condition: "`+strings.ReplaceAll(failure, "READ", "xr.spec.open")+` == ''"`+"\nresources: ["+loop+"]")
		for place, reads := range places {
			for _, read := range reads {
				secret = append(secret, strings.Replace(place, "EXPR", strings.ReplaceAll(failure, "READ", read), 1))
			}
		}
	}
	for _, transform := range transforms {
		with := `transforms: [` + transform + `]`
		open = append(open, `environment: {patches: [{fromFieldPath: spec.open, `+with+`}]}`)
		for _, entry := range []string{
			`name: r, patches: [{type: ToCompositeFieldPath, fromFieldPath: data.k, WITH}]`,
			`name: wrapped, patches: [{type: ToEnvironmentFieldPath, fromFieldPath: spec.forProvider.manifest.data.k, WITH}]`,
			`name: r, patches: [{type: CombineToComposite, toFieldPath: a, combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: data.k, WITH}]}}]`,
			`name: e, patches: [{expression: "required.own[0].data.k", toFieldPath: a, WITH}]`,
			`name: db, connectionDetails: [{fromConnectionSecretKey: k, WITH}]`,
			`name: db, connectionDetails: [{name: k, fromFieldPath: status.k, WITH}]`,
		} {
			secret = append(secret, `resources: [{`+thing+strings.Replace(entry, "WITH", with, 1)+`}]`)
		}
	}
	return append(secret,
		`resources: [{name: r, `+thing+`patches: [{type: CombineToComposite, toFieldPath: a, combine: {strategy: string, string: {fmt: "%d"}, variables: [{fromFieldPath: data.k}]}}]}]`,
		`resources: [{name: e, `+thing+`forEach: {in: "[resources.r.data.k, resources.r.data.k]"}}]`,
		`resources: [{name: e, `+thing+`forEach: {in: "[resources.r.data.k]"}, patches: [{expression: "ip(each.key)", toFieldPath: a}]}]`,
	), open
}

func TestSecretsLeakNowhere(t *testing.T) {
	s, state := serveFunction(t), casetest.Parse[casetest.Case](secretsEverywhere)
	failure := func(input string) string {
		c := state
		c.Input = casetest.Overlay(c.Input, casetest.Parse[casetest.Object](input))
		fatal := casetest.Said(s.ask(t, c), fnv1.Severity_SEVERITY_FATAL)
		if fatal == "" || strings.HasPrefix(fatal, "invalid input") {
			t.Errorf("%s\nwant it to fail as it runs, got %q", input, fatal)
		}
		return fatal
	}
	leak := regexp.MustCompile(marker + "|" + base64.RawStdEncoding.EncodeToString([]byte(marker)))
	secret, open := leakAttempts()
	for _, input := range secret {
		if fatal := failure(input); leak.MatchString(fatal) {
			t.Errorf("%s\nleaks: %s", input, fatal)
		}
	}
	quoted := 0
	for _, input := range open {
		if leak.MatchString(failure(input)) {
			quoted++
		}
	}
	if quoted < len(open)/2 {
		t.Errorf("only %d of %d failures quote a value that is no secret, so the others prove little", quoted, len(open))
	}

	truncated := casetest.Encode(state.Message())
	if _, err := servertest.Run(t.Context(), s.conn, truncated[:len(truncated)-1]); err == nil || leak.MatchString(err.Error()) {
		t.Errorf("want an error that quotes nothing, got %v", err)
	}
	metrics := fmt.Sprint(s.scrape(t))
	if logs := s.logged(); leak.MatchString(logs+metrics) || !strings.Contains(logs, "A request failed") || !strings.Contains(metrics, "fatal") {
		t.Errorf("want debug logs and metrics that quote nothing, got:\n%s\n%s", logs, metrics)
	}
}

func (s *served) scrape(t *testing.T) map[string]float64 {
	go s.server.ServeMetrics(t.Context(), "127.0.0.1:0")
	announcement := regexp.MustCompile(`Serving metrics.*(127\.0\.0\.1:\d+)`)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if found := announcement.FindStringSubmatch(s.logged()); found != nil {
			metrics, err := servertest.Scrape(t.Context(), found[1])
			if err != nil {
				t.Fatal(err)
			}
			return metrics
		}
	}
	t.Fatal("the metrics are not served")
	return nil
}
