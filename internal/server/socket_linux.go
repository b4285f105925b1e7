package server

import (
	"io"
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A quietSocket reads and writes without telling the Go runtime that it is in a system call. The socket never blocks, so
// the runtime has no need to know. Telling it wakes its monitor thread, which then polls every 20 µs: for a process that
// is idle between calls, that is a sixth to a third of a call's CPU time.
type quietSocket struct {
	net.Conn

	raw syscall.RawConn
}

// quiet returns a socket as a quietSocket, if it has a file descriptor.
func quiet(socket net.Conn) net.Conn {
	if s, ok := socket.(syscall.Conn); ok {
		if raw, err := s.SyscallConn(); err == nil {
			return quietSocket{socket, raw}
		}
	}
	return socket
}

func (s quietSocket) Read(p []byte) (int, error) {
	n, err := transfer(s.raw.Read, unix.SYS_READ, p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (s quietSocket) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		n, err = transfer(s.raw.Write, unix.SYS_WRITE, p[written:])
		written += n
	}
	return written, err
}

// transfer makes one read or write. await waits until the socket is ready for it, within the socket's deadline.
func transfer(await func(func(fd uintptr) bool) error, call uintptr, p []byte) (int, error) {
	var result struct {
		n     uintptr
		errno syscall.Errno
	}
	err := await(func(fd uintptr) bool {
		result.n, _, result.errno = unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)))
		return result.errno != unix.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case result.errno != 0:
		return 0, result.errno
	}
	return int(result.n), nil
}

// wakeMonitor has the runtime's monitor run, which no quietSocket does. It is what preempts long work.
func wakeMonitor() { _, _, _ = unix.Syscall(unix.SYS_GETPID, 0, 0, 0) }
