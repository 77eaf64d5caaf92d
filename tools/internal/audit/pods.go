package audit

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"evenkeel/tools/internal/cluster"
	"evenkeel/tools/internal/manifest"
	"evenkeel/tools/internal/parallel"
)

// pod is what rego/drain reads of a Pod.
type pod struct {
	Name        string          `json:"name"`
	Node        string          `json:"node"`
	Zone        string          `json:"zone"`
	Phase       corev1.PodPhase `json:"phase"`
	Ready       bool            `json:"ready"`
	Terminating bool            `json:"terminating"`
	// Daemon is set for DaemonSet and mirror pods.
	Daemon bool `json:"daemon"`
	// Budgets counts the PDBs that select the pod.
	Budgets int `json:"budgets"`

	namespace, workload string
	labels              labels.Set
}

type budget struct {
	policyv1.PodDisruptionBudget
	object   *manifest.Object
	pods     []*pod
	blocking []string
	denied   bool
}

func ofKind(objects []*manifest.Object, kind string) []*manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return object.GetKind() != kind })
}

func readPods(objects []*manifest.Object, zones map[string]string) ([]*pod, error) {
	ownerOfSet := map[[2]string]*metav1.OwnerReference{}
	for _, set := range ofKind(objects, "ReplicaSet") {
		ownerOfSet[[2]string{set.GetNamespace(), set.GetName()}] = metav1.GetControllerOf(set)
	}
	return parallel.Map(ofKind(objects, "Pod"), func(object *manifest.Object) (*pod, error) {
		typed, err := cluster.As[corev1.Pod](object.Object)
		owner := cmp.Or(metav1.GetControllerOf(&typed), &metav1.OwnerReference{Kind: "Pod", Name: typed.Name})
		if owner.Kind == "ReplicaSet" {
			owner = cmp.Or(ownerOfSet[[2]string{typed.Namespace, owner.Name}], owner)
		}
		return &pod{
			Name: typed.Name, Node: typed.Spec.NodeName, Zone: zones[typed.Spec.NodeName], Phase: typed.Status.Phase,
			Ready: slices.ContainsFunc(typed.Status.Conditions, func(c corev1.PodCondition) bool {
				return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
			}),
			Terminating: typed.DeletionTimestamp != nil,
			Daemon:      owner.Kind == "DaemonSet" || typed.Annotations[corev1.MirrorPodAnnotationKey] != "",
			namespace:   typed.Namespace, workload: owner.Kind + "/" + owner.Name, labels: typed.Labels,
		}, err
	})
}

// readBudgets pairs PDBs with their pods, with the selector code that the API server itself uses.
func readBudgets(objects []*manifest.Object, pods []*pod) (budgets []*budget, err error) {
	// The entry with no label holds the whole namespace.
	carrying := map[[3]string][]*pod{}
	for _, p := range pods {
		carrying[[3]string{p.namespace}] = append(carrying[[3]string{p.namespace}], p)
		for key, value := range p.labels {
			carrying[[3]string{p.namespace, key, value}] = append(carrying[[3]string{p.namespace, key, value}], p)
		}
	}
	for _, object := range ofKind(objects, "PodDisruptionBudget") {
		b := &budget{object: object, pods: []*pod{}, blocking: []string{}}
		if b.PodDisruptionBudget, err = cluster.As[policyv1.PodDisruptionBudget](object.Object); err != nil {
			return nil, err
		}
		budgets = append(budgets, b)
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		if err != nil || b.Spec.Selector == nil {
			continue // To the Eviction API, a selector that does not parse selects nothing.
		}
		candidates := carrying[[3]string{b.Namespace}]
		for key, value := range b.Spec.Selector.MatchLabels {
			if fewer := carrying[[3]string{b.Namespace, key, value}]; len(fewer) < len(candidates) {
				candidates = fewer
			}
		}
		for _, p := range candidates {
			if selector.Matches(p.labels) {
				p.Budgets++
				b.pods = append(b.pods, p)
			}
		}
	}
	return budgets, nil
}
