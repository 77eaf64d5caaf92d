package inventory

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"evenkeel/tools/internal/manifest"
)

type label struct{ key, value string }

// anyValue stands for each value of a key. It is not a valid value itself.
const anyValue = "*"

// requirement holds labels of which a selected pod must have one.
type requirement []label

// podLabels returns every label written anywhere in the object's spec, or on a Pod itself.
// That is more than its pods get, which is safe: the rules decide, and this only narrows their search.
func podLabels(object *manifest.Object) (labels []label) {
	var visit func(fields Tree)
	visit = func(fields Tree) {
		for name, value := range fields {
			nested, _ := value.(Tree)
			if name == "labels" || name == "matchLabels" {
				labels = append(labels, pairs(nested)...)
			} else if nested != nil {
				visit(nested)
			}
		}
	}
	switch object.GetKind() {
	case "Pod":
		visit(field[Tree](object, "metadata"))
	case budgetKind:
	case "StatefulSet":
		labels = append(labels, label{appsv1.StatefulSetPodNameLabel, object.GetName()})
		fallthrough
	default:
		visit(field[Tree](object, "spec"))
	}
	for _, pair := range labels {
		labels = append(labels, label{pair.key, anyValue})
	}
	return labels
}

// requirements returns what a PDB's selector demands of a pod template.
func requirements(budget *manifest.Object, unfixed map[string]bool) (required []requirement) {
	if field[Tree](budget, "spec", "selector") == nil {
		return []requirement{{}}
	}
	for _, pair := range pairs(field[Tree](budget, "spec", "selector", "matchLabels")) {
		required = append(required, requirement{pair})
	}
	for _, item := range field[[]any](budget, "spec", "selector", "matchExpressions") {
		expression, _ := item.(Tree)
		key, _ := expression["key"].(string)
		values, _ := expression["values"].([]any)
		if expression["operator"] == "Exists" {
			values = []any{anyValue}
		} else if expression["operator"] != "In" || len(values) == 0 {
			continue
		}
		oneOf := make(requirement, len(values))
		for i, value := range values {
			text, _ := value.(string)
			oneOf[i] = label{key, text}
		}
		required = append(required, oneOf)
	}
	for i, oneOf := range required {
		required[i] = append(oneOf, statefulSetsOf(oneOf)...)
	}
	return slices.DeleteFunc(required, func(r requirement) bool {
		return unfixed[r[0].key] && r[0].key != appsv1.StatefulSetPodNameLabel
	})
}

// statefulSetsOf turns pod names into the names of their StatefulSets, which is what podLabels lists.
func statefulSetsOf(labels []label) (owners []label) {
	for _, pair := range labels {
		if dash := strings.LastIndex(pair.value, "-"); pair.key == appsv1.StatefulSetPodNameLabel && dash > 0 {
			owners = append(owners, label{pair.key, pair.value[:dash]})
		}
	}
	return owners
}

func pairs(labels Tree) (found []label) {
	for key, value := range labels {
		text, _ := value.(string)
		found = append(found, label{key, text})
	}
	return found
}

func field[T any](object *manifest.Object, path ...string) T {
	value, _ := lookup(object.Object.Object, path)
	typed, _ := value.(T)
	return typed
}

type labelIndex struct {
	carrying map[label][]*manifest.Object
}

func newLabelIndex() *labelIndex { return &labelIndex{map[label][]*manifest.Object{}} }

func (x *labelIndex) add(object *manifest.Object, labels []label) {
	for _, pair := range labels {
		if list := x.carrying[pair]; len(list) == 0 || list[len(list)-1] != object {
			x.carrying[pair] = append(list, object)
		}
	}
}

// candidates returns the objects that meet the requirement that the fewest do.
func (x *labelIndex) candidates(required []requirement) (objects []*manifest.Object) {
	for _, pair := range x.rarest(required) {
		objects = append(objects, x.carrying[pair]...)
	}
	return objects
}

func (x *labelIndex) rarest(required []requirement) (best requirement) {
	fewest := 0
	for _, oneOf := range required {
		count := 0
		for _, pair := range oneOf {
			count += len(x.carrying[pair])
		}
		if best == nil || count < fewest {
			best, fewest = oneOf, count
		}
	}
	return best
}
