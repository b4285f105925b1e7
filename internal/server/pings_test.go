package server

import (
	"bytes"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

type recorder struct {
	net.Conn

	written bytes.Buffer
}

func (r *recorder) Write(p []byte) (int, error) { return r.written.Write(p) }

// dataFrame returns an HTTP/2 frame with a payload.
func dataFrame(payload string) string {
	return string([]byte{byte(len(payload) >> 16), byte(len(payload) >> 8), byte(len(payload)), 0, 0, 0, 0, 0, 1}) + payload
}

// throughProbes returns what is sent for some writes. Time passes at an empty one.
func throughProbes(t *testing.T, writes ...string) (sent string) {
	synctest.Test(t, func(t *testing.T) {
		r := &recorder{}
		c := &slowProbes{Conn: r}
		for _, w := range writes {
			if w == "" {
				time.Sleep(2 * probeDelay)
			} else if n, err := c.Write([]byte(w)); n != len(w) || err != nil {
				t.Fatalf("Write(%q): %d, %v", w, n, err)
			}
		}
		sent = r.written.String()
	})
	return sent
}

func TestSlowProbes(t *testing.T) {
	a, other, imitation := dataFrame("a"), probeAck[:frameHeaderSize]+"12345678", dataFrame(probeAck)
	large := dataFrame(strings.Repeat("x", bulkBytes))
	for name, tc := range map[string]struct {
		reason string
		writes []string
		want   string
	}{
		"Held":      {"An answer waits while calls go on.", []string{probeAck, a, a}, a + a},
		"Sent":      {"It goes with the first write after the delay.", []string{probeAck, a, "", a, a}, a + probeAck + a + a},
		"OtherPing": {"A keepalive is answered at once.", []string{other}, other},
		"Bulk":      {"Large responses need the window to grow.", []string{probeAck, large, probeAck, "", probeAck, a}, probeAck + large + probeAck + a},
		"Second":    {"Only one is held.", []string{probeAck, probeAck}, probeAck},
		"Payload":   {"A response may have the same bytes.", []string{imitation[:frameHeaderSize], probeAck}, imitation},
		"MidFrame":  {"It is not put into a frame.", []string{probeAck, a[:4], "", a[4:frameHeaderSize], a[frameHeaderSize:], a}, a + probeAck + a},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, throughProbes(t, tc.writes...)); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}

// FuzzSlowProbes cuts two frames into writes. A held answer may come anywhere but within one.
func FuzzSlowProbes(f *testing.F) {
	f.Add(probeAck, "", uint16(frameHeaderSize))
	f.Add(strings.Repeat("x", 300), "y", uint16(7))
	f.Fuzz(func(t *testing.T, first, second string, size uint16) {
		a, b := dataFrame(first), dataFrame(second)
		writes := []string{probeAck}
		for rest := a + b; rest != ""; {
			n := min(1+int(size), len(rest))
			writes, rest = append(writes, rest[:n], ""), rest[n:]
		}
		if got := throughProbes(t, append(writes, b)...); got != probeAck+a+b+b && got != a+probeAck+b+b && got != a+b+probeAck+b {
			t.Errorf("the frames are broken: %q", got)
		}
	})
}
