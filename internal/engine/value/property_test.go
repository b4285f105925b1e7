package value_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/function-patchwork/function-patchwork/internal/engine/limit"
	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// A trial is one seeded round of a property. Its arena is a recycled one.
type trial struct {
	*testing.T
	valuetest.Source
	seed  int
	arena *value.Arena
}

func check(t *testing.T, rounds int, property func(trial)) {
	for seed := range rounds {
		arena := value.NewArena()
		property(trial{t, valuetest.New(seed), seed, arena})
		arena.Release()
	}
}

// valueOf returns decoded JSON in one of the forms that a value can take.
func (r trial) valueOf(decoded any) value.Value {
	message, err := structpb.NewValue(decoded)
	built, builtErr := value.FromInterface(decoded)
	if err != nil || builtErr != nil {
		r.Fatal(err, builtErr)
	}
	switch r.IntN(4) {
	case 0:
		return built
	case 1:
		return value.Decode(string(r.Shuffled(message)))
	case 2:
		return r.arena.Adopt(value.Decode(string(r.Irregular(message))))
	}
	return r.arena.Adopt(value.Decode(string(r.Shuffled(message))))
}

// same holds a value against decoded JSON, both as its accessors and as protobuf read it. It freezes the value.
func (r trial) same(what string, want any, got value.Value) {
	r.Helper()
	wanted, _ := json.Marshal(want)
	read, _ := got.JSON()
	var message structpb.Value
	err := proto.Unmarshal([]byte(got.Message()), &message)
	sent, _ := json.Marshal(message.AsInterface())
	if err != nil || read != string(wanted) || string(sent) != read {
		r.Fatalf("seed %d: %s\nreads as %s\n encodes %s, %v\n    want %s", r.seed, what, read, sent, err, wanted)
	}
	if size := len(got.AppendPayload(nil)); size != got.Size() {
		r.Fatalf("seed %d: %s has Size %d, and %d bytes", r.seed, what, got.Size(), size)
	}
}

func newBudget(tb testing.TB) *limit.Budget { return new(limit.NewBudget(tb.Context(), 0)) }

func pave(object map[string]any) *fieldpath.Paved {
	return fieldpath.Pave(runtime.DeepCopyJSON(object))
}

// meetsNull reports whether a path goes through a null, where fieldpath often fails and we go on.
func meetsNull(object map[string]any, path string) bool {
	segments, _ := fieldpath.Parse(path)
	for i := 1; i < len(segments); i++ {
		if v, err := fieldpath.Pave(object).GetValue(segments[:i].String()); err == nil && v == nil {
			return true
		}
	}
	return false
}

func TestValuesAgreeWithStructpb(t *testing.T) {
	check(t, 1000, func(r trial) {
		a, b := r.Value(3), r.Value(1)
		r.same("the value", a, r.valueOf(a))
		if !value.Equal(r.valueOf(a), r.valueOf(a)) || value.Equal(r.valueOf(a), r.valueOf(b)) != cmp.Equal(a, b) {
			t.Fatalf("seed %d: Equal is wrong about %v and %v", r.seed, a, b)
		}
		if got, want := r.valueOf(a).Text(), strings.ReplaceAll(fmt.Sprint(a), "2e+07", "20000000"); got != want {
			t.Fatalf("seed %d: Text is %q, want %q", r.seed, got, want)
		}
	})
}

func TestGetAgreesWithFieldpath(t *testing.T) {
	check(t, 300, func(r trial) {
		object := r.Object(4)
		doc := r.valueOf(object)
		for range 30 {
			path := r.FieldPath(false)
			got, err := doc.Get(valuetest.Path(path))
			want, refusal := fieldpath.Pave(object).GetValue(path)
			missing := fieldpath.IsNotFound(refusal) || meetsNull(object, path)
			if (err != nil) != (refusal != nil && !missing) || got.Exists() != (refusal == nil) {
				t.Fatalf("seed %d: %s in %v is %v, %v; want %v, %v", r.seed, path, object, got, err, want, refusal)
			}
			r.same(path, want, got)
		}
	})
}

// Each write also shares a part of the document, or takes a snapshot of it, and none may show in those.
func TestWritesAgreeWithFieldpathAndStayInTheirDocument(t *testing.T) {
	type snapshot struct {
		want any
		got  value.Value
	}
	check(t, 300, func(r trial) {
		object := r.Object(3)
		doc := r.valueOf(object)
		snapshots := []snapshot{{object, doc.Freeze()}}
		for range 25 {
			path, decoded := r.FieldPath(false), r.Value(2)
			v := r.valueOf(decoded)
			if from := r.FieldPath(false); r.IntN(2) == 0 {
				decoded, _ = fieldpath.Pave(object).GetValue(from)
				v, _ = doc.Get(valuetest.Path(from))
			}
			want := pave(object)
			if !v.Exists() || meetsNull(object, path) {
				continue
			}
			if p := valuetest.Path(path); r.IntN(5) == 0 && !strings.ContainsAny(path, "012") {
				_ = want.DeleteField(path) // It changes nothing if it fails.
				r.arena.Delete(&doc, p)
			} else if refusal, err := want.SetValue(path, decoded), r.arena.Set(&doc, p, v); (err == nil) != (refusal == nil) {
				t.Fatalf("seed %d: writing %s in %v: %v, want %v", r.seed, path, object, err, refusal)
			}
			object = want.UnstructuredContent()
			if snapshots = append(snapshots, snapshot{decoded, v.Freeze()}); r.IntN(6) == 0 {
				snapshots = append(snapshots, snapshot{object, doc.Freeze()})
			}
		}
		for i, s := range append(snapshots, snapshot{object, doc}) {
			r.same(fmt.Sprint("snapshot ", i), s.want, s.got)
		}
	})
}

func TestWildcardsAgreeWithFieldpath(t *testing.T) {
	compared := 0
	check(t, 300, func(r trial) {
		object := r.Object(4)
		doc := r.valueOf(object)
		for range 40 {
			text := r.FieldPath(true)
			path := valuetest.Path(text)
			want, refusal := fieldpath.Pave(object).ExpandWildcards(text)
			if path.IsPlain() || fieldpath.IsNotFound(refusal) {
				continue // It gives up at a null, which is an absent list to us.
			}
			paths, err := doc.Expand(path)
			if errors.Is(err, value.ErrNoItemHasPath) {
				err = nil
			}
			if refusal != nil || err != nil {
				// fieldpath also rejects an index into null.
				if refusal == nil || err == nil && !strings.ContainsAny(text, "012") {
					t.Fatalf("seed %d: expanding %s in %v: %v, want %v", r.seed, text, object, err, refusal)
				}
				continue
			}
			got, items := []string{}, []any{}
			for _, p := range paths {
				item, _ := fieldpath.Pave(object).GetValue(p.String())
				got, items = append(got, p.String()), append(items, item)
			}
			if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
				t.Fatalf("seed %d: expanding %s in %v, -want +got:\n%s", r.seed, text, object, diff)
			}
			if gathered, err := doc.Get(path); len(items) > 0 || gathered.Exists() || err != nil {
				r.same(text, items, gathered)
				compared++
			}
		}
	})
	if compared < 100 {
		t.Errorf("only %d paths met anything", compared)
	}
}

func TestMergeAgreesWithFieldpath(t *testing.T) {
	check(t, 3000, func(r trial) {
		target, source := r.Value(3), r.Value(3)
		switch r.IntN(3) {
		case 0:
			target, source = r.Object(3), r.Object(3)
		case 1:
			target, source = r.List(2), r.List(2)
		}
		options := value.MergeOptions{KeepTarget: r.IntN(2) == 0, AppendLists: r.IntN(2) == 0}
		object := map[string]any{"a": target}
		doc, v := r.valueOf(object), r.valueOf(source)
		before := doc.Freeze()
		err := r.arena.Merge(&doc, value.Fields("a"), v, options, newBudget(t))
		r.same("the target", object, before)
		r.same("the source", source, v)

		if _, toList := target.([]any); toList && options.AppendLists && source != nil && v.Kind() != value.List {
			source = []any{source} // fieldpath has no way to append one item.
		}
		want := pave(object)
		refusal := want.MergeValue("a", runtime.DeepCopyJSONValue(source), &fieldpath.MergeOptions{KeepMapValues: &options.KeepTarget, AppendSlice: &options.AppendLists})
		what := fmt.Sprintf("merging %v into %v with %+v", source, target, options)
		if (err == nil) != (refusal == nil) {
			t.Fatalf("seed %d: %s: %v, want %v", r.seed, what, err, refusal)
		}
		if err == nil {
			r.same(what, want.UnstructuredContent(), doc)
		}
	})
}

// A list remembers its items from one append to the next, and must forget those that are then written to.
func TestAppendsBetweenWrites(t *testing.T) {
	check(t, 100, func(r trial) {
		want := append(r.List(2), "first")
		doc := r.valueOf(map[string]any{"l": want})
		for range 100 {
			item := map[string]any{"k": float64(r.IntN(30))}
			var err error
			if i := r.IntN(len(want)); r.IntN(4) == 0 {
				want[i] = item
				err = r.arena.Set(&doc, valuetest.Path(fmt.Sprintf("l[%d]", i)), r.valueOf(item))
			} else {
				if !slices.ContainsFunc(want, func(have any) bool { return cmp.Equal(have, any(item)) }) {
					want = append(want, item)
				}
				err = r.arena.Merge(&doc, value.Fields("l"), r.valueOf(item), value.MergeOptions{AppendLists: true}, newBudget(t))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
		r.same("the list", want, doc.Field("l"))
	})
}

func TestSorterGivesEqualBytesToEqualObjectsOnly(t *testing.T) {
	var sorter value.Sorter
	check(t, 1000, func(r trial) {
		object := valuetest.Struct(r.Object(4))
		// Protobuf's deterministic encoding is in key order too, and no two objects share one.
		want, err := proto.MarshalOptions{Deterministic: true}.Marshal(object)
		got, sortErr := sorter.Sort(string(r.Shuffled(object)))
		if err != nil || sortErr != nil || got != string(want) {
			t.Fatalf("seed %d: sorted %v into %q, %v; want %q, %v", r.seed, object, got, sortErr, want, err)
		}
		if got, err = sorter.Sort(string(r.Irregular(object))); err != nil {
			t.Fatal(err)
		}
		r.same("the irregular object, sorted", object.AsMap(), value.Encoded(got))
	})
}
