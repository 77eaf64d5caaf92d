# METADATA
# title: Autoscalers
# description: The HPA or KEDA ScaledObject that sets a workload's replica count.
package lib.autoscaler

import data.lib.downscaler
import data.lib.inventory

# METADATA
# description: The kinds of autoscaler.
kinds := {"HorizontalPodAutoscaler", "ScaledObject"}

# METADATA
# description: The workload that a scaleTargetRef names. KEDA lets the kind be left out.
target(ref) := [object.get(ref, "kind", "Deployment"), ref.name]

# METADATA
# description: |
#   The bounds that a workload's autoscaler sets, in the shape of `replicas.of`.
#   A ScaledObject comes first, so the HPA that it generates is never counted as well.
of(workload) := _scaled_object(min(names)) if {
	_may_exist("ScaledObject")
	names := _aimed_at("ScaledObject", workload)
	names != []
} else := min([[bounds.floor, bounds] |
	some name in _aimed_at("HorizontalPodAutoscaler", workload)
	bounds := _hpa(name)
])[1]

_may_exist(kind) if inventory.stored(kind)

_may_exist(kind) if kind == input.review.kind.kind

_aimed_at(kind, workload) := [name |
	stored := _naming([kind, workload[1]])
	some name in array.concat(stored, [input.review.object.metadata.name | kind == input.review.kind.kind])
	scaler := inventory.get([kind, name])
	target(scaler.spec.scaleTargetRef) == workload
	not scaler.metadata.deletionTimestamp
]

# OPA indexes this comprehension, so many workloads cost one pass over the autoscalers. It does so only while
# `wanted` is all that it takes from outside, and is in no reference. A miss would still cost a pass.
_naming(wanted) := [name | _targets[[_, name]] == wanted] if {
	wanted in _targeted
} else := []

# Each stored autoscaler, with its kind and its target's name.
_targets := {[kind, name]: [kind, stored[name].spec.scaleTargetRef.name] |
	some name
	some kind in kinds
	stored := inventory.stored(kind)
}

_targeted := {pair | some pair in _targets}

_hpa(name) := {
	"floor": downscaler.original(id, minimum),
	"lowest": minimum,
	"ceiling": object.get(hpa, ["spec", "maxReplicas"], minimum),
	"source": id,
	"field": "minReplicas",
} if {
	id := ["HorizontalPodAutoscaler", name]
	hpa := inventory.get(id)
	minimum := _count(object.get(hpa, ["spec", "minReplicas"], null), 1)
}

_scaled_object(name) := {
	"floor": downscaler.original(id, paused),
	"lowest": paused,
	"ceiling": downscaler.original(id, paused),
	"source": id,
	"field": "paused-replicas",
} if {
	id := ["ScaledObject", name]
	paused := to_number(inventory.get(id).metadata.annotations["autoscaling.keda.sh/paused-replicas"])
} else := {
	"floor": downscaler.original(id, minimum),
	# A workload that KEDA scales to zero wakes up with one pod.
	"lowest": max([minimum, 1]),
	"ceiling": object.get(scaled, ["spec", "maxReplicaCount"], 100),
	"source": id,
	"field": "minReplicaCount",
} if {
	id := ["ScaledObject", name]
	scaled := inventory.get(id)
	minimum := _count(object.get(scaled, ["spec", "minReplicaCount"], null), 0)
}

_count(value, fallback) := fallback if value == null

else := value if is_number(value)
