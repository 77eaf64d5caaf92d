package gen

import (
	"math/rand/v2"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Embellish adds to a scenario what needs controllers that a test cluster lacks: the downscaler, KEDA and Argo
// Rollouts. It also names PDBs after workloads and adds spread constraints, which is what the screens look for.
func Embellish(random *rand.Rand, objects []client.Object) []client.Object {
	sometimes := func(oneIn int) bool { return random.IntN(oneIn) == 0 }
	downscale := func(object client.Object) {
		if sometimes(6) {
			object.SetAnnotations(Labels{"downscaler/original-replicas": pick(random, "1", "3", "5")})
		}
	}
	for _, object := range objects {
		switch typed := object.(type) {
		case *policyv1.PodDisruptionBudget:
			if typed.Name == "first" && sometimes(2) {
				typed.Name = "web"
			}
			if sometimes(8) {
				typed.Spec.MinAvailable, typed.Spec.MaxUnavailable = nil, nil
			}
		case *autoscalingv2.HorizontalPodAutoscaler:
			downscale(typed)
		case *appsv1.Deployment:
			downscale(typed)
			for range random.IntN(3) {
				typed.Spec.Template.Spec.TopologySpreadConstraints = append(typed.Spec.Template.Spec.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
					MaxSkew: 1, WhenUnsatisfiable: corev1.ScheduleAnyway, TopologyKey: pick(random, corev1.LabelHostname, corev1.LabelTopologyZone, "rack"),
					LabelSelector:  pick(random, Match(nil), Match(Labels{"app": "shop"}), nil),
					MatchLabelKeys: pick(random, nil, []string{"app.kubernetes.io/name", "app"}),
				})
			}
			switch random.IntN(12) {
			case 0:
				objects = append(objects, custom("keda.sh/v1alpha1", "ScaledObject", typed, map[string]any{
					"scaleTargetRef": map[string]any{"name": typed.Name}, "minReplicaCount": random.Int64N(3),
				}))
			case 1:
				objects = append(objects, custom("argoproj.io/v1alpha1", "Rollout", typed, map[string]any{
					"workloadRef": map[string]any{"kind": "Deployment", "name": typed.Name, "scaleDown": pick(random, "never", "onsuccess")},
					"replicas":    random.Int64N(3),
				}))
			case 2:
				objects = append(objects, DaemonSet(typed.Namespace, typed.Name, typed.Labels))
			}
		}
	}
	return objects
}

func custom(apiVersion, kind string, target client.Object, spec map[string]any) client.Object {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": apiVersion, "kind": kind, "spec": spec,
		"metadata": map[string]any{"namespace": target.GetNamespace(), "name": "for-" + target.GetName()},
	}}
}
