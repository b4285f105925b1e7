package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestFlags(t *testing.T) {
	cases := map[string]struct {
		reason  string
		args    []string
		env     map[string]string
		want    func(defaults *cli)
		refused bool
	}{
		"Defaults": {
			reason: "Crossplane passes no flags, and expects gRPC on 9443 and metrics on 8080.",
			want:   func(*cli) {},
		},
		"PatchAndTransform": {
			reason: "A DeploymentRuntimeConfig written for function-patch-and-transform still works.",
			args:   []string{"-d", "--network=unix", "--address", "fn.sock", "--tls-certs-dir=/tls", "--insecure", "--max-recv-message-size=8"},
			want: func(c *cli) {
				c.Debug, c.Network, c.Address, c.TLSCertsDir, c.Insecure, c.MaxRecvMessageSize = true, "unix", "fn.sock", "/tls", true, 8
			},
		},
		"Environment": {
			reason: "Crossplane names the certificates in the environment.",
			env:    map[string]string{"TLS_SERVER_CERTS_DIR": "/tls/server", "METRICS_ADDRESS": "127.0.0.1:0"},
			want:   func(c *cli) { c.TLSCertsDir, c.MetricsAddress = "/tls/server", "127.0.0.1:0" },
		},
		"NoMetricsByFlag": {
			reason: "An empty flag turns metrics off.",
			args:   []string{"--metrics-address="},
			want:   func(c *cli) { c.MetricsAddress = "" },
		},
		"NoMetricsByEnvironment": {
			reason: "So does an empty variable.",
			env:    map[string]string{"METRICS_ADDRESS": ""},
			want:   func(c *cli) { c.MetricsAddress = "" },
		},
		"NoSize":      {reason: "A limit of nothing would reject every request.", args: []string{"--max-recv-message-size=0"}, refused: true},
		"SizeInBytes": {reason: "A size in bytes is a mistake.", args: []string{"--max-response-size=4194304"}, refused: true},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			for k, v := range tc.env {
				t.Setenv(k, v)
			}
			var got cli
			_, err := newParser(&got).Parse(tc.args)
			if tc.refused != (err != nil) {
				t.Fatalf("%s\ngot error %v", tc.reason, err)
			}
			if tc.refused {
				return
			}
			want := cli{Network: "tcp", Address: ":9443", MetricsAddress: ":8080", MaxRecvMessageSize: 32, MaxResponseSize: 4}
			tc.want(&want)
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s\n-want, +got:\n%s", tc.reason, diff)
			}
		})
	}
}
