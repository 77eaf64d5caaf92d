# METADATA
# title: Searching the inventory
# description: |
#   Which workloads a selector selects, and which PDBs select a workload. Each search first makes one
#   cheap pass over the namespace, which sets the cost of a review, and then tests what is left in full.
package lib.search

import data.lib.inventory
import data.lib.pods
import data.lib.review

# METADATA
# description: |
#   A label that every selected template must carry, as [key, set of values].
#   A value that is part of the PDB's name is likely to be the rarest.
anchor(pod_selector, name) := [key, {pod_selector.matchLabels[key]}] if {
	[_, key] := max([[contains(name, value), key] |
		some key, value in pod_selector.matchLabels
		not key in pods.controller_keys
	])
} else := max([[requirement.key, {value | some value in requirement.values}] |
	some requirement in pod_selector.matchExpressions
	requirement.operator == "In"
	not requirement.key in pods.controller_keys
])

# METADATA
# description: The workloads that a PDB's selector selects.
workloads(pod_selector, name) := {workload |
	some workload in (_candidates(pod_selector, name) | {review.subject | pods.controller_labels[input.review.kind.kind]})
	pods.selects(pod_selector, workload)
}

_candidates(pod_selector, name) := {[kind, found] |
	some kind in _stored_kinds
	some found in carrying(kind, key, values, required)
} if {
	[key, values] := anchor(pod_selector, name)
	required := object.remove(object.get(pod_selector, "matchLabels", {}), pods.controller_keys)
} else := {[kind, found] |
	some kind in _stored_kinds
	some found in object.keys(inventory.stored(kind))
}

_stored_kinds := [kind |
	some version, kind
	data.inventory.namespace[review.namespace][version][kind]
	pods.controller_labels[kind]
]

# METADATA
# description: The names of one kind's workloads whose templates may have the anchor and the required labels.
carrying(kind, key, values, required) := object.keys(inventory.stored(kind)) if {
	kind in {"CronJob", "Pod", "Rollout"}
} else := [name |
	stored := inventory.stored(kind)
	values[stored[name].spec.template.metadata.labels[key]]
	object.subset(stored[name].spec.template.metadata.labels, required)
]

# METADATA
# description: The names of the stored PDBs that may select a pod of the workload.
budgets(workload) := budgets_admitting(pods.labels(workload)) | _by_ordinal(workload[0])

# A StatefulSet's pods each have labels of their own.
_by_ordinal(kind) := {name |
	kind == "StatefulSet"
	stored := inventory.stored("PodDisruptionBudget")
	some key in pods.ordinal_keys
	stored[name].spec.selector.matchLabels[key]
}

# METADATA
# description: The names of the stored PDBs that may select pods with these labels.
budgets_admitting(labels) := _unless_excluded(admitting, values) if {
	admitting := {name |
		stored := inventory.stored("PodDisruptionBudget")
		object.subset(labels, object.get(stored[name], ["spec", "selector", "matchLabels"], {}))
	}
	values := {key: {value} | some key, value in labels; value != "?"}
}

# Drops the PDBs that have an In requirement which none of a key's values meets.
_unless_excluded(names, values) := names if {
	count(names) <= 2
} else := names - {name |
	stored := inventory.stored("PodDisruptionBudget")
	requirement := stored[name].spec.selector.matchExpressions[_]
	requirement.operator == "In"
	offered := values[requirement.key]
	[1 | offered[requirement.values[_]]] == []
}

# METADATA
# description: The names of the stored PDBs that may select the same pods as this selector does.
rivals(pod_selector, name) := _unless_excluded(compatible, {key: values}) if {
	[key, values] := anchor(pod_selector, name)
	path := ["spec", "selector", "matchLabels", key]
	unset := min(values)
	compatible := {rival |
		stored := inventory.stored("PodDisruptionBudget")
		values[object.get(stored[rival], path, unset)]
	}
} else := object.keys(inventory.stored("PodDisruptionBudget"))
