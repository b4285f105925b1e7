//go:build e2e

// Package e2e tests the built programs against the real Crossplane and
// Kubernetes. Run it with test/e2e/run.
package e2e

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

const (
	// root is the repository.
	root = "../.."

	// patience is how long anything may take on a busy machine.
	patience = 2 * time.Minute
)

var (
	scratch   string
	function  = program(".", "function")
	patchwork = program("./cmd/patchwork", "patchwork")
)

func TestMain(m *testing.M) {
	if interfaces, _ := net.Interfaces(); os.Getenv("E2E_TOOLS") == "" || !onlyLoopback(interfaces) {
		fmt.Fprintln(os.Stderr, "Use test/e2e/run, which installs the tools and isolates the network.")
		os.Exit(2)
	}
	var err error
	if scratch, err = os.MkdirTemp("", "e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func onlyLoopback(interfaces []net.Interface) bool {
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return false
		}
	}
	return len(interfaces) > 0
}

// program returns a function that gives the path of a package's binary, and
// builds it the first time.
func program(pkg, name string) func(testing.TB) string {
	build := sync.OnceValues(func() ([]byte, error) {
		return exec.CommandContext(context.Background(), "go", "-C", root, "build", "-o", filepath.Join(scratch, name), pkg).CombinedOutput()
	})
	return func(t testing.TB) string {
		if out, err := build(); err != nil {
			t.Fatalf("cannot build %s: %v\n%s", pkg, err, out)
		}
		return filepath.Join(scratch, name)
	}
}

// otherFunction is the binary to switch from and to compare with.
func otherFunction(t testing.TB) string {
	return cmp.Or(os.Getenv("E2E_OTHER_FUNCTION"), function(t))
}

// tool returns the path of a program from tools/install.
func tool(name string) string { return filepath.Join(os.Getenv("E2E_TOOLS"), name) }

// eventually waits for check to return nil.
func eventually(t testing.TB, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %v", err)
		}
		time.Sleep(pause)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	b, err := os.ReadFile(path)
	must(t, err)
	return string(b)
}

// writeFile writes a temporary file, and returns its path.
func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
