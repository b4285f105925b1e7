//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"
)

const (
	planDefinitions = "testdata/plan-definitions.yaml"
	planGroup       = "plan.example.org"
	scenarioLabel   = planGroup + "/scenario"

	// planSecret starts every secret value of a scenario. Its length is a multiple of three, so its base64 starts theirs.
	planSecret = "hunter"
)

// A planScenario is a file in testdata/plan. $NAME in it stands for the test's namespace, and $NAME-KIND, in lower case, is
// the name of a kind's Composition. An XR goes by its name or its claim's, and a resource by XR/NAME.
type planScenario struct {
	Reason string
	// Apply has the flags of kubectl apply. Stamp is metadata that is added to each file on its way to the cluster.
	Apply []string
	Stamp json.RawMessage

	// Start is applied first. Then a provider fills in each Store, and someone applies Edits, which are JSON patches.
	Start planFiles
	Edits map[string]json.RawMessage
	// Change is planned, and then applied.
	Change planFiles

	// Want is all that Crossplane does then, as ACTION KIND XR/NAME. Kept are the resources that only their protection saves.
	Want, Kept []string
	Blind      []blindSpot
}

type planFiles struct {
	// Compositions has an input for each kind of XR, and Labels are those of the Compositions.
	Compositions map[string]json.RawMessage
	Labels       map[string]string
	Files        []json.RawMessage
}

// A blindSpot is a starting state that lacks something.
type blindSpot struct {
	// Without is "managedFields", "access to Secrets" or one of dumpedKinds.
	Without string
	// Unknown are the resources whose fate cannot be told, and Says is in each reason.
	Unknown []string
	Says    string
}

// dumpedKinds are as kubectl takes them.
var dumpedKinds = []string{
	"xrd", "compositions", "compositionrevisions", "environmentconfigs", "sites", "wings", "tuneds", "xsitedatabases", "sitedatabases",
	"stores", "clusterstores", "queues.v1." + planGroup, "queues.v1beta1." + planGroup, "deployments", "services", "networkpolicies", "secrets",
}

// A planRun is a scenario on the control plane. `-artifacts` keeps its files and dumps.
type planRun struct {
	*scope
	planScenario

	// reader and noSecrets are kubeconfigs, and crds is a dump of the composed kinds' CRDs.
	reader, noSecrets, crds string
	// scenario is the scenario's name, and others has those of the rest.
	scenario string
	others   []string
	// kinds has the apiVersion of each kind that has been composed.
	kinds map[string]string
}

// testPlan holds the plan of each scenario's change to what Crossplane then does.
func testPlan(t *testing.T, p *plane) {
	t.Parallel()
	s := p.scope(t)
	shared := planRun{scope: s}
	shared.reader = s.readOnlyUser("reader", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}`)
	shared.noSecrets = s.readOnlyUser("no-secrets", `{resources: ["*"], verbs: [get, list],
  apiGroups: [`+planGroup+`, apiextensions.crossplane.io, pkg.crossplane.io, apiextensions.k8s.io]}`)
	shared.crds = shared.save("crds.json", s.kubectl("get", "crd", "-o", "json", "stores."+planGroup, "clusterstores."+planGroup, "queues."+planGroup))

	files, err := filepath.Glob("testdata/plan/*.yaml")
	if len(files) == 0 {
		t.Fatalf("there are no scenarios: %v", err)
	}
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(filepath.Base(file), ".yaml"))
	}
	for i, file := range files {
		t.Run(names[i], func(t *testing.T) {
			r := shared
			r.scenario, r.others = names[i], slices.Concat(names[:i], names[i+1:])
			r.scope, r.kinds = p.parallel(t), map[string]string{}
			must(t, yaml.UnmarshalStrict([]byte(strings.ReplaceAll(readFile(t, file), "$NAME", r.name)), &r.planScenario))
			r.run()
		})
	}
}

func (r *planRun) run() {
	r.apply(r.Start)
	r.disturb(r.rest())
	before := r.rest()

	files := r.write("change.yaml", slices.Concat(r.objects(r.Change)))
	plans := r.planAll(files, "before")
	blind := make([]planned, len(r.Blind))
	for i, b := range r.Blind {
		blind[i] = r.planWithout(files, b.Without)
	}

	r.apply(r.Change)
	eventually(r, func() error {
		r.reconcileOnce(r.read().running(true)...) // Crossplane does not watch all that an XR depends on.
		return differentNames("-want, +what Crossplane did", r.Want, slices.Collect(maps.Keys(changesBetween(before, r.read()))))
	})
	done := changesBetween(before, r.rest())
	must(r, differentNames("-want, +what Crossplane did in the end", r.Want, slices.Collect(maps.Keys(done))))

	for _, p := range plans {
		r.report(p, p.ends(3), p.equals(done, nil), differentNames("-want, +kept", r.Kept, p.resources("keep")))
	}
	for i, b := range r.Blind {
		r.report(blind[i], blind[i].ends(1), blind[i].equals(done, b.Unknown), blind[i].cannotTell(b, before))
	}
	if r.Change.Compositions == nil { // Files that change nothing affect no XR, but a Composition does.
		r.Change.Compositions = r.Start.Compositions
		files = r.write("unchanged.yaml", slices.Concat(r.objects(r.Change)))
	}
	for _, p := range r.planAll(files, "after") {
		r.report(p, p.ends(0), p.equals(nil, nil), differentNames("-want, +kept", r.Kept, p.resources("keep")))
	}
}

func (r *planRun) report(p planned, errs ...error) {
	r.Helper()
	if errs = slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(errs) > 0 {
		r.Errorf("%s\nthe plan from %s: %v\n%s", r.Reason, p.from, errs, p.output)
	}
}

func differentNames(legend string, want, got []string) error {
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		return fmt.Errorf("%s:\n%s", legend, diff)
	}
	return nil
}

// planAll plans from the cluster, and from each form of dump.
func (r *planRun) planAll(files, when string) []planned {
	plans := []planned{r.plan(when+", live", r.reader, files, "--live")}
	for _, format := range []string{"json", "yaml"} {
		name := when + "." + format
		dump := r.dump(name, dumpedKinds, "-o", format, "--show-managed-fields")
		bare := r.plan(name+" with no CRDs", "", files, "--state", dump)
		bare.lacksCRDs = true
		plans = append(plans, bare, r.plan(name, "", files, "--state", dump, "--state", r.crds))
	}
	return plans
}

func (r *planRun) planWithout(files, what string) planned {
	from := "a state without " + what
	if what == "access to Secrets" {
		return r.plan(from, r.noSecrets, files, "--live")
	}
	kinds := slices.DeleteFunc(slices.Clone(dumpedKinds), func(kind string) bool { return kind == what })
	dump := r.dump("without-"+what+".json", kinds, "-o", "json", fmt.Sprint("--show-managed-fields=", what != "managedFields"))
	return r.plan(from, "", files, "--state", dump, "--state", r.crds)
}

func (r *planRun) plan(from, kubeconfig string, args ...string) planned {
	var stdout, stderr bytes.Buffer
	cmd := command(r.Context(), []string{"KUBECONFIG=" + kubeconfig}, patchwork(r), append([]string{"plan", "--output", "json"}, args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	p := planned{from: from, exit: cmd.ProcessState.ExitCode()}
	if kjson.Unmarshal(stdout.Bytes(), &p) != nil {
		r.Fatalf("there is no plan from %s: %v\n%s%s", from, err, &stdout, &stderr)
	}
	p.output = strings.Join(strings.Fields(stdout.String()+stderr.String()), " ")
	if strings.Contains(p.output, planSecret) || strings.Contains(p.output, encodeSecret(planSecret)) {
		r.Errorf("the plan from %s shows a secret: %s", from, p.output)
	}
	return p
}

// dump leaves out the Compositions of other tests and scenarios, which would be most of it.
func (r *planRun) dump(name string, kinds []string, flags ...string) string {
	selector := fmt.Sprintf("!e2e.example.org/edit,%s notin (%s)", scenarioLabel, strings.Join(r.others, ","))
	return r.save(name, r.kubectl(append([]string{"get", strings.Join(kinds, ","), "--selector", selector}, flags...)...))
}

func (r *planRun) save(name, content string) string {
	path := filepath.Join(r.ArtifactDir(), name)
	must(r, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (r *planRun) write(name string, objects []*object) string {
	documents := make([]string, len(objects))
	for i, o := range objects {
		b, err := yaml.Marshal(o.Object)
		must(r, err)
		documents[i] = string(b)
	}
	return r.save(name, strings.Join(documents, "---\n"))
}

func (s *scope) kubectl(args ...string) string {
	s.Helper()
	return run(s, tool("kubectl"), append([]string{"--kubeconfig", s.kubeconfig, "--namespace", s.name}, args...)...)
}

// readOnlyUser returns a kubeconfig that impersonates a user whose role has one rule.
func (s *scope) readOnlyUser(name, rule string) string {
	name = s.name + "-" + name
	s.create(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: [%s]}`, name, rule))
	s.create(fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %[1]s}]}`, name))
	config, err := clientcmd.LoadFromFile(s.kubeconfig)
	must(s, err)
	config.AuthInfos["e2e"].Impersonate = name
	path := filepath.Join(s.TempDir(), "kubeconfig")
	must(s, clientcmd.WriteToFile(*config, path))
	return path
}
