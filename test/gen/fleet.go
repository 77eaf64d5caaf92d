package gen

import (
	"fmt"
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Shape varies how a fleet's PDBs and autoscalers are written.
type Shape string

// The shapes. In the plain one each app has a Deployment and a PDB, every third an HPA, and every tenth PDB blocks.
const (
	Plain       Shape = "plain"
	Unavailable Shape = "maxUnavailable"
	Expressions Shape = "matchExpressions"
	OnePDB      Shape = "one PDB over all"
	AllHPAs     Shape = "an HPA for each"
)

// Variations lists every shape but the plain one.
var Variations = []Shape{Unavailable, Expressions, AllHPAs, OnePDB}

// Fleet builds namespaces of apps. Each namespace opts in to spread.
func Fleet(namespaces, apps int, shape Shape) (objects []client.Object) {
	for n := range namespaces {
		namespace := fmt.Sprintf("team-%d", n)
		objects = append(objects, Namespace(namespace, Labels{"evenkeel/spread": "true"}, nil))
		for a := range apps {
			objects = append(objects, App(namespace, a, shape)...)
		}
		if shape == OnePDB {
			objects = append(objects, PDB(namespace, "all", "90%", "", Match(Labels{"tier": "web"})))
		}
	}
	return objects
}

// App builds one app of a fleet: its Deployment, then its PDB and its HPA if it has them.
func App(namespace string, index int, shape Shape) []client.Object {
	name := fmt.Sprintf("app-%d", index)
	labels := Labels{"app.kubernetes.io/instance": namespace, "app.kubernetes.io/name": name}
	deployment := Deployment(namespace, name, 3, labels)
	pods := &deployment.Spec.Template
	pods.Labels = maps.Clone(labels)
	pods.Labels["tier"] = "web"
	container := &pods.Spec.Containers[0]
	container.Ports = []corev1.ContainerPort{{ContainerPort: 8080}}
	container.Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("100m"), "memory": resource.MustParse("128Mi")}
	for i := range 8 {
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprintf("SETTING_%d", i), Value: strconv.Itoa(i)})
	}
	objects := []client.Object{deployment}

	budget := PDB(namespace, name, "1", "", Match(labels))
	budget.Labels = labels
	if index%10 == 9 {
		budget.Spec.MinAvailable.IntVal = 3
	} else if shape == Unavailable {
		budget.Spec.MinAvailable, budget.Spec.MaxUnavailable = nil, budget.Spec.MinAvailable
	}
	if shape == Expressions {
		budget.Spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: "app.kubernetes.io/name", Operator: metav1.LabelSelectorOpIn, Values: []string{name, name + "-canary"}},
		}}
	}
	if shape != OnePDB {
		objects = append(objects, budget)
	}
	if index%3 == 0 || shape == AllHPAs {
		objects = append(objects, HPA(deployment, 2))
	}
	return objects
}
