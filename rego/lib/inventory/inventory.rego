# METADATA
# title: Inventory
# description: |
#   The objects in the review's namespace, as they will be once the write is stored.
#   Gatekeeper converts inventory data as it is read, and converts all of a value that is passed to a
#   function or put in a collection. So the libraries pass [kind, name] pairs, never whole objects.
package lib.inventory

import data.lib.review

# METADATA
# description: The version at which each kind is synced.
versions := {
	"CronJob": "batch/v1",
	"DaemonSet": "apps/v1",
	"Deployment": "apps/v1",
	"HorizontalPodAutoscaler": "autoscaling/v2",
	"Job": "batch/v1",
	"Pod": "v1",
	"PodDisruptionBudget": "policy/v1",
	"ReplicaSet": "apps/v1",
	"ReplicationController": "v1",
	"Rollout": "argoproj.io/v1alpha1",
	"ScaledObject": "keda.sh/v1alpha1",
	"StatefulSet": "apps/v1",
}

# METADATA
# description: One object. The inventory still holds the old copy of the one under review.
get(id) := input.review.object if id == review.subject

else := data.inventory.namespace[review.namespace][versions[id[0]]][id[0]][id[1]]

# METADATA
# description: The stored objects of one kind, by name.
stored(kind) := data.inventory.namespace[review.namespace][versions[kind]][kind]
