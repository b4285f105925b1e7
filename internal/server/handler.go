// Package server serves a composition function over gRPC without decoding its
// requests: it hands their bytes to a Handler, and sends the Handler's bytes
// back.
package server

import "context"

// A Call is one RunFunction request.
type Call struct {
	// Request is the encoded RunFunctionRequest, which is the same on the wire
	// in v1 and v1beta1. It is valid only until the Handler returns.
	Request []byte

	// V1Beta1 is true if the caller used the v1beta1 service.
	V1Beta1 bool

	// MayBeHeavy asks for permission to take much time and memory. A Handler
	// that is denied it returns limit.ErrBusy, and is called again once it can have it.
	MayBeHeavy func() bool
}

// A Reply answers a Call.
type Reply struct {
	// Response is the Handler's buf with the encoded RunFunctionResponse
	// appended. The server reuses it, so the Handler must not keep it.
	Response []byte

	// Fatal, Warning and Normal count the response's results by severity.
	Fatal, Warning, Normal int
}

// A Handler answers a Call by appending to buf. It is called concurrently, and
// may be called again for the same Call, to which it must give the same Reply.
// Its errors are gRPC status errors, or limit.ErrBusy.
type Handler func(ctx context.Context, call Call, buf []byte) (Reply, error)
