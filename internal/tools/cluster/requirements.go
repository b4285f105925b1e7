package cluster

import (
	"context"
	"fmt"
	"maps"

	xpv1 "github.com/crossplane/crossplane/apis/v2/apiextensions/v1"
	fnv1 "github.com/crossplane/function-sdk-go/proto/v1"
)

func (r *reconcile) credentials(ctx context.Context, step *Step) (map[string]*fnv1.Credentials, error) {
	credentials := map[string]*fnv1.Credentials{}
	for _, c := range step.Credentials {
		if c.Source != xpv1.FunctionCredentialsSourceSecret || c.SecretRef == nil {
			continue
		}
		if start := r.Cluster.start; start != nil {
			if _, err := r.Cluster.load(ctx, start.Required, objectKey{"v1", "Secret", c.SecretRef.Namespace, c.SecretRef.Name}); err != nil {
				return nil, err
			}
		}
		data, found, err := r.Cluster.secret(c.SecretRef.Namespace, c.SecretRef.Name)
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, fmt.Errorf("its credentials %q need the Secret %s/%s; give it with --function-credentials", c.Name, c.SecretRef.Namespace, c.SecretRef.Name)
		}
		credentials[c.Name] = &fnv1.Credentials{Source: &fnv1.Credentials_CredentialData{CredentialData: &fnv1.CredentialData{Data: data}}}
	}
	return credentials, nil
}

// requirements returns what the Composition asks for on a step's behalf.
func requirements(step *Step) *fnv1.Requirements {
	asked := &fnv1.Requirements{Resources: map[string]*fnv1.ResourceSelector{}, Schemas: map[string]*fnv1.SchemaSelector{}}
	for _, s := range step.Requirements.RequiredResources {
		selector := &fnv1.ResourceSelector{ApiVersion: s.APIVersion, Kind: s.Kind, Namespace: s.Namespace}
		if s.Name != nil {
			selector.Match = &fnv1.ResourceSelector_MatchName{MatchName: *s.Name}
		} else {
			selector.Match = &fnv1.ResourceSelector_MatchLabels{MatchLabels: &fnv1.MatchLabels{Labels: s.MatchLabels}}
		}
		asked.Resources[s.RequirementName] = selector
	}
	for _, s := range step.Requirements.RequiredSchemas {
		asked.Schemas[s.RequirementName] = &fnv1.SchemaSelector{ApiVersion: s.APIVersion, Kind: s.Kind}
	}
	return asked
}

// addRequired adds to a request what was asked for. No schema is ever found.
func (r *reconcile) addRequired(ctx context.Context, req *fnv1.RunFunctionRequest, asked *fnv1.Requirements) error {
	var err error
	if req.RequiredResources, err = r.fetch(ctx, req.GetRequiredResources(), asked.GetResources()); err != nil {
		return err
	}
	if req.ExtraResources, err = r.fetch(ctx, nil, asked.GetExtraResources()); err != nil { //nolint:staticcheck // Older functions still use it.
		return err
	}
	schemas := map[string]*fnv1.Schema{}
	maps.Copy(schemas, req.GetRequiredSchemas())
	for name := range asked.GetSchemas() {
		schemas[name] = &fnv1.Schema{}
	}
	req.RequiredSchemas = schemas
	return nil
}

func (r *reconcile) fetch(ctx context.Context, have map[string]*fnv1.Resources, selectors map[string]*fnv1.ResourceSelector) (map[string]*fnv1.Resources, error) {
	answers := map[string]*fnv1.Resources{}
	maps.Copy(answers, have)
	for name, s := range selectors {
		var err error
		if answers[name], err = r.Cluster.fetch(ctx, s); err != nil {
			return nil, err
		}
	}
	return answers, nil
}
