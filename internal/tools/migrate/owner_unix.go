//go:build unix

package migrate

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a file the owner of another, as far as the user may. That matters to root in a container.
func copyOwner(f *os.File, from fs.FileInfo) {
	if stat, ok := from.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(stat.Uid), int(stat.Gid))
	}
}
