package server

import (
	"net"
	"time"
)

const (
	frameHeaderSize = 9

	// probeAck is the HTTP/2 frame that answers the ping with which a grpc-go client measures bandwidth.
	probeAck = "\x00\x00\x08\x06\x01\x00\x00\x00\x00" + "\x02\x04\x10\x10\x09\x0e\x07\x07"
	// probeDelay is the least time for which an answer is held back.
	probeDelay = time.Second
	// bulkBytes is a write that the client's first window may be holding back, so that it has reason to measure.
	bulkBytes = 32 << 10
)

// slowProbes is a connection that answers bandwidth probes late, with whatever it writes after probeDelay. Crossplane's
// client sends one after each response unless one is unanswered, and so would wake the process twice for each call,
// which is an eighth of its CPU time. A probe has no deadline, and only makes the client's window grow. So it is answered at
// once while large responses are sent, as other pings always are.
//
// Only one goroutine of gRPC's writes to a connection.
type slowProbes struct {
	net.Conn

	// held is when an answer was held back, or zero.
	held time.Time
	// bulk is when the last large write was.
	bulk time.Time
	// header has what has been written of a frame's header, and rest counts what is left of its payload.
	header []byte
	rest   int
}

func (c *slowProbes) Write(p []byte) (int, error) {
	if len(p) >= bulkBytes {
		c.bulk = time.Now()
	}
	if c.rest == 0 && len(c.header) == 0 { // Between frames.
		measures := time.Since(c.bulk) < probeDelay
		if c.held.IsZero() && !measures && string(p) == probeAck {
			c.held = time.Now()
			return len(p), nil
		}
		if !c.held.IsZero() && (measures || time.Since(c.held) > probeDelay) {
			c.held = time.Time{}
			if _, err := c.Conn.Write([]byte(probeAck)); err != nil {
				return 0, err
			}
		}
	}
	c.follow(p)
	return c.Conn.Write(p)
}

// follow keeps track of where frames end.
func (c *slowProbes) follow(p []byte) {
	for len(p) > 0 {
		n := min(c.rest, len(p))
		if c.rest -= n; n == 0 {
			n = min(frameHeaderSize-len(c.header), len(p))
			if c.header = append(c.header, p[:n]...); len(c.header) == frameHeaderSize {
				c.rest, c.header = int(c.header[0])<<16|int(c.header[1])<<8|int(c.header[2]), c.header[:0]
			}
		}
		p = p[n:]
	}
}
