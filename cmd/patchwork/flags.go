package main

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/manifest"
	"github.com/function-patchwork/function-patchwork/internal/tools/repository"
)

// xrFlags say what to reconcile, with the names that crossplane render has. The fields are those of repository.Options.
type xrFlags struct {
	// These are arguments, which each command declares in its own way.
	XR, Composition, Functions string `kong:"-"`

	XRD                 string            `name:"xrd" placeholder:"PATH" predictor:"file" help:"The XR's definition. Applies its defaults, and checks the XR and its new status as the API server would."`
	CRDs                []string          `name:"crds" sep:"none" placeholder:"PATH" predictor:"file" help:"A file, folder or .xpkg of CRDs and XRDs to check composed resources against. Repeatable."`
	ObservedResources   []string          `short:"o" sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of composed resources that exist. Repeatable."`
	RequiredResources   []string          `short:"e" aliases:"extra-resources" placeholder:"PATH" predictor:"file" help:"A file or folder of resources that steps can require, and of connection Secrets. Repeatable."`
	ContextFiles        map[string]string `type:"pairs" mapsep:"none" placeholder:"KEY=FILE" help:"A context key, with its value from a YAML or JSON file. Repeatable."`
	ContextValues       map[string]string `type:"pairs" mapsep:"none" placeholder:"KEY=VALUE" help:"A context key, with its value as YAML or JSON. Overrides --context-files. Repeatable."`
	Function            map[string]string `mapsep:"none" placeholder:"NAME=ADDRESS" help:"Call the Function of that name over gRPC, without TLS. Repeatable."`
	FunctionAnnotations map[string]string `short:"a" type:"pairs" mapsep:"none" placeholder:"KEY=VALUE" help:"An annotation to set on every Function of the functions file. Repeatable."`
	FunctionCredentials []string          `sep:"none" placeholder:"PATH" predictor:"file" help:"A file or folder of the Secrets that steps name as credentials. Repeatable."`
	Timeout             time.Duration     `default:"1m" help:"How long the pipeline may run."`
}

// load takes the paths of the XR, the Composition and perhaps the Functions.
func (f xrFlags) load(con *console, paths ...string) (*cluster.Cluster, *cluster.XR, error) {
	f.XR, f.Composition, f.Functions = paths[0], paths[1], strings.Join(paths[2:], "")
	return repository.Options(f).Load(con.files)
}

// pathArguments returns the arguments of a command that are files or folders.
func pathArguments(command *kong.Context) []string {
	var paths []string
	for _, step := range command.Path {
		if arg := step.Positional; arg != nil && arg.Tag.Get("predictor") == "file" {
			switch v := arg.Target.Interface().(type) {
			case string:
				paths = append(paths, v)
			case []string:
				paths = append(paths, v...)
			}
		}
	}
	return paths
}

// nextPair matches a semicolon that another pair follows, or that ends the flag.
var nextPair = regexp.MustCompile(`;([^\s;="'{}\[\]]+=|$)`)

// decodePairs reads KEY=VALUE;KEY=VALUE, as crossplane render does. A semicolon within quotes or brackets needs no
// backslash here.
func decodePairs(ctx *kong.DecodeContext, target reflect.Value) error {
	var rest string
	if err := ctx.Scan.PopValueInto("KEY=VALUE", &rest); err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for rest != "" {
		key, value, ok := strings.Cut(rest, "=")
		if !ok {
			return fmt.Errorf(`expected "<key>=<value>" but got %q`, rest)
		}
		value, rest = cutValue(value)
		target.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(value))
	}
	return nil
}

func cutValue(text string) (value, rest string) {
	unescape := strings.NewReplacer(`\\`, `\\`, `\;`, ";").Replace
	for _, match := range nextPair.FindAllStringIndex(text, -1) {
		value = unescape(text[:match[0]])
		if _, err := manifest.Parse("", strings.NewReader(value)); err == nil && !strings.HasSuffix(value, `\`) {
			return value, text[match[0]+1:]
		}
	}
	return unescape(text), ""
}
