//go:build !linux

package server

import "net"

func quiet(socket net.Conn) net.Conn { return socket }

func wakeMonitor() {}
