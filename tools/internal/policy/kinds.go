package policy

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is a Kubernetes kind that a rule judges or reads.
type Kind struct {
	schema.GroupVersionKind
	// Integration, if set, must be configured before a cluster syncs or reviews the kind.
	Integration string
}

// Integrations lists the values of Kind.Integration.
var Integrations = []string{"argo-rollouts", "keda", "replicasets"}

func kind(group, version, name, integration string) Kind {
	return Kind{schema.GroupVersionKind{Group: group, Version: version, Kind: name}, integration}
}

// kindNames are the names that METADATA may use in place of group/version/Kind.
var kindNames = map[string][]Kind{
	"scalable": {
		kind("apps", "v1", "Deployment", ""),
		kind("apps", "v1", "StatefulSet", ""),
		kind("apps", "v1", "ReplicaSet", "replicasets"),
		kind("", "v1", "ReplicationController", "replicasets"),
		kind("argoproj.io", "v1alpha1", "Rollout", "argo-rollouts"),
	},
	"unscalable": {
		kind("apps", "v1", "DaemonSet", ""),
		kind("batch", "v1", "CronJob", ""),
		kind("batch", "v1", "Job", ""),
	},
	"autoscalers": {
		kind("autoscaling", "v2", "HorizontalPodAutoscaler", ""),
		kind("keda.sh", "v1alpha1", "ScaledObject", "keda"),
	},
	"Namespace":           {kind("", "v1", "Namespace", "")},
	"Pod":                 {kind("", "v1", "Pod", "")},
	"PodDisruptionBudget": {kind("policy", "v1", "PodDisruptionBudget", "")},
	"Scale":               {kind("autoscaling", "v1", "Scale", "")},
}

// Scalable reports whether the kind has a /scale subresource.
func (k Kind) Scalable() bool { return slices.Contains(kindNames["scalable"], k) }

// Kinds is a list of kinds as METADATA writes it.
type Kinds []Kind

// UnmarshalYAML expands names such as "scalable" and "networking.k8s.io/v1/Ingress".
func (k *Kinds) UnmarshalYAML(decode func(any) error) error {
	var names []string
	if err := decode(&names); err != nil {
		return err
	}
	for _, name := range names {
		if known, ok := kindNames[name]; ok {
			*k = append(*k, known...)
			continue
		}
		slash := strings.LastIndex(name, "/")
		if slash < 0 {
			return fmt.Errorf("unknown kind %q: write it as group/version/Kind", name)
		}
		*k = append(*k, Kind{GroupVersionKind: schema.FromAPIVersionAndKind(name[:slash], name[slash+1:])})
	}
	return nil
}
