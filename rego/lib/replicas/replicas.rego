# METADATA
# title: Replica counts
# description: The one model of how many pods a workload runs.
package lib.replicas

import data.lib.autoscaler
import data.lib.downscaler
import data.lib.inventory

# METADATA
# description: The kinds that have a scale subresource, which the disruption controller can count.
scalable := {"Deployment", "ReplicaSet", "ReplicationController", "Rollout", "StatefulSet"}

# METADATA
# description: The workload that a write to /scale resizes. Only the resource names its kind.
scaled := [kinds[input.review.resource.resource], input.review.object.metadata.name] if {
	input.review.kind.kind == "Scale"
	kinds := {
		"deployments": "Deployment",
		"replicasets": "ReplicaSet",
		"replicationcontrollers": "ReplicationController",
		"rollouts": "Rollout",
		"statefulsets": "StatefulSet",
	}
}

# METADATA
# description: |
#   The pod counts of a scalable workload; undefined when they cannot be known.
#   - `floor`: the fewest pods that it runs in normal hours;
#   - `lowest`: its pods while it is downscaled, or has just woken from zero;
#   - `ceiling`: the most pods that it runs;
#   - `source` and `field`: the object and field that set the floor.
of(workload) := _bounds(workload, _declared(workload)) if workload[0] in scalable

_bounds(workload, declared) := found if {
	found := _autoscaled(workload, declared, autoscaler.of(workload))
} else := {"floor": usual, "lowest": declared, "ceiling": usual, "source": workload, "field": "replicas"} if {
	usual := downscaler.original(workload, declared)
}

# An HPA leaves a workload at zero alone. KEDA wakes it, and so does the downscaler.
_autoscaled(workload, declared, bounds) := bounds if declared > 0

else := object.union(bounds, {"lowest": 0}) if downscaler.holds(workload)

else := bounds if bounds.source[0] == "ScaledObject"

# Scaling to zero sends a Scale with an empty spec.
_declared(workload) := object.get(input.review.object, ["spec", "replicas"], 0) if workload == scaled

else := 0 if workload in _replaced

else := 1 if object.get(inventory.get(workload), ["spec", "replicas"], null) == null

else := declared if {
	declared := inventory.get(workload).spec.replicas
	is_number(declared)
}

# Argo Rollouts scales a referenced Deployment to zero, if asked to.
_replaced contains [ref.kind, ref.name] if {
	some name in object.keys(inventory.stored("Rollout"))
	ref := inventory.get(["Rollout", name]).spec.workloadRef
	ref.scaleDown in {"onsuccess", "progressively"}
}
