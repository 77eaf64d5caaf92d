// Package manifest reads Kubernetes objects from what people have: files, folders, stdin and kustomizations.
package manifest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"evenkeel/tools/internal/parallel"
	"evenkeel/tools/internal/resource"
	"evenkeel/tools/internal/yamlnode"
)

// Object is an object as the API server would decode it: at its current version, with a namespace and no nulls.
type Object struct {
	*resource.Object
	// Document is nil for an object from a cluster.
	Document *Document
	// Path leads from the document to the object, if that is an item of a list.
	Path []string
}

// ID is what makes an object unique in a cluster.
type ID struct {
	schema.GroupKind
	Namespace, Name string
}

// ID returns the object's identity.
func (o *Object) ID() ID { return ID{o.GroupVersionKind().GroupKind(), o.GetNamespace(), o.GetName()} }

func (id ID) String() string {
	return id.Kind + " " + strings.TrimPrefix(id.Namespace+"/"+id.Name, "/")
}

// Locate returns the file and line of a dotted field, or of as much of it as is written.
func (o *Object) Locate(field string) (file string, line int) {
	if o.Document == nil {
		return "", 0
	}
	source := o
	if o.Document.origin != nil {
		source = o.Document.origin
	}
	root, err := source.Document.tree()
	if err != nil {
		return source.Document.File, source.Document.Line
	}
	path := slices.Concat(source.Path, strings.Split(field, "."))
	return source.Document.File, source.Document.Line - 1 + yamlnode.Line(root, path)
}

// Errorf returns an error at a field of the object.
func (o *Object) Errorf(field, format string, args ...any) error {
	cause := o.ID().String() + ": " + fmt.Sprintf(format, args...)
	if o.Document == nil {
		return errors.New(cause)
	}
	file, line := o.Locate(field)
	return &yamlnode.Error{File: file, Line: line, Cause: cause}
}

// Reader reads manifests.
type Reader struct {
	// Namespace is for objects that name none.
	Namespace string
	// Extra lists kinds to keep besides workloads, autoscalers, PDBs and Namespaces.
	Extra map[schema.GroupKind]bool
	// Skip names bulky fields that nothing will read.
	Skip  map[string]bool
	Stdin io.Reader
}

// Set is what a Reader found.
type Set struct {
	// Documents holds all the input, in order.
	Documents []*Document
	// Objects holds those of the kinds that are kept.
	Objects []*Object
	// Total counts objects of every kind, and Skipped the files that hold none.
	Total, Files, Skipped int
}

// Read reads the paths as one set. "-" is stdin.
func (r *Reader) Read(paths []string) (*Set, error) {
	var finder finder
	for _, path := range paths {
		if err := finder.add(path, r.Stdin); err != nil {
			return nil, err
		}
	}
	perFile, err := parallel.Map(finder.sources, func(load source) ([]*Document, error) { return load() })
	if err != nil {
		return nil, err
	}
	set := &Set{Skipped: finder.skipped}
	for _, documents := range perFile {
		set.Documents = append(set.Documents, documents...)
	}
	objects, err := parallel.Map(set.Documents, r.decode)
	if err != nil {
		return nil, err
	}
	for _, found := range objects {
		set.Objects = append(set.Objects, found...)
	}
	for _, documents := range perFile {
		before := set.Total
		for _, document := range documents {
			set.Total += document.objects
		}
		if set.Total > before {
			set.Files++
		} else {
			set.Skipped++
		}
	}
	if set.Total == 0 {
		return nil, fmt.Errorf("%s: no Kubernetes object found (one has apiVersion, kind and metadata)", strings.Join(paths, ", "))
	}
	return set, nil
}
