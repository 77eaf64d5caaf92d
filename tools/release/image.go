package main

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// image writes an image that holds only the static binary, in the format of `docker save`.
func image(platform string) error {
	reference, err := name.NewTag(*tag)
	if err != nil {
		return err
	}
	binary, err := build(platform)
	if err != nil {
		return err
	}
	packed, err := tarGzip(file{"evenkeel", 0o755, binary})
	if err != nil {
		return err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(packed)), nil })
	if err != nil {
		return err
	}
	system, arch, _ := strings.Cut(platform, "/")
	built, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: system, Architecture: arch, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/evenkeel"}, User: "65532:65532"},
	})
	if err != nil {
		return err
	}
	if built, err = mutate.AppendLayers(built, layer); err != nil {
		return err
	}
	path := filepath.Join(dist, "evenkeel-image.tar")
	fmt.Println(path)
	return tarball.WriteToFile(path, reference, built)
}
