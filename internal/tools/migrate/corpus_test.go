package migrate

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/function-patchwork/function-patchwork/internal/engine/compose"
	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

// TestCorpus migrates public native Compositions, and holds each to what function-patch-and-transform made of it. They
// are other people's files, and not part of this repository.
func TestCorpus(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/*/recorded.json.gz")
	if len(paths) == 0 {
		t.Skip("there is no ../shared/corpus")
	}
	for _, path := range paths {
		native, err := manifest.NewReader(nil).Composition(filepath.Join(filepath.Dir(path), "composition.yaml"))
		if err != nil {
			t.Fatal(err)
		}
		if !native.Native {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			text, diagnostics := migrateText(t, native.File.Text)
			if text == "" {
				t.Fatal(diagnostics)
			}
			c, err := parse(t, text).Documents[0].Composition()
			if err != nil {
				t.Fatal(err)
			}
			input, err := structpb.NewStruct(c.Steps[len(c.Steps)-1].Input)
			if err != nil {
				t.Fatal(err)
			}
			for _, r := range recordings(t, path) {
				r.Request.Input = input
				got, err := compose.RunMessage(t.Context(), r.Request, compose.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if a, b := cluster.Fatal(r.Response), cluster.Fatal(got); (a == nil) != (b == nil) {
					t.Errorf("want fatal result %v, got %v", a, b)
				} else if diff := cmp.Diff(r.Response.GetDesired(), got.GetDesired(), protocmp.Transform()); a == nil && diff != "" {
					t.Errorf("-recorded, +got:\n%s", diff)
				}
			}
		})
	}
}

func recordings(t *testing.T, path string) []cluster.Call {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	var recorded []struct{ Request, Response json.RawMessage }
	if err := json.NewDecoder(unzipped).Decode(&recorded); err != nil {
		t.Fatal(err)
	}
	calls := make([]cluster.Call, len(recorded))
	for i, r := range recorded {
		calls[i] = cluster.Call{Request: &fnv1.RunFunctionRequest{}, Response: &fnv1.RunFunctionResponse{}}
		if err := errors.Join(protojson.Unmarshal(r.Request, calls[i].Request), protojson.Unmarshal(r.Response, calls[i].Response)); err != nil {
			t.Fatal(err)
		}
	}
	return calls
}
