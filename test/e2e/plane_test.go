//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/function-patchwork/function-patchwork/internal/testing/servertest"
)

const functionName = "function-patchwork"

// A plane is a control plane: etcd, the API server, Crossplane, the garbage
// collector and the function, which Crossplane calls over mTLS.
type plane struct {
	client client.Client

	// certs is a folder of certificates that serve every party, as client and as server.
	certs string
	// kubeconfig is the file of a user who may do anything.
	kubeconfig string

	etcd, apiServer *process
	core            *server
}

// startPlane starts a control plane that has the XRDs and CRDs in the files.
func startPlane(t testing.TB, files ...string) *plane {
	p := &plane{certs: servertest.NewCA(t).WriteDir(t, t.TempDir(), "system:masters")}
	p.kubeconfig = p.startKubernetes(t)
	s := &scope{TB: t, plane: p}

	crossplaneCRDs, err := filepath.Glob(filepath.Join(tool("../crossplane-crds"), "*.yaml"))
	must(t, err)
	s.define(crossplaneCRDs...)
	s.create(`{apiVersion: v1, kind: Namespace, metadata: {name: crossplane-system}}`)
	metricsPort := newPort()
	core := start(t, []string{"KUBECONFIG=" + p.kubeconfig}, tool("crossplane-core"), "core", "start",
		"--package-runtime=External", "--enable-webhooks=false",
		"--tls-client-certs-dir="+p.certs, "--xpkg-cache-dir="+t.TempDir(),
		"--metrics-port="+metricsPort, "--health-probe-port="+newPort(),
		// Tests change an XR far more often than people do.
		"--circuit-breaker-burst=10000")
	p.core = &server{process: core, metrics: "127.0.0.1:" + metricsPort}

	s.register(functionName, s.serve(function(t), newAddress()))
	s.define(files...)

	// The collector looks for new kinds only every 30 seconds, so it starts last.
	start(t, nil, tool("kube-controller-manager"), "--kubeconfig="+p.kubeconfig,
		"--controllers=garbage-collector-controller", "--leader-elect=false", "--secure-port=0")
	return p
}

// startKubernetes starts etcd and the API server, and returns a kubeconfig file.
func (p *plane) startKubernetes(t testing.TB) string {
	etcd, peer := "http://"+newAddress(), "http://"+newAddress()
	p.etcd = start(t, nil, tool("etcd"), "--data-dir="+filepath.Join(t.TempDir(), "data"), "--unsafe-no-fsync",
		"--listen-client-urls="+etcd, "--advertise-client-urls="+etcd, "--listen-peer-urls="+peer)

	port := newPort()
	ca, cert, key := filepath.Join(p.certs, "ca.crt"), filepath.Join(p.certs, "tls.crt"), filepath.Join(p.certs, "tls.key")
	p.apiServer = start(t, nil, tool("kube-apiserver"), "--etcd-servers="+etcd,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--authorization-mode=RBAC",
		"--client-ca-file="+ca, "--tls-cert-file="+cert, "--tls-private-key-file="+key,
		"--service-account-issuer=https://127.0.0.1", "--service-account-key-file="+key, "--service-account-signing-key-file="+key)

	kubeconfig := writeFile(t, "kubeconfig", fmt.Sprintf(`
apiVersion: v1
kind: Config
current-context: e2e
contexts: [{name: e2e, context: {cluster: e2e, user: e2e}}]
clusters: [{name: e2e, cluster: {server: "https://127.0.0.1:%s", certificate-authority: %q}}]
users: [{name: e2e, user: {client-certificate: %q, client-key: %q}}]
`, port, ca, cert, key))
	awaitListener(t, "127.0.0.1:"+port)
	eventually(t, func() error {
		_, _, err := try(t, tool("kubectl"), "--kubeconfig="+kubeconfig, "get", "--raw=/readyz")
		return err
	})

	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	must(t, err)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	ctrllog.SetLogger(logr.Discard())
	p.client, err = client.New(config, client.Options{FieldOwner: "e2e"})
	must(t, err)
	return kubeconfig
}

// define creates the XRDs and CRDs in the files, and waits until they are served.
func (s *scope) define(files ...string) {
	var defined []*object
	for _, file := range files {
		defined = append(defined, parseAll(s, readFile(s, file))...)
	}
	for _, o := range defined {
		s.submit(o)
	}
	for _, o := range defined {
		s.awaitCondition(o, "Established", "True")
		if field(o, "spec.claimNames") != nil {
			s.awaitCondition(o, "Offered", "True")
		}
	}
}

// serve starts a function as Crossplane's Deployment would.
func (s *scope) serve(binary, address string) *server {
	return serve(s, binary, address, []string{"TLS_SERVER_CERTS_DIR=" + s.certs})
}

// register makes Crossplane call fn for the Function name, and returns the
// revision. That is paused, so the package manager does not look for its package.
func (s *scope) register(name string, fn *server) *object {
	revision := s.create(fmt.Sprintf(`
apiVersion: pkg.crossplane.io/v1
kind: FunctionRevision
metadata:
  name: %[1]s
  annotations: {crossplane.io/paused: "true"}
  labels: {pkg.crossplane.io/package: %[1]s}
spec: {desiredState: Active, image: "registry.example.com/%[1]s:v0.0.0", revision: 1}
`, name))
	s.route(revision, fn)
	return revision
}

func (s *scope) route(revision *object, fn *server) {
	s.setStatus(revision, fmt.Sprintf(`{endpoint: %q, capabilities: [composition]}`, fn.address))
}

// TestCluster runs all the tests that need a control plane, on one.
func TestCluster(t *testing.T) {
	p := startPlane(t, append(commonDefinitions(), strictXRD, strictCRDs, parityDefinitions, planDefinitions, appExample+"xrd.yaml", networkExample+"xrd.yaml", networkExample+"crds.yaml")...)
	for name, test := range map[string]func(*testing.T, *plane){
		"NamespacedXR":      testNamespacedXR,
		"Claim":             testClaim,
		"LostSource":        testLostSource,
		"VanishedStatus":    testVanishedStatus,
		"BrokenComposition": testBrokenComposition,
		"KilledFunction":    testKilledFunction,
		"Switch":            testSwitch,
		"InputCRD":          testInputCRD,
		"OperatingDoc":      testOperatingDoc,
		"Package":           testPackage,
		"App":               testApp,
		"Network":           testNetwork,
		"RequiredResource":  testRequiredResource,
		"CRDSurvives":       testCRDSurvives,
		"CRDDeleted":        testCRDDeleted,
		"CRDUpdates":        testCRDUpdates,
		"UpdateSkip":        testUpdateSkip,
		"OriginLabels":      testOriginLabels,
		"Verdicts":          testVerdicts,
		"Parity":            testParity,
		"Plan":              testPlan,
	} {
		t.Run(name, func(t *testing.T) { test(t, p) })
	}
}

// commonDefinitions returns the files of the kinds that most tests use.
func commonDefinitions() []string { return []string{"testdata/xrds.yaml", "testdata/crds.yaml"} }
