package server

import (
	"crypto/tls"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crossplane/function-sdk-go/logging"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

func TestMutualTLS(t *testing.T) {
	ca, other := servertest.NewCA(t), servertest.NewCA(t)
	rotate := func(t *testing.T, dir string) { other.WriteDir(t, dir) }
	cases := map[string]struct {
		reason string
		change func(t *testing.T, dir string)
		client *tls.Config
		served bool
	}{
		"SameCA":        {reason: "A client with a certificate of the CA is served.", client: ca.Client(t, ca), served: true},
		"NoCertificate": {reason: "A client with no certificate is refused.", client: ca.Client(t, nil)},
		"OtherCA":       {reason: "A client with another CA's certificate is refused.", client: ca.Client(t, other)},
		"NoTLS":         {reason: "A client that speaks plain text is refused."},
		"Rotated": {
			reason: "A new certificate and CA are used without a restart.",
			change: rotate, client: other.Client(t, other), served: true,
		},
		"RotatedAway": {
			reason: "The old CA's clients are refused after a rotation.",
			change: rotate, client: other.Client(t, ca),
		},
		"HalfRotated": {
			reason: "Files that do not load leave the last good ones in use.",
			change: func(t *testing.T, dir string) { overwrite(t, dir, "tls.key") },
			client: ca.Client(t, ca), served: true,
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			dir := ca.WriteDir(t, t.TempDir())
			f := start(t, echo, Options{CertsDir: dir})
			if tc.change != nil {
				tc.change(t, dir)
			}
			if _, err := servertest.Run(t.Context(), servertest.Dial(t, f.address, tc.client), nil); tc.served != (err == nil) {
				t.Errorf("%s\ngot error %v", tc.reason, err)
			}
		})
	}
}

func TestBadCertificatesAreNamedAtStart(t *testing.T) {
	for _, file := range []string{"tls.crt", "tls.key", "ca.crt"} {
		dir := servertest.NewCA(t).WriteDir(t, t.TempDir())
		overwrite(t, dir, file)
		if _, err := New(echo, Options{Log: logging.NewNopLogger(), CertsDir: dir}); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("want an error that names %s, got %v", file, err)
		}
	}
	if _, err := New(echo, Options{Log: logging.NewNopLogger()}); err == nil {
		t.Error("with neither certificates nor Insecure, the server must not start")
	}
}

func overwrite(t *testing.T, dir, file string) {
	if err := os.WriteFile(filepath.Join(dir, file), []byte("not PEM"), 0o600); err != nil {
		t.Fatal(err)
	}
}
