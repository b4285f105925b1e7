package main

import (
	"time"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// xrFlags say what to reconcile, with the names that crossplane render has. The fields are those of repository.Options.
type xrFlags struct {
	XR          string `arg:"" name:"xr" predictor:"file" help:"A file with the composite resource, or with a claim if --xrd is given. - is standard input."`
	Composition string `arg:"" predictor:"file" help:"A file with the Composition."`
	Functions   string `arg:"" optional:"" predictor:"file" help:"A file or folder of Functions. Those with the Development runtime are called at their target."`

	XRD                 string            `name:"xrd" placeholder:"PATH" predictor:"file" help:"The XR's definition. Applies its defaults, and checks the XR and its new status as the API server would."`
	CRDs                []string          `name:"crds" sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of CRDs and XRDs to check composed resources against. Repeatable."`
	ObservedResources   []string          `short:"o" sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of composed resources that exist. Repeatable."`
	RequiredResources   []string          `short:"e" aliases:"extra-resources" placeholder:"PATH" predictor:"file" help:"A file or folder of resources that steps may ask for, and of connection Secrets. Repeatable."`
	ContextFiles        map[string]string `mapsep:"none" placeholder:"KEY=FILE" help:"A context key, with its value from a YAML or JSON file. Repeatable."`
	ContextValues       map[string]string `mapsep:"none" placeholder:"KEY=VALUE" help:"A context key, with its value as YAML or JSON. Wins over --context-files. Repeatable."`
	Function            map[string]string `mapsep:"none" placeholder:"NAME=ADDRESS" help:"Call the Function of that name over gRPC, without TLS. Repeatable."`
	FunctionAnnotations map[string]string `short:"a" mapsep:"none" placeholder:"KEY=VALUE" help:"An annotation to set on every Function of the functions file. Repeatable."`
	FunctionCredentials []string          `sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of the Secrets that steps name as credentials. Repeatable."`
	Timeout             time.Duration     `default:"1m" help:"How long the pipeline may run."`
}

func (f xrFlags) load(con *console) (*cluster.Cluster, *cluster.XR, error) {
	return repository.Options(f).Load(con.files)
}
