# METADATA
# title: A workload's pods
# description: The labels that a workload's pods will carry, and which of those pods a selector selects.
package lib.pods

import data.lib.inventory
import data.lib.selector

# METADATA
# description: |
#   For each kind of workload, the labels that its controller adds to the template's.
#   "?" stands for a value that is not known beforehand; no valid selector can name it.
controller_labels := {
	"CronJob": {
		"batch.kubernetes.io/controller-uid": "?",
		"batch.kubernetes.io/job-name": "?",
		"controller-uid": "?",
		"job-name": "?",
	},
	"DaemonSet": {"controller-revision-hash": "?", "pod-template-generation": "?"},
	"Deployment": {"pod-template-hash": "?"},
	"Job": {"batch.kubernetes.io/controller-uid": "?", "controller-uid": "?"},
	"Pod": {},
	"ReplicaSet": {},
	"ReplicationController": {},
	"Rollout": {"rollouts-pod-template-hash": "?"},
	"StatefulSet": {
		"apps.kubernetes.io/pod-index": "?",
		"controller-revision-hash": "?",
		"statefulset.kubernetes.io/pod-name": "?",
	},
}

# METADATA
# description: Every key that a controller may add. A template that lacks one can still match on it.
controller_keys := {
	"apps.kubernetes.io/pod-index",
	"batch.kubernetes.io/controller-uid",
	"batch.kubernetes.io/job-completion-index",
	"batch.kubernetes.io/job-name",
	"controller-revision-hash",
	"controller-uid",
	"job-name",
	"pod-template-generation",
	"pod-template-hash",
	"rollouts-pod-template-hash",
	"statefulset.kubernetes.io/pod-name",
}

# METADATA
# description: The keys whose value differs for each pod of a StatefulSet.
ordinal_keys := {"apps.kubernetes.io/pod-index", "statefulset.kubernetes.io/pod-name"}

# METADATA
# description: The labels of a workload's pods. Undefined for an object whose pods another object accounts for.
labels(workload) := object.union(_template_labels(workload[0], workload), controller_labels[workload[0]]) if {
	inventory.get(workload).metadata
	not _absent(workload[0], workload)
}

default _template_labels(_, _) := {}

_template_labels(kind, workload) := inventory.get(workload).spec.template.metadata.labels if {
	not kind in {"Job", "Rollout"}
	is_object(inventory.get(workload).spec.template.metadata.labels)
}

_template_labels("Pod", workload) := _map(workload, ["metadata", "labels"])

_template_labels("CronJob", workload) := _map(workload, ["spec", "jobTemplate", "spec", "template", "metadata", "labels"])

_template_labels("Job", workload) := object.union_n([own, named, indexed]) if {
	job := inventory.get(workload)
	own := _map(workload, ["spec", "template", "metadata", "labels"])
	named := {key: workload[1] | not job.spec.manualSelector; some key in ["batch.kubernetes.io/job-name", "job-name"]}
	indexed := {"batch.kubernetes.io/job-completion-index": "batch.kubernetes.io/job-completion-index" | job.spec.completionMode == "Indexed"}
}

# A workloadRef lends its template. If that object is unknown, the Rollout's selector says the least.
_template_labels("Rollout", workload) := object.union_n([
	_map(workload, ["spec", "selector", "matchLabels"]),
	_map([object.get(ref, "kind", ""), object.get(ref, "name", "")], ["spec", "template", "metadata", "labels"]),
	_map(workload, ["spec", "template", "metadata", "labels"]),
	_map(workload, ["spec", "strategy", "canary", "stableMetadata", "labels"]),
	_map(workload, ["spec", "strategy", "blueGreen", "activeMetadata", "labels"]),
]) if {
	ref := _map(workload, ["spec", "workloadRef"])
}

_map(id, path) := value if {
	value := object.get(inventory.get(id), path, null)
	is_object(value)
} else := {}

_absent(_, workload) if is_string(inventory.get(workload).metadata.deletionTimestamp)

_absent("ReplicaSet", workload) if inventory.get(workload).metadata.ownerReferences[_].controller

_absent("ReplicationController", workload) if inventory.get(workload).metadata.ownerReferences[_].controller

_absent("Pod", workload) if inventory.get(workload).metadata.ownerReferences[_].controller

# `helm template` prints hook Pods, which are not part of the running release.
_absent("Pod", workload) if inventory.get(workload).metadata.annotations["helm.sh/hook"]

_absent("Job", workload) if inventory.get(workload).metadata.ownerReferences[_].kind == "CronJob"

# METADATA
# description: The selector selects some pod that the workload has or could have.
selects(pod_selector, workload) if {
	selector.matches(pod_selector, labels(workload))
} else if {
	workload[0] == "StatefulSet"
	selected(pod_selector, workload, _most_ordinals) > 0
}

# METADATA
# description: How many of the workload's first `total` pods the selector selects.
selected(pod_selector, workload, total) := count([index |
	some index in _ordinals(pod_selector, workload, total)
	selector.matches(pod_selector, object.union(labels(workload), {
		"apps.kubernetes.io/pod-index": format_int(index, 10),
		"statefulset.kubernetes.io/pod-name": sprintf("%s-%d", [workload[1], index]),
	}))
]) + unnamed if {
	workload[0] == "StatefulSet"
	selector.keys(pod_selector) & ordinal_keys != set()

	# The pods whose ordinal the selector does not name all fare alike.
	unnamed := sum([(total - count(_ordinals(pod_selector, workload, total))) | selector.matches(pod_selector, labels(workload))])
} else := total if {
	selector.matches(pod_selector, labels(workload))
} else := 0

_most_ordinals := 2147483647

# The ordinals among the first `total` that the selector's values could name.
_ordinals(pod_selector, workload, total) := {index |
	start := object.get(inventory.get(workload), ["spec", "ordinals", "start"], 0)
	walk(pod_selector, [_, value])
	some digits in regex.find_n(`[0-9]{1,9}$`, value, 1)
	index := round(to_number(digits))
	index >= start
	index < start + total
}
