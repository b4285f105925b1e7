//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

// lastPort counts up, because nothing else listens in the suite's network namespace.
var lastPort atomic.Int32

func newPort() string    { return strconv.Itoa(20000 + int(lastPort.Add(1))) }
func newAddress() string { return "127.0.0.1:" + newPort() }

// command returns a command that sees none of the user's configuration, and no Docker.
func command(ctx context.Context, env []string, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = append([]string{"HOME=" + scratch, "DOCKER_HOST=unix://" + filepath.Join(scratch, "no-docker")}, env...)
	return cmd
}

// try runs a program to its end.
func try(t testing.TB, path string, args ...string) (stdout, stderr string, err error) {
	var out, errOut bytes.Buffer
	cmd := command(t.Context(), nil, path, args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

// run runs a program that must succeed, and returns its output.
func run(t testing.TB, path string, args ...string) string {
	t.Helper()
	stdout, stderr, err := try(t, path, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", filepath.Base(path), strings.Join(args, " "), err, stderr)
	}
	return stdout
}

// A process runs until the test ends. If the test fails, its log is shown.
type process struct {
	*exec.Cmd
	logFile string
}

func start(t testing.TB, env []string, path string, args ...string) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	defer log.Close()

	p := &process{Cmd: command(context.Background(), env, path, args...), logFile: log.Name()}
	p.Stdout, p.Stderr = log, log
	must(t, p.Start())
	t.Cleanup(func() {
		p.kill()
		if text := readFile(t, p.logFile); t.Failed() {
			t.Logf("The log of %s ends:\n%s", filepath.Base(path), text[max(0, len(text)-1500):])
		}
	})
	return p
}

func (p *process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func awaitListener(t testing.TB, address string) {
	t.Helper()
	eventually(t, func() error {
		c, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
		if err != nil {
			return err
		}
		return c.Close()
	})
}

// A server is a process that has metrics.
type server struct {
	*process
	address, metrics string
}

// serve starts a function, and waits for it to listen.
func serve(t testing.TB, binary, address string, env []string, args ...string) *server {
	t.Helper()
	s := &server{address: address, metrics: newAddress()}
	env = append([]string{"METRICS_ADDRESS=" + s.metrics}, env...)
	s.process = start(t, env, binary, append(args, "--address", address)...)
	awaitListener(t, address)
	return s
}

// metric returns the sum of the series whose name and labels start with prefix.
func (s *server) metric(t testing.TB, prefix string) float64 {
	t.Helper()
	var all map[string]float64
	eventually(t, func() (err error) {
		all, err = servertest.Scrape(t.Context(), s.metrics)
		return err
	})
	sum, found := 0.0, false
	for name, v := range all {
		if strings.HasPrefix(name, prefix) {
			sum, found = sum+v, true
		}
	}
	if !found {
		t.Fatalf("there is no metric %s", prefix)
	}
	return sum
}

// awaitCalls waits until the function has started on n requests.
func (s *server) awaitCalls(t testing.TB, n int) {
	t.Helper()
	eventually(t, func() error {
		if got := int(s.metric(t, "grpc_server_started_total")); got < n {
			return fmt.Errorf("the function has had %d calls of %d", got, n)
		}
		return nil
	})
}
