package value_test

import (
	"fmt"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/engine/value"
	"github.com/function-patchwork/function-patchwork/internal/testing/valuetest"
)

// BenchmarkGrowth does each job on a lazy map and list of two sizes. The time for one member should be about the same.
func BenchmarkGrowth(b *testing.B) {
	list, one := value.Fields("list"), value.NewInt(1)
	writeAll := func(text string) func(*value.Arena, *value.Value, []string) error {
		target := valuetest.Path(text)
		return func(a *value.Arena, doc *value.Value, _ []string) error {
			paths, err := doc.Expand(target)
			for i := 0; i < len(paths) && err == nil; i++ {
				err = a.Set(doc, paths[i], one)
			}
			return err
		}
	}
	eachKey := func(do func(*value.Arena, *value.Value, string) error) func(*value.Arena, *value.Value, []string) error {
		return func(a *value.Arena, doc *value.Value, keys []string) (err error) {
			for i := 0; i < len(keys) && err == nil; i++ {
				err = do(a, doc, keys[i])
			}
			return err
		}
	}
	reading := func(text string) func(*value.Arena, *value.Value, []string) error {
		source := valuetest.Path(text)
		return func(_ *value.Arena, doc *value.Value, _ []string) error { _, err := doc.Get(source); return err }
	}
	appending := func(a *value.Arena, doc *value.Value, v value.Value) error {
		return a.Merge(doc, list, v, value.MergeOptions{AppendLists: true}, newBudget(b))
	}
	for _, job := range []struct {
		name string
		run  func(a *value.Arena, doc *value.Value, keys []string) error
	}{
		{"look-up-keys", eachKey(func(_ *value.Arena, doc *value.Value, key string) error {
			_, err := doc.Get(value.Fields("map", key))
			return err
		})},
		{"write-keys", eachKey(func(a *value.Arena, doc *value.Value, key string) error {
			return a.Set(doc, value.Fields("map", key[1:]), one)
		})},
		{"append-items", eachKey(func(a *value.Arena, doc *value.Value, key string) error {
			return appending(a, doc, value.NewString(key))
		})},
		{"append-list", func(a *value.Arena, doc *value.Value, _ []string) error { return appending(a, doc, doc.Field("list")) }},
		{"read-wildcard", reading("list[*].name")},
		{"read-map-wildcard", reading("map[*]")},
		{"read-filter", reading("list[?(@.name=='absent')]")},
		{"write-wildcard", writeAll("list[*].name")},
		{"write-map-wildcard", writeAll("map[*]")},
		{"write-filter", writeAll("list[?(@.on==true)].name")},
	} {
		for _, size := range []int{1000, 10_000} {
			keys, fields, items := make([]string, size), map[string]any{}, make([]any, size)
			for i := range keys {
				keys[i] = fmt.Sprint("key-", i)
				fields[keys[i]], items[i] = true, map[string]any{"name": keys[i], "on": true}
			}
			encoded := string(valuetest.New(0).Shuffled(valuetest.Struct(map[string]any{"map": fields, "list": items})))
			b.Run(fmt.Sprint(job.name, "/", size), func(b *testing.B) {
				for b.Loop() {
					arena := value.NewArena()
					doc := arena.Adopt(value.Encoded(encoded))
					if err := job.run(arena, &doc, keys); err != nil {
						b.Fatal(err)
					}
					arena.Release()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/member")
			})
		}
	}
}
