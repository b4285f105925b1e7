package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	ociv1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

const (
	binaryName = "function"
	user       = "65532:65532" // Kubernetes can tell only of a number that it is not root.
	port       = "9443/tcp"
)

// packageStream joins the package's metadata and its input's CRD into one YAML stream.
func packageStream(dir fs.FS, source string) ([]byte, error) {
	crds, _ := fs.Glob(dir, "input/*.yaml") // Only a bad pattern is an error.
	if len(crds) == 0 {
		return nil, errors.New("input has no CRD: run go generate ./... in the root of the repository")
	}
	stream, err := packageMetadata(dir, source)
	if err != nil {
		return nil, err
	}
	for _, name := range crds {
		doc, err := fs.ReadFile(dir, name)
		if err != nil {
			return nil, err
		}
		stream = append(append(stream, "\n---\n"...), doc...)
	}
	return stream, nil
}

// packageMetadata returns crossplane.yaml, annotated with the source's URL if there is one.
func packageMetadata(dir fs.FS, source string) ([]byte, error) {
	doc, err := fs.ReadFile(dir, "crossplane.yaml")
	if err != nil || source == "" {
		return doc, err
	}
	meta := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(doc, meta); err != nil {
		return nil, fmt.Errorf("crossplane.yaml: %w", err)
	}
	if err := unstructured.SetNestedField(meta.Object, source, "metadata", "annotations", "meta.crossplane.io/source"); err != nil {
		return nil, fmt.Errorf("crossplane.yaml: %w", err)
	}
	return yaml.Marshal(meta)
}

// newImage returns an image of two layers: the runtime, and what Crossplane reads.
func newImage(arch string, binary, manifests []byte) (ociv1.Image, error) {
	runtime, err := fileLayer(binaryName, 0o755, binary)
	if err != nil {
		return nil, err
	}
	base, err := fileLayer("package.yaml", 0o644, manifests)
	if err != nil {
		return nil, err
	}
	digest, err := base.Digest()
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(empty.Image, &ociv1.ConfigFile{
		OS:           "linux",
		Architecture: arch,
		RootFS:       ociv1.RootFS{Type: "layers"},
		Config: ociv1.Config{
			User:         user,
			Entrypoint:   []string{"/" + binaryName},
			ExposedPorts: map[string]struct{}{port: {}},
			// A package file has no place for a layer's annotations.
			// `crossplane xpkg push` makes them from labels like this.
			Labels: map[string]string{"io.crossplane.xpkg:" + digest.String(): "base"},
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, runtime, base)
}

// fileLayer returns a layer of one file, which belongs to root and has no date.
func fileLayer(name string, mode int64, content []byte) (ociv1.Layer, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := w.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(content))}); err != nil {
		return nil, err
	}
	if _, err := w.Write(content); err != nil {
		return nil, err
	}
	if err := w.Close(); err != nil {
		return nil, err
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(archive.Bytes())), nil
	}, tarball.WithCompressedCaching)
}
