package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	kresource "sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

func isKustomization(name string) bool {
	return slices.Contains(konfig.RecognizedKustomizationFileNames(), name)
}

// kustomizationIn returns the folder's kustomization file, or "".
func kustomizationIn(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && !info.IsDir() {
			return filepath.Join(folder, name)
		}
	}
	return ""
}

// kustomize builds each folder, except bases and components that another of them includes.
func (f *finder) kustomize(folders []string) error {
	included := map[string]bool{}
	built, errs, tops := make([][]*Document, len(folders)), make([]error, len(folders)), make([]string, len(folders))
	for i, folder := range folders {
		disk := &originFS{FileSystem: filesys.MakeFsOnDisk(), included: included}
		built[i], errs[i] = build(disk, folder)
		tops[i] = disk.top
	}
	everyOneIncluded := !slices.ContainsFunc(tops, func(top string) bool { return !included[top] })
	for i, folder := range folders {
		if included[tops[i]] && !everyOneIncluded {
			continue
		}
		if errs[i] != nil {
			return fmt.Errorf("%s: %w", kustomizationIn(folder), errs[i])
		}
		f.sources = append(f.sources, func() ([]*Document, error) { return built[i], nil })
	}
	return nil
}

// originFS has the first kustomization that is read ask for origin annotations, and records the others.
type originFS struct {
	filesys.FileSystem
	top      string
	included map[string]bool
}

func (o *originFS) ReadFile(path string) ([]byte, error) {
	text, err := o.FileSystem.ReadFile(path)
	if err != nil || !isKustomization(filepath.Base(path)) {
		return text, err
	}
	if o.top != "" {
		o.included[path] = true
		return text, nil
	}
	o.top = path
	var kustomization types.Kustomization
	if err := kustomization.Unmarshal(text); err != nil {
		return nil, err
	}
	kustomization.BuildMetadata = append(kustomization.BuildMetadata, types.OriginAnnotations)
	return yaml.Marshal(kustomization)
}

func build(disk filesys.FileSystem, folder string) (documents []*Document, err error) {
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, folder)
	if err != nil {
		return nil, err
	}
	origins := map[string][]*Object{}
	for _, item := range built.Resources() {
		document := &Document{File: kustomizationIn(folder), Line: 1}
		if origin, err := item.GetOrigin(); err == nil && origin != nil && origin.Path != "" && origin.Repo == "" {
			path := filepath.Join(folder, origin.Path)
			if _, read := origins[path]; !read {
				origins[path] = readOrigin(path)
			}
			document.origin = findOrigin(origins[path], item)
		}
		if document.origin == nil {
			document.origin = &Object{Document: &Document{File: document.File, Line: 1, Text: []byte("{}")}}
		}
		if err := item.SetOrigin(nil); err != nil {
			return nil, err
		}
		if document.Text, err = item.AsYAML(); err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}

// readOrigin is only for positions, so a file that cannot be read has none.
func readOrigin(path string) (objects []*Object) {
	documents, _ := readFile(path)
	for _, document := range documents {
		if root, err := document.Parse(); err == nil && root != nil {
			found, _ := (&Reader{}).collect(document, top(root), nil, "", "")
			objects = append(objects, found...)
		}
	}
	return objects
}

// findOrigin allows for the prefixes and suffixes that kustomize adds to a name.
func findOrigin(candidates []*Object, built *kresource.Resource) (best *Object) {
	kind, name, namespace := built.GetKind(), built.GetName(), built.GetNamespace()
	for _, candidate := range candidates {
		if candidate.GetKind() != kind || !strings.Contains(name, candidate.GetName()) {
			continue
		}
		if candidate.GetName() == name && candidate.GetNamespace() == namespace {
			return candidate
		}
		if best == nil || len(candidate.GetName()) > len(best.GetName()) {
			best = candidate
		}
	}
	return best
}
