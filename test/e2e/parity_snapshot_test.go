//go:build e2e

package e2e

// This file is all that is left out when the simulated cluster is compared with the real one.
//
// What must differ:
//   - UIDs. Each becomes its object's ID and the step that made it, so that one which was deleted and made again shows.
//   - The suffixes of generated names, which become the resource's name in the Composition, and the order that they give
//     to resourceRefs.
//   - Times, resourceVersions, and the order of conditions, which depends on passing errors.
//   - An XR's generation, its conditions' observedGeneration and its compositionSelector, all of which the suite changes
//     to have it reconciled.
//   - A step's undecided objects.
//
// What the simulation does not have:
//   - The fields in notSimulated.
//   - The claim and its Secret. Its XR is compared, and of the XR's Secret only the data.
//   - The API server's own words for a mistyped field, at the end of the Synced condition's message.
//   - Of managedFields, anything but what Crossplane applies to a composed resource.

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

var (
	mustDiffer     = []string{"metadata.resourceVersion", "metadata.creationTimestamp", "status.connectionDetails"}
	mustDifferInXR = []string{"metadata.generation", "$.compositionSelector"}
	// notSimulated are fields of an XR. $ stands for the place of Crossplane's own.
	notSimulated = []string{"metadata.finalizers", "$.compositionRevisionRef"}

	// hashSuffix ends a generated name. Only a reference to an object that does not exist still has one.
	hashSuffix = regexp.MustCompile(`-[0-9a-f]{12}\b`)
)

// A snapshot has what is compared of each object, by ID. Conditions are in a map, by type.
type snapshot map[string]fields

// mistyped is followed by the API server's own words.
const mistyped = "failed to create typed patch object"

// detailsID stands for the XR's connection details.
const detailsID = "connection details"

// identify returns an object's ID: its kind, followed by its name in the Composition if it is composed.
func identify(o *object) string { return strings.TrimSpace(o.GetKind() + " " + resourceName(o)) }

func resourceName(o *object) string {
	return o.GetAnnotations()["crossplane.io/composition-resource-name"]
}

func isXR(o *object) bool { return field(o, machinery(o)+".compositionRef") != nil }

// A history has the step in which each object of a cluster was first seen.
type history map[types.UID]int

func (h history) snapshot(t testing.TB, c side, step int, undecided []string) snapshot {
	objects, secret := c.read()
	objects = slices.DeleteFunc(objects, func(o *object) bool { return slices.Contains(undecided, identify(o)) })

	// A generated name starts with that of a claim's XR, so the longest are replaced first.
	slices.SortFunc(objects, func(a, b *object) int { return len(b.GetName()) - len(a.GetName()) })
	var names, claimed []string
	for _, o := range objects {
		h[o.GetUID()] = cmp.Or(h[o.GetUID()], step)
		names = append(names, string(o.GetUID()), fmt.Sprintf("%s of step %d", identify(o), h[o.GetUID()]))
		if claim := text(o, "spec.claimRef.name"); claim != "" {
			claimed = append(claimed, o.GetName(), claim+"-(claimed)")
		} else if hashSuffix.MatchString(o.GetName()) {
			names = append(names, o.GetName(), hashSuffix.ReplaceAllLiteralString(o.GetName(), "-("+resourceName(o)+")"))
		}
	}

	all := snapshot{}
	for _, o := range objects {
		b, err := json.Marshal(o.Object)
		must(t, err)
		stable := strings.NewReplacer(claimed...).Replace(strings.NewReplacer(names...).Replace(string(b)))
		id := identify(o)
		for all[id] != nil {
			id += ", again"
		}
		all[id] = leaveOut(t, parse(t, hashSuffix.ReplaceAllLiteralString(stable, "-(absent)")))
	}
	if secret != nil {
		all[detailsID] = fields{}
		data, _ := secret.Object["data"].(fields)
		for key, encoded := range data {
			v, err := base64.StdEncoding.DecodeString(encoded.(string))
			must(t, err)
			all[detailsID][key] = string(v)
		}
	}
	return all
}

func leaveOut(t testing.TB, o *object) fields {
	paths := mustDiffer
	if isXR(o) {
		paths = slices.Concat(paths, mustDifferInXR, notSimulated)
	}
	for _, path := range paths {
		unstructured.RemoveNestedField(o.Object, strings.Split(strings.ReplaceAll(path, "$", machinery(o)), ".")...)
	}

	managers := list(o, "metadata.managedFields")
	o.SetManagedFields(nil)
	for _, m := range managers {
		if strings.HasPrefix(text(m, "manager"), "apiextensions.crossplane.io/composed/") {
			set(t, o, "metadata.managedFields", m.Object["fieldsV1"])
		}
	}

	if conditions := list(o, "status.conditions"); conditions != nil {
		byType := fields{}
		for _, c := range conditions {
			delete(c.Object, "lastTransitionTime")
			delete(c.Object, "observedGeneration")
			if start, _, found := strings.Cut(text(c, "message"), mistyped); found {
				c.Object["message"] = start + mistyped
			}
			byType[text(c, "type")] = c.Object
		}
		set(t, o, "status.conditions", byType)
	}

	refs, _ := field(o, machinery(o)+".resourceRefs").([]any)
	slices.SortFunc(refs, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return o.Object
}
