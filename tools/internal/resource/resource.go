// Package resource builds the Kubernetes objects that Evenkeel owns, and writes them as YAML.
package resource

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Owner is who writes an object. Each owner changes and prunes only its own.
type Owner string

// The owners, and the label that records them.
const (
	Render     Owner = "render"
	Sync       Owner = "sync"
	OwnerLabel       = "evenkeel/owner"
)

// Name prefixes a name so that the owners' names never meet.
func (o Owner) Name(name string) string {
	if o == Sync {
		return "evenkeel-sync-" + name
	}
	return "evenkeel-" + name
}

// Wave orders objects for Argo CD.
type Wave int

// Constraint kinds exist only once their templates do, and a stamp vouches for the Assigns before it.
const (
	TemplateWave Wave = iota + 1
	ConstraintWave
	MutatorWave
	StampWave
)

// New builds an object from a typed spec.
func New[Spec any](owner Owner, wave Wave, apiVersion, kind, name string, spec Spec) *Object {
	object := From(struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Spec       Spec   `json:"spec"`
	}{apiVersion, kind, spec})
	object.SetName(name)
	Own(object, owner, wave)
	return object
}

// From converts a struct of ours. It panics if that cannot be JSON, which no input can cause.
func From[T any](typed T) *Object {
	object := &Object{}
	text, err := json.Marshal(typed)
	if err == nil {
		err = kjson.Unmarshal(text, &object.Object)
	}
	if err != nil {
		panic(err)
	}
	return object
}

// Own labels the object as the owner's.
func Own(object *Object, owner Owner, wave Wave) {
	object.SetLabels(map[string]string{"app.kubernetes.io/part-of": "evenkeel", OwnerLabel: string(owner)})
	if owner == Render {
		Annotate(object, "argocd.argoproj.io/sync-wave", strconv.Itoa(int(wave)))
		Annotate(object, "argocd.argoproj.io/sync-options", "SkipDryRunOnMissingResource=true")
	}
}

// Annotate sets one annotation.
func Annotate(object *Object, key, value string) {
	annotations := object.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[key] = value
	object.SetAnnotations(annotations)
}

// Digest returns the first digits of the text's SHA-256.
func Digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])[:digits]
}

// YAML writes the objects as one stream.
func YAML(objects ...*Object) ([]byte, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return nil, fmt.Errorf("%s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}
