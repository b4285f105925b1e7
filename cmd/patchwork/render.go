package main

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
)

type renderCmd struct {
	cluster.Flags      `embed:""`
	cluster.PrintFlags `embed:""`
}

func (*renderCmd) Help() string {
	return `Runs the Composition's pipeline for one XR, and prints what "crossplane render" does. Steps of this function run in process. Those of other functions run at --function or their development target, and are skipped if they have neither.

With --xrd and --crds it also reports each write that the API server would drop or refuse, and the patch that made it. It exits with 1 if a step fails or a write would be refused.

  patchwork render xr.yaml composition.yaml
  patchwork render claim.yaml composition.yaml --xrd xrd.yaml --crds crds/ -o observed.yaml
  patchwork render xr.yaml composition.yaml --function function-auto-ready=localhost:9443`
}

func (c *renderCmd) Run(ctx context.Context, con *console) error {
	in, err := c.Load(con.files)
	if err != nil {
		return err
	}
	result, err := cluster.Run(ctx, in)
	con.reportSkipped(in.Composition, result.Steps)
	if err == nil {
		err = result.Print(con.stdout, c.PrintFlags)
	}
	if err != nil || !c.IncludeFunctionResults {
		con.reportWarnings(result.Events)
	}
	return cmp.Or(err, con.reportFindings(result.Findings))
}

// reportSkipped warns of each step that did not run.
func (c *console) reportSkipped(composition *manifest.Composition, steps []*cluster.StepRun) {
	for _, s := range steps {
		if !s.Skipped {
			continue
		}
		at := composition.KeyAt(s.Place)
		at.Source = ""
		c.report(diagnostic.Diagnostic{
			Position: at,
			Severity: diagnostic.Warning,
			Message:  fmt.Sprintf("step %q is skipped; to run it, pass --function %s=ADDRESS", s.Name, s.Function),
		})
	}
}

// reportWarnings prints the pipeline's warnings, which may be why a resource is missing.
func (c *console) reportWarnings(events []cluster.Event) {
	for _, e := range events {
		if e.Type == corev1.EventTypeWarning {
			c.report(diagnostic.Diagnostic{Severity: diagnostic.Warning, Message: e.Message})
		}
	}
}

// reportFindings returns errFailed if the API server would refuse a write.
func (c *console) reportFindings(findings []cluster.Finding) error {
	const maxOrigins = 5

	var err error
	frozen := false
	for _, f := range findings {
		d := diagnostic.Diagnostic{Position: f.Origins[0].Position, Severity: diagnostic.Warning, Message: f.Message(), Label: f.Origins[0].What}
		if f.Refused {
			d.Severity, err, frozen = diagnostic.Error, errFailed, frozen || f.Resource == ""
		}
		for _, o := range f.Origins[1:min(len(f.Origins), maxOrigins)] {
			d.Notes = append(d.Notes, fmt.Sprintf("also written at %s", o.Position))
		}
		if more := len(f.Origins) - maxOrigins; more > 0 {
			d.Notes = append(d.Notes, fmt.Sprintf("and at %d more", more))
		}
		c.report(d)
	}
	if frozen {
		c.report(diagnostic.Diagnostic{Severity: diagnostic.Note, Message: "on a cluster none of the XR's status would be stored, and its conditions would keep their old values"})
	}
	return err
}
