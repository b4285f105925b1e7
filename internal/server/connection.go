package server

import (
	"context"
	"net"

	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/peer"
)

// A connection is what the calls of one client share. gRPC shows a handler
// nothing of it but its AuthInfo, so that is what this passes for.
type connection struct {
	credentials.AuthInfo
	socket net.Conn

	// Only the holder of one of these waits in that quota's queue.
	requests, responses *semaphore.Weighted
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
	conn, info, err := c.TransportCredentials.ServerHandshake(socket)
	return conn, &connection{
		AuthInfo:  info,
		socket:    socket,
		requests:  semaphore.NewWeighted(1),
		responses: semaphore.NewWeighted(1),
	}, err
}
