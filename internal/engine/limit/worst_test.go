//go:build unix

package limit_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"google.golang.org/protobuf/proto"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// A job is a request whose patches work on the XR's spec.in.
type job struct {
	in      func() any
	patches string
}

// request runs the job's patches this many times over, in an entry or in each of 1000 items of one.
func (j job) request(tb testing.TB, times int, loop bool) []byte {
	forEach := ""
	if loop {
		forEach = `"forEach": {"in": "lists.range(1000)"},`
	}
	patches := strings.Join(slices.Repeat([]string{j.patches}, times), ",")
	input := fmt.Sprintf(`{"resources": [{"name": "r", %s "base": {"kind": "Thing"}, "patches": [%s]}]}`, forEach, patches)
	xr := map[string]any{"apiVersion": "example.org/v1", "kind": "XR", "spec": map[string]any{"in": j.in(), "one": 1}}
	request, err := proto.Marshal(&fnv1.RunFunctionRequest{
		Input:    valuetest.Struct(valuetest.JSON(input).(map[string]any)),
		Observed: &fnv1.State{Composite: &fnv1.Resource{Resource: valuetest.Struct(xr)}},
	})
	if err != nil {
		tb.Fatal(err)
	}
	return request
}

func fatalOf(tb testing.TB, request []byte) string {
	reply, err := compose.Run(tb.Context(), request, nil, compose.Options{})
	var rsp fnv1.RunFunctionResponse
	if err != nil || reply.Fatal > 0 && proto.Unmarshal(reply.Response, &rsp) != nil {
		tb.Fatalf("no answer: %v", err)
	}
	if reply.Fatal == 0 {
		return ""
	}
	return rsp.GetResults()[0].GetMessage()
}

func through(transforms ...string) string {
	return `{"fromFieldPath": "spec.in", "toFieldPath": "out", "transforms": [` + strings.Join(transforms, ",") + `]}`
}

func copying(from, to, policy string) string {
	return fmt.Sprintf(`{"fromFieldPath": %q, "toFieldPath": %q, "policy": {"toFieldPath": %q}}`, from, to, policy)
}

func str(kind, setting, text string) string {
	return fmt.Sprintf(`{"type": "string", "string": {"type": %q, %q: %q}}`, kind, setting, text)
}

func encoding(name string) string { return str("Convert", "convert", name) }
func format(text string) string   { return str("Format", "fmt", text) }

func convert(to, format string) string {
	return fmt.Sprintf(`{"type": "convert", "convert": {"toType": %q, "format": %q}}`, to, format)
}

func settings(kind, fields string) string {
	return fmt.Sprintf(`{"type": "string", "string": {"type": %q, %q: {%s}}}`, kind, strings.ToLower(kind), fields)
}

func just(v any) func() any { return func() any { return v } }

func text(before, repeated string, n int, after string) func() any {
	return func() any { return before + strings.Repeat(repeated, n) + after }
}

func list(n int, item string) func() any {
	return func() any { return slices.Repeat([]any{valuetest.JSON(item)}, n) }
}

func names(n int) func() any {
	return func() any {
		items := make([]any, n)
		for i, k := range rand.New(rand.NewPCG(1, 1)).Perm(n) {
			items[i] = fmt.Sprint("n-", k)
		}
		return items
	}
}

func keys(n int) func() any {
	return func() any {
		object := make(map[string]any, n)
		for i := range n {
			object[fmt.Sprint("a-long-prefix-", i)] = true
		}
		return object
	}
}

func nested(levels int, inner func() any) func() any {
	return func() any {
		v := inner()
		for range levels {
			v = []any{v}
		}
		return v
	}
}

const appending = "ForceMergeObjectsAppendArrays"

func TestLargeJobsAreWithinTheLimits(t *testing.T) {
	megabyte := names(90_000)
	for reason, j := range map[string]job{
		"a list through JSON":    {megabyte, through(encoding("ToJson"), convert("array", "json"), encoding("ToSha256"))},
		"a list through YAML":    {names(80_000), through(encoding("ToYaml"), convert("array", "yaml"))},
		"a list through text":    {megabyte, through(settings("Join", `"separator": ","`), encoding("ToUpper"), settings("Replace", `"search": "-", "replace": "_"`), settings("Regexp", `"match": "^N_(.*)$", "group": 1`), settings("Split", `"separator": ","`))},
		"a list appended":        {megabyte, copying("spec.in", "out", appending) + "," + copying("spec.in", "out", appending)},
		"a list under wildcards": {megabyte, copying("spec.in[*]", "a.b.out", "") + "," + copying("spec.one", "a.b.out[*]", "")},
		"a map merged":           {keys(40_000), copying("spec.in", "out", "") + "," + copying("spec.in", "out", "ForceMergeObjects")},
	} {
		if fatal := fatalOf(t, j.request(t, 1, false)); fatal != "" {
			t.Errorf("%s: %s", reason, fatal)
		}
	}
}

// worst are the jobs that take the most time or memory for what they are charged.
func worst() map[string]job {
	const small = `{"type": "string", "string": {"type": "Truncate", "truncate": {"length": 1}}}`
	hashed := encoding("ToAdler32")
	regexp := func(pattern string) string {
		return through(settings("Regexp", fmt.Sprintf(`"match": %q`, pattern)), small)
	}
	deepPath := "a" + strings.Repeat(".a", 240)
	return map[string]job{
		"copy":              {list(900_000, "null"), through()},
		"copy-deep":         {nested(300, list(900_000, "null")), through()},
		"copy-built":        {text("", "é,", 400_000, ""), through(settings("Split", `"separator": ","`))},
		"read-huge-list":    {list(7_000_000, "null"), copying("spec.in[0]", "out", "")},
		"gather":            {list(300_000, "[1]"), copying("spec.in[*][*]", "out", "")},
		"gather-huge-map":   {keys(1_000_000), copying("spec.in[*]", "out", "")},
		"filter":            {list(200_000, `{"a": {"a": 1}}`), copying("spec.in[?(@.a.a==2)]", "out", "")},
		"wildcard":          {list(100_000, "null"), through() + strings.Repeat(","+copying("spec.one", "out[*]", ""), 50)},
		"wildcard-forced":   {list(100_000, "null"), through() + "," + copying("spec.one", "other", "ForceMergeObjects") + strings.Repeat(","+copying("spec.one", "out[*]", ""), 50)},
		"wildcard-deep":     {list(20_000, "null"), copying("spec.in", deepPath, "") + "," + copying("spec.one", deepPath+"[*]", "")},
		"padding":           {just(1), copying("spec.in", "a"+strings.Repeat("[1024]", 200), "")},
		"append":            {names(300_000), copying("spec.in", "out", appending)},
		"append-lists":      {list(8, "["+strings.Repeat("null,", 20_000)+"1]"), copying("spec.in", "out", appending)},
		"append-objects":    {list(50_000, `{"b": [], "a": {}}`), copying("spec.in", "out", appending)},
		"merge":             {keys(100_000), copying("spec.in", "out", "ForceMergeObjects")},
		"replace":           {text("", "a", 1000, ""), through(settings("Replace", `"search": "a", "replace": "`+strings.Repeat("b", 4000)+`"`))},
		"replace-many":      {text("", "a", 4_000_000, ""), through(settings("Replace", `"search": "a"`))},
		"replace-near":      {text("", "abcdefghijklmnopq", 200_000, ""), through(settings("Replace", `"search": "`+strings.Repeat("abcdefghijklmnopq", 2000)+`!"`))},
		"join":              {list(1000, `""`), through(settings("Join", `"separator": "`+strings.Repeat("b", 4000)+`"`))},
		"join-numbers":      {list(10_000, "5e-324"), through(settings("Join", ""), small)},
		"upper":             {text("", "ɐ", 1_300_000, ""), through(encoding("ToUpper"), small)},
		"base64":            {text("", "a", 3_000_000, ""), through(encoding("ToBase64"))},
		"text-of-list":      {list(10_000, "1e308"), through(small)},
		"format-width":      {just("a"), through(format(strings.Repeat("%1000000[1]s", 4)))},
		"format-verbs":      {just(1.5), through(format(strings.Repeat("%1[1]v", 5000)), small)},
		"format-digits":     {just(5e-324), through(format(strings.Repeat("%.20[1]e", 1000)), small)},
		"format-large":      {just(1e308), through(format(strings.Repeat("%[1]f", 1000)), small)},
		"format-quoted":     {text("", "\u0378", 600_000, ""), through(format("%q"), small)},
		"format-unprinted":  {just(1e308), through(format(strings.Repeat("%.0[1]s", 5000)))},
		"format-go-syntax":  {keys(50_000), through(format("%#v"), small)},
		"to-json-objects":   {list(100_000, `{"": {}}`), through(hashed)},
		"to-json-keys":      {keys(150_000), through(hashed)},
		"to-json-escapes":   {text("", "<", 600_000, ""), through(encoding("ToJson"))},
		"to-yaml":           {list(100_000, "[]"), through(encoding("ToYaml"), small)},
		"to-yaml-deep":      {nested(250, text("", "a\n", 7000, "")), through(encoding("ToYaml"))},
		"to-yaml-numbers":   {list(10_000, `"5e-324"`), through(encoding("ToYaml"), small)},
		"from-json":         {text("[", "1,", 300_000, "1]"), through(convert("array", "json"))},
		"from-json-objects": {text("[", `{"":{}},`, 100_000, "1]"), through(convert("array", "json"))},
		"from-json-numbers": {text("[", "5e-324,", 300_000, "1]"), through(convert("array", "json"))},
		"from-json-deep":    {text("", "[", 4_000_000, ""), through(convert("array", "json"))},
		"from-yaml":         {text("[", "a,", 500_000, "]"), through(convert("array", "yaml"))},
		"from-yaml-maps":    {text("[", "{a},", 260_000, "]"), through(convert("array", "yaml"))},
		"from-yaml-numbers": {text("[", "5e-324,", 140_000, "]"), through(convert("array", "yaml"))},
		"from-yaml-deep":    {text("", "[", 1_000_000, ""), through(convert("array", "yaml"))},
		"from-yaml-nests":   {text("", strings.Repeat("- ", 9000)+"a\n", 50, ""), through(convert("array", "yaml"))},
		"from-yaml-notes":   {text("", "- #\n #\n", 140_000, ""), through(convert("array", "yaml"))},
		"from-yaml-aliases": {text("[&a ["+strings.Repeat("a,", 50)+"], ", "*a,", 3000, "]"), through(convert("array", "yaml"))},
		"from-yaml-small":   {just("[]"), through(slices.Repeat([]string{convert("array", "yaml"), encoding("ToYaml")}, 20)...)},
		"number":            {just("5e-324"), through(slices.Repeat([]string{convert("float64", ""), convert("string", "")}, 20)...)},
		"quantity":          {just("1e-999"), through(slices.Repeat([]string{convert("float64", "quantity"), format("1e-999")}, 20)...)},
		"regexp":            {text("", "a", 20_000, ""), regexp("(?:a?){500}$")},
		"regexp-classes":    {text("", "é", 20_000, ""), regexp(`(?:\pL?){300}$`)},
		"regexp-groups":     {text("", "a", 100, ""), regexp(strings.Repeat("(a?)", 400) + "$")},
		"regexp-small":      {text("", "a", 1_000_000, ""), regexp(`(a|aa)*$`)},
	}
}

// BenchmarkWorst repeats each job until it meets a limit. The costs are set so that none takes much over a second or
// holds more than a few hundred MB.
func BenchmarkWorst(b *testing.B) {
	for name, j := range worst() {
		b.Run(name, func(b *testing.B) {
			request := j.request(b, 20, true)
			runtime.GC()
			defer watchLiveHeap(b)()
			before := cpuTime(b)
			for b.Loop() {
				if fatal := fatalOf(b, request); !strings.Contains(fatal, "limit") {
					b.Fatalf("got %q, want a limit", fatal)
				}
			}
			b.ReportMetric((cpuTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// watchLiveHeap reports the most that a garbage collection found in use, until it is stopped.
func watchLiveHeap(b *testing.B) (stop func()) {
	done, peak := make(chan struct{}), make(chan uint64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for ticks := time.Tick(5 * time.Millisecond); ; {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case <-ticks:
			case <-done:
				peak <- most
				return
			}
		}
	}()
	return func() {
		close(done)
		b.ReportMetric(float64(<-peak>>20), "live-MB")
	}
}
