package server

import (
	"context"
	"net"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
)

// A connection is what the calls of one client share. It poses as the
// connection's AuthInfo, which gRPC passes from the handshake to each call.
type connection struct {
	credentials.AuthInfo
	socket net.Conn

	// waiting is held by the call that waits in the queue of the requests' quota.
	waiting *semaphore.Weighted
}

// connectionOf returns the connection of ctx's stream.
func connectionOf(ctx context.Context) *connection {
	p, _ := peer.FromContext(ctx)
	return p.AuthInfo.(*connection)
}

// withConnections are credentials whose AuthInfo is a connection.
type withConnections struct {
	credentials.TransportCredentials
}

func (c withConnections) ServerHandshake(socket net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := c.TransportCredentials.ServerHandshake(quiet(socket))
	if err != nil {
		return nil, nil, err
	}
	return &slowProbes{Conn: conn}, &connection{AuthInfo: info, socket: socket, waiting: semaphore.NewWeighted(1)}, nil
}
