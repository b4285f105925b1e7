// Package input holds the versions of the function's input, and generates their CRD.
package input

//go:generate go tool -modfile=../tools/controller-gen/go.mod controller-gen crd:crdVersions=v1,allowDangerousTypes=true paths=./v1beta1 output:crd:dir=../package/input
