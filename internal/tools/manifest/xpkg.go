package manifest

import (
	"archive/tar"
	"bytes"
	"errors"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/function-patchwork/function-patchwork/internal/tools/diagnostic"
)

const (
	packageStream = "package.yaml"
	// maxPackageSize bounds a package's stream, which may have all the CRDs of a cloud.
	maxPackageSize = 200 << 20
)

func isPackage(file string) bool { return strings.EqualFold(filepath.Ext(file), ".xpkg") }

// readPackage reads the YAML stream of a Crossplane package, which is a file in the last layer that has one.
func readPackage(into *bytes.Buffer, file string) error {
	fail := func(err error) error {
		return diagnostic.Errorf(diagnostic.Position{File: file}, `this is not a package built by "crossplane xpkg build": %v`, err)
	}
	image, err := tarball.ImageFromPath(file, nil)
	if err != nil {
		return fail(err)
	}
	layers, err := image.Layers()
	for i := len(layers) - 1; i >= 0 && err == nil; i-- {
		var found bool
		if found, err = readLayer(into, layers[i].Uncompressed); found {
			return err
		}
	}
	if err == nil {
		err = errors.New("it has no " + packageStream)
	}
	return fail(err)
}

func readLayer(into *bytes.Buffer, open func() (io.ReadCloser, error)) (found bool, err error) {
	layer, err := open()
	if err != nil {
		return false, err
	}
	defer layer.Close()
	for files := tar.NewReader(layer); ; {
		switch header, err := files.Next(); {
		case errors.Is(err, io.EOF):
			return false, nil
		case err != nil:
			return false, err
		case path.Join("/", header.Name) == "/"+packageStream:
			into.Grow(int(min(header.Size, maxPackageSize)) + bytes.MinRead)
			return true, readText(into, files, maxPackageSize)
		}
	}
}
