package mutators

import (
	"maps"
	"slices"

	"github.com/open-policy-agent/gatekeeper/v3/pkg/wildcard"
	"k8s.io/apimachinery/pkg/labels"

	"evenkeel/tools/internal/config"
)

// Annotations holds the node-selector annotation of each Namespace that has one in force.
type Annotations map[string]string

// Add records a Namespace. It returns why its annotation does not parse, if so; the Namespace then gets no
// selector at all, and node-selector-pending refuses its new Pods.
func (a Annotations) Add(cfg *config.Config, namespace string, annotations map[string]string) error {
	text := annotations[cfg.NodeSelector.Annotation]
	exempt := slices.ContainsFunc(cfg.ExemptNamespaces, func(glob string) bool { return wildcard.Wildcard(glob).Matches(namespace) })
	if text == "" || exempt {
		return nil
	}
	a[namespace] = text
	_, err := labels.ConvertSelectorToLabelsMap(text)
	return err
}

func (a Annotations) namespaces() []string { return slices.Sorted(maps.Keys(a)) }

type label struct{ key, value string }

// group returns the Namespaces that ask for each label, and those that have each valid annotation.
func (a Annotations) group() (byLabel map[label][]string, byText map[string][]string) {
	byLabel, byText = map[label][]string{}, map[string][]string{}
	for _, namespace := range a.namespaces() {
		selector, err := labels.ConvertSelectorToLabelsMap(a[namespace])
		if err != nil {
			continue
		}
		byText[a[namespace]] = append(byText[a[namespace]], namespace)
		for key, value := range selector {
			byLabel[label{key, value}] = append(byLabel[label{key, value}], namespace)
		}
	}
	return byLabel, byText
}
