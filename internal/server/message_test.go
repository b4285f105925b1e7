package server

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/mem"
)

// A recording is a transport whose caller has sent all that it will.
type recording struct {
	grpc.ServerTransportStream
	transport
	sent io.Reader
}

func (r recording) ReadMessageHeader(header []byte) error {
	_, err := io.ReadFull(r.sent, header)
	return err
}

func (r recording) Read(n int) (mem.BufferSlice, error) {
	b := make(mem.SliceBuffer, n)
	_, err := io.ReadFull(r.sent, b)
	return mem.BufferSlice{b[:n/2], b[n/2:]}, err
}

// A stream is taken if, and only if, it is exactly one uncompressed message.
func FuzzMessage(f *testing.F) {
	for _, seed := range []string{"", "\x00\x00", "\x00\x00\x00\x00\x00", "\x00\x00\x00\x00\x02ab", "\x00\x00\x00\x00\x02a", "\x00\x00\x00\x00\x01ab", "\x01\x00\x00\x00\x01a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		want := sent[min(5, len(sent)):]
		valid := bytes.HasPrefix(sent, binary.BigEndian.AppendUint32([]byte{0}, uint32(len(want))))

		var got []byte
		m, err := announced(grpc.NewContextWithServerTransportStream(t.Context(), recording{sent: bytes.NewReader(sent)}))
		if err == nil {
			got = make([]byte, min(m.size, int64(len(sent))))
			err = m.read(got)
		}
		if valid != (err == nil) || valid && !bytes.Equal(want, got) {
			t.Errorf("%q gave %q, with error %v", sent, got, err)
		}
	})
}
