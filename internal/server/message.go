package server

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
)

// A transport is a part of grpc-go's own stream. RecvMsg buffers a whole message
// before it tells its size, which is too late to make a large one wait, so
// requests are read from here. grpc-go does not promise these methods: every
// test of this package fails if an upgrade removes them.
type transport interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	// WriteStatus ends the call, which interrupts a read.
	WriteStatus(s *status.Status) error
}

// An incoming message is one whose size is known, but that is not read yet.
type incoming struct {
	from transport
	size int64

	// header is gRPC's prefix: a flag for compression, and a big-endian size.
	header [5]byte
}

// announced waits for the start of the request on ctx's stream.
func announced(ctx context.Context) (*incoming, error) {
	t, ok := grpc.ServerTransportStreamFromContext(ctx).(transport)
	if !ok {
		return nil, status.Error(codes.Internal, "cannot read requests with this version of grpc-go")
	}
	m := &incoming{from: t}
	if err := t.ReadMessageHeader(m.header[:]); err != nil {
		return nil, readError(err)
	}
	if m.header[0] != 0 {
		return nil, status.Error(codes.Unimplemented, "cannot read a compressed request")
	}
	m.size = int64(binary.BigEndian.Uint32(m.header[1:]))
	return m, nil
}

// readWithin is read, but ends the call if that takes longer than the timeout.
func (m *incoming) readWithin(buf []byte, timeout time.Duration) error {
	late := status.Newf(codes.DeadlineExceeded, "the request's %d bytes did not arrive within the limit of %s", m.size, timeout)
	timer := time.AfterFunc(timeout, func() { _ = m.from.WriteStatus(late) })
	err := m.read(buf)
	if !timer.Stop() {
		return late.Err()
	}
	return err
}

// read fills buf, which has the message's size, and expects the stream to end.
func (m *incoming) read(buf []byte) error {
	for len(buf) > 0 {
		// A window at a time, so that a large message is not held twice.
		frames, err := m.from.Read(min(len(buf), streamWindow))
		if err != nil {
			return readError(err)
		}
		buf = buf[frames.CopyTo(buf):]
		frames.Free()
	}
	switch err := m.from.ReadMessageHeader(m.header[:]); {
	case err == nil:
		return status.Error(codes.Internal, "cannot take more than one request in a call")
	case !errors.Is(err, io.EOF):
		return readError(err)
	}
	return nil
}

func readError(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.Errorf(codes.Internal, "cannot read the request: %v", err)
}

// A codec sends a mem.Buffer as it is. Health and reflection messages go
// through gRPC's usual codec.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

func (c codec) Marshal(v any) (mem.BufferSlice, error) {
	if b, ok := v.(mem.Buffer); ok {
		return mem.BufferSlice{b}, nil
	}
	return c.CodecV2.Marshal(v)
}
