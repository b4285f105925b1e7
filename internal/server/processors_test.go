package server

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestProcessors(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var got []string
		p := &processors{useOne: func() { got = append(got, "one") }, useAll: func() { got = append(got, "all") }}
		call := func(name string, count int, takes, pause time.Duration, heavy bool) {
			got = append(got, name)
			for range count {
				_, _ = p.watch(func(_ context.Context, call Call, _ []byte) (Reply, error) {
					if heavy && call.MayBeHeavy() {
						got = append(got, "heavy work")
					}
					time.Sleep(takes)
					return Reply{}, nil
				})(t.Context(), Call{MayBeHeavy: func() bool { return true }}, nil)
				time.Sleep(pause)
			}
		}
		call("half busy:", 5000, time.Millisecond, time.Millisecond, false)
		call("heavy:", 1, time.Second, 0, true)
		call("soon after:", 5, time.Millisecond, time.Second, false)
		call("later:", 10, time.Millisecond, time.Second, false)
		call("busy:", 2000, time.Millisecond, 0, false)

		want := []string{"half busy:", "one", "heavy:", "all", "heavy work", "soon after:", "later:", "one", "busy:", "all"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("-want, +got:\n%s", diff)
		}
	})
}
