package mutators

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"evenkeel/tools/internal/config"
	"evenkeel/tools/internal/resource"
)

// The labels that record a Pod's source are keys, not values, since a copied Pod's values cannot be overwritten.
// rego/policy/node-selector-pending reads the annotation ones.
const (
	sourcePrefix   = "source.evenkeel/"
	annotatedLabel = sourcePrefix + "annotation"
	annotationGone = sourcePrefix + "no-annotation"
	syncedLabel    = "evenkeel/synced"
)

// The names of the stamps that go with annotations.
const (
	digestStamp    = "stamp-digest-"
	annotatedStamp = "stamp-annotated"
	copiedStamp    = "stamp-copied"
)

// IsAnnotationStamp reports whether the mutator vouches for one annotation's Assigns.
func IsAnnotationStamp(object *resource.Object) bool {
	return strings.HasPrefix(object.GetName(), resource.Owner(object.GetLabels()[resource.OwnerLabel]).Name(digestStamp))
}

// NodeSelectors returns every node-selector mutator of one owner, Assigns first. One source applies to a
// Namespace, whole: its annotation, else its pool, else the cluster default.
//
// Rendered mutators cannot know which Namespaces are annotated later. So sync writes a full set of its own and
// labels each Pod as synced, and the rendered ones act only on Pods that one pass has left without that label.
func NodeSelectors(cfg *config.Config, owner resource.Owner, annotations Annotations) []*resource.Object {
	pods := newScope(cfg, owner, "", "Pod").onCreate().without(daemonLabel)
	annotated := annotations.namespaces()
	objects := fromAnnotations(pods, annotations)

	rest, pools := pods.notIn(annotated), slices.Sorted(maps.Keys(cfg.Pools))
	if owner == resource.Sync || len(annotated) > 0 {
		objects = append(objects, stamp(rest.with(annotatedLabel), copiedStamp, annotationGone, "true"))
	}
	for _, pool := range pools {
		inPool := rest.inNamespaces(PoolLabel, metav1.LabelSelectorOpIn, pool)
		objects = append(objects, fromSource(inPool, "pool-"+pool, cfg.Pools[pool].NodeSelector)...)
		objects = append(objects, stamp(standingBy(inPool), "stamp-pool-"+pool, PoolLabel, pool))
	}
	if len(pools) > 0 {
		rest = rest.inNamespaces(PoolLabel, metav1.LabelSelectorOpNotIn, pools...)
	}
	objects = append(objects, fromSource(rest, "default", cfg.NodeSelector.Default)...)

	if owner == resource.Sync && len(pools)+len(cfg.NodeSelector.Default) > 0 {
		// This name sorts before every rendered one.
		synced := stamp(pods, "stamp", syncedLabel, "true")
		synced.SetName("evenkeel-0-sync-stamp")
		objects = append(objects, synced)
	}
	slices.SortFunc(objects, func(a, b *resource.Object) int {
		return cmp.Or(cmp.Compare(a.GetKind(), b.GetKind()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

func standingBy(s scope) scope {
	if s.owner == resource.Render {
		return s.without(syncedLabel)
	}
	return s
}

func fromSource(s scope, source string, selector map[string]string) (objects []*resource.Object) {
	if s.owner == resource.Render && len(selector) > 0 {
		objects = append(objects, stamp(standingBy(s), "source-"+source, sourcePrefix+source, "true"))
		s = standingBy(s).with(sourcePrefix + source)
	}
	for key, value := range selector {
		objects = append(objects, selectNode(s, uniqueName(source+"-selector", key), label{key, value}))
	}
	return objects
}

// fromAnnotations groups by key and value: an Assign for each Namespace would slow every Pod's admission.
func fromAnnotations(pods scope, annotations Annotations) (objects []*resource.Object) {
	if len(annotations) == 0 {
		return nil
	}
	byLabel, byText := annotations.group()
	for pair, namespaces := range byLabel {
		objects = append(objects, selectNode(pods.in(namespaces), uniqueName("annotation", pair.key, pair.value), pair))
	}
	for text, namespaces := range byText {
		digest := resource.Digest(text, 16)
		objects = append(objects, stamp(pods.in(namespaces), digestStamp+digest, annotatedLabel+"."+digest, "true"))
	}
	annotated := annotations.namespaces()
	return append(objects, stamp(pods.in(annotated), annotatedStamp, annotatedLabel, "true"))
}

func selectNode(s scope, name string, pair label) *resource.Object {
	at := `spec.nodeSelector."` + pair.key + `"`
	return assign(s, name, at, pair.value, ifAbsent(at))
}
