package server

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/crossplane/function-sdk-go/logging"
	"google.golang.org/grpc/credentials"
)

// mutualTLS returns credentials that read dir again for each new connection, so
// that rotated certificates need no restart. Connections are few and long-lived.
func mutualTLS(dir string, log logging.Logger) (credentials.TransportCredentials, error) {
	first, err := LoadTLS(dir)
	if err != nil {
		return nil, err
	}
	var current atomic.Pointer[tls.Config]
	current.Store(first)

	return credentials.NewTLS(&tls.Config{
		GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
			if c, err := LoadTLS(dir); err != nil {
				// A rotation may be half done.
				log.Info("Cannot reload certificates, so using the last good ones", "error", err)
			} else {
				current.Store(c)
			}
			return current.Load(), nil
		},
	}), nil
}

// LoadTLS returns the configuration of a server that shows tls.crt and tls.key
// from dir, and requires a certificate from its ca.crt.
func LoadTLS(dir string) (*tls.Config, error) {
	cert, err := tls.LoadX509KeyPair(filepath.Join(dir, "tls.crt"), filepath.Join(dir, "tls.key"))
	if err != nil {
		return nil, fmt.Errorf("cannot load tls.crt and tls.key from %s: %w", dir, err)
	}
	caFile := filepath.Join(dir, "ca.crt")
	ca, err := os.ReadFile(caFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the CA: %w", err)
	}
	cas := x509.NewCertPool()
	if !cas.AppendCertsFromPEM(ca) {
		return nil, fmt.Errorf("cannot find a PEM certificate in %s", caFile)
	}
	return &tls.Config{
		MinVersion:   tls.VersionTLS12,
		Certificates: []tls.Certificate{cert},
		ClientCAs:    cas,
		ClientAuth:   tls.RequireAndVerifyClientCert,
		// Each connection proves itself against the CA of the moment.
		SessionTicketsDisabled: true,
	}, nil
}
