# METADATA
# title: Screen for the PDB rules
# description: |
#   Most writes are plainly fine: one Deployment or StatefulSet, under one PDB, with pods to spare. This
#   proves that in a fraction of the rules' time, and never finds fault: whatever it cannot clear goes to
#   the rules. Each expression costs microseconds of a review's few hundred, so it is written flat.
package screens.pdb

import data.lib.budget
import data.lib.inventory
import data.lib.review
import data.lib.search

# METADATA
# description: The rules that have nothing to report on a review that is `clear`.
rules := {
	"pdb-blocks-drain",
	"pdb-blocks-while-downscaled",
	"pdb-count-unknown",
	"pdb-overlap",
	"pdb-selects-nothing",
	"pdb-single-replica",
	"pdb-unscalable-owner",
	"pdb-zero-budget",
}

# METADATA
# description: The review is plainly fine. KEDA and Argo Rollouts change counts from afar, so they rule that out.
clear if {
	# The commonest PDB by far: an integer minAvailable, and the name of its Deployment.
	input.review.kind.kind == "PodDisruptionBudget"
	home := data.inventory.namespace[input.review.namespace]
	workload := home["apps/v1"].Deployment[input.review.name]
	least := input.review.object.spec.minAvailable
	workload.spec.replicas > least
	least > 0
	object.subset(workload.spec.template.metadata.labels, input.review.object.spec.selector.matchLabels)
	not input.review.object.spec.selector.matchExpressions
	not workload.metadata.annotations["downscaler/original-replicas"]
	not workload.metadata.deletionTimestamp
	not home["argoproj.io/v1alpha1"]
	not home["keda.sh/v1alpha1"]
	[] == [scaler |
		stored := home["autoscaling/v2"].HorizontalPodAutoscaler
		stored[scaler].spec.scaleTargetRef.name == input.review.name
		_minimum(scaler) <= least
	]
	not _overlaps
} else if {
	input.review.operation == "UPDATE"
	input.review.kind.kind in {"Deployment", "StatefulSet"}
	paths := [
		["metadata", "annotations", "downscaler/original-replicas"],
		["spec", "ordinals"],
		["spec", "replicas"],
		["spec", "template", "metadata", "labels"],
	]
	json.filter(input.review.object, paths) == json.filter(input.review.oldObject, paths)
} else if {
	home := data.inventory.namespace[input.review.namespace]
	not home["argoproj.io/v1alpha1"]
	not home["keda.sh/v1alpha1"]
	_sound
}

_sound if {
	input.review.operation == "CREATE"
	input.review.kind.kind in {"Deployment", "StatefulSet"}
	not input.review.object.metadata.annotations["downscaler/original-replicas"]

	labels := input.review.object.spec.template.metadata.labels
	key := _key
	value := labels[key]
	path := ["spec", "selector", "matchLabels", key]
	stored := data.inventory.namespace[input.review.namespace]["policy/v1"].PodDisruptionBudget
	names := [name | object.get(stored[name], path, value) == value]
	count(names) <= 1
	every name in names {
		spec := stored[name].spec
		not spec.selector.matchExpressions
		object.subset(labels, spec.selector.matchLabels)
		_ample(name, spec, {input.review.name: input.review.object.spec.replicas})
	}
}

_sound if {
	input.review.kind.kind == "PodDisruptionBudget"
	not input.review.object.spec.selector.matchExpressions
	_ample(input.review.name, input.review.object.spec, {})
	not _overlaps
	not _may_be_unscalable
}

# Some of the selected workloads satisfy the budget, and further pods never make a budget harder to meet.
_ample(budget_name, spec, own) if {
	own != {}
	_spare(spec, own)
} else if {
	# Two guesses save most searches: a PDB is named after its workload, or selects most of its namespace.
	some kind in ["Deployment", "StatefulSet"]
	stored := inventory.stored(kind)
	some guess in [[budget_name], array.slice(sort(object.keys(stored)), 0, 32)]
	selected := [name | some name in guess; object.subset(stored[name].spec.template.metadata.labels, spec.selector.matchLabels)]
	selected != []
	_spare(spec, _declared(kind, selected))
} else if {
	[key, values] := search.anchor(spec.selector, budget_name)
	some kind in ["Deployment", "StatefulSet"]

	# If the rules then have to run, they find this search cached.
	others := _declared(kind, search.carrying(kind, key, values, spec.selector.matchLabels))
	others != {}
	_spare(spec, others)
}

# The stored copy of the workload under review is out of date.
_declared(kind, names) := {name: stored[name].spec.replicas |
	stored := inventory.stored(kind)
	some name in names
	[kind, name] != review.subject
	not stored[name].metadata.annotations["downscaler/original-replicas"]
	not stored[name].metadata.deletionTimestamp
}

_spare(spec, replicas) if {
	home := data.inventory.namespace[input.review.namespace]
	fewest := sum([declared | some declared in replicas]) - sum([max([0, declared - _minimum(scaler)]) |
		stored := home["autoscaling/v2"].HorizontalPodAutoscaler
		declared := replicas[stored[scaler].spec.scaleTargetRef.name]
	])
	fewest > 1
	fewest > budget.needed(spec, fewest)
}

# An HPA that is downscaled, or leaves its minimum out, counts as zero, which clears nothing.
_minimum(scaler) := hpa.spec.minReplicas if {
	hpa := data.inventory.namespace[input.review.namespace]["autoscaling/v2"].HorizontalPodAutoscaler[scaler]
	not hpa.metadata.annotations["downscaler/original-replicas"]
} else := 0

# Two selectors that want different values for a key share no pod.
_overlaps if {
	input.parameters.rules["pdb-overlap"][review.phase]
	stored := data.inventory.namespace[input.review.namespace]["policy/v1"].PodDisruptionBudget
	key := _key
	value := object.get(input.review.object.spec.selector.matchLabels, key, null)
	values := [other | other := stored[_].spec.selector.matchLabels[key]]
	own := [1 | stored[input.review.name].spec.selector.matchLabels[key] == value]
	[count(values), [1 | values[_] == value]] != [count(stored), own]
}

_may_be_unscalable if {
	input.parameters.rules["pdb-unscalable-owner"][review.phase]
	budget.needs_scale(input.review.object.spec)
	some [version, kind] in [["apps/v1", "DaemonSet"], ["batch/v1", "CronJob"], ["batch/v1", "Job"]]
	data.inventory.namespace[input.review.namespace][version][kind]
}

# The label that most likely tells this app from the others in its namespace.
_key := "app.kubernetes.io/name" if {
	input.review.object.spec.selector.matchLabels["app.kubernetes.io/name"]
} else := key if {
	key := min(object.keys(input.review.object.spec.selector.matchLabels))
} else := ""
