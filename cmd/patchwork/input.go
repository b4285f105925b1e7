package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/function-patchwork/function-patchwork/internal/tools/cluster"
	"github.com/function-patchwork/function-patchwork/internal/tools/fleet"
)

// inputFlags are those of a command that takes either what render does, or a starting state and files to apply to it.
type inputFlags struct {
	Paths []string `arg:"" optional:"" name:"path" predictor:"file" help:"The XR, its Composition and optionally Functions, as for render. With a starting state, any files or folders to apply to it first. - is standard input."`

	Start startFlags `embed:""`
	XR    xrFlags    `embed:""`
	TLS   tlsFlags   `embed:""`
}

// check rejects what does not go with a starting state, or with none. others are more addresses that are called.
func (f inputFlags) check(others ...string) error {
	if err := cmp.Or(f.Start.check(), f.TLS.check(f.Start, append(others, addresses(f.XR.Function)...)...)); err != nil {
		return err
	}
	switch x := f.XR; {
	case f.Start.isSet() && len(x.ObservedResources)+len(x.RequiredResources)+len(x.FunctionCredentials) > 0:
		return errors.New("--observed-resources, --required-resources and --function-credentials cannot be used with a starting state, which already has every resource")
	case f.Start.isSet() && len(x.ContextFiles)+len(x.ContextValues)+len(x.FunctionAnnotations) > 0:
		return errors.New("--context-files, --context-values and --function-annotations cannot be used with a starting state")
	case f.Start.isSet():
	case len(f.Paths) == 0:
		return errors.New(`expected "<xr> <composition>", or a starting state with --state, --live or --from`)
	case len(f.Paths) == 1:
		return errors.New(`expected "<composition>"`)
	case len(f.Paths) > 3:
		return fmt.Errorf("unexpected argument %s", f.Paths[3])
	}
	return nil
}

// fleet loads all the XRs of the starting state.
func (f inputFlags) fleet(ctx context.Context, con *console) (*fleet.Fleet, error) {
	options, err := f.TLS.dialOptions()
	if err != nil {
		return nil, err
	}
	paths, crds := f.Paths, f.XR.CRDs
	if len(paths) == 0 { // With no newer files, the older ones stay.
		paths = f.Start.From
	}
	if f.XR.XRD != "" {
		crds = slices.Concat(crds, []string{f.XR.XRD})
	}
	return f.Start.load(ctx, con, paths, crds, cluster.Functions{Addresses: f.XR.Function, DialOptions: options, Timeout: f.XR.Timeout}, true)
}
