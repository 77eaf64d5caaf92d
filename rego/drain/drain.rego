# METADATA
# title: Live drain verdicts
# description: |
#   What `evenkeel audit` concludes about one PDB from its status and its pods, as the Eviction API would.
#   Besides a review of the PDB, the input has `pods` and `blocking`, the PDB's findings that block a drain.
package drain

import data.lib.exemption
import data.lib.review

# METADATA
# entrypoint: true
outcome := object.union(_verdict, {"refused": _refused, "fix": _fixes[_verdict.verdict]})

_fixes := {
	"blocked by its spec": "Loosen the PDB, narrow its selector, or run more pods.",
	"blocked now by unhealthy pods": "Repair the pods, or set unhealthyPodEvictionPolicy: AlwaysAllow.",
	"blocked on purpose by an operator": "Cordon the node and let the operator move its pods.",
	"fine": "",
	"unknown": "See that kube-controller-manager is running, and audit again.",
}

_verdict := {"verdict": "unknown", "reason": "the disruption controller has not seen the current spec"} if {
	_stale
} else := {"verdict": "fine", "reason": ""} if {
	not _trouble
} else := {"verdict": "blocked on purpose by an operator", "reason": exempt.reason, "exempt": true} if {
	exempt := exemption.of("pdb-blocks-drain", review.subject)
	exempt.by == "operator"
} else := {"verdict": "blocked by its spec", "reason": concat(", ", input.blocking)} if {
	input.blocking != []
} else := {"verdict": "blocked by its spec", "reason": "a pod is under more than one PDB"} if {
	some pod in input.pods
	pod.name in _refused
	pod.budgets > 1
} else := {"verdict": "blocked by its spec", "reason": condition.message} if {
	some condition in input.review.object.status.conditions
	condition.reason == "SyncFailed"
} else := {"verdict": "blocked now by unhealthy pods", "reason": reason} if {
	_status("currentHealthy") < _status("expectedPods")
	reason := sprintf("only %d of %d pods are Ready", [_status("currentHealthy"), _status("expectedPods")])
} else := {"verdict": "blocked by its spec", "reason": "no eviction is allowed, though every pod is Ready"}

_trouble if count(_refused) > 0

# The workloads are above their floor for now.
_trouble if {
	input.blocking != []
	input.pods != []
}

_refused contains pod.name if {
	some pod in input.pods

	# kubectl drain leaves these pods alone, and the API lets the rest go without asking the PDB.
	not pod.daemon
	not pod.terminating
	not pod.phase in {"Failed", "Pending", "Succeeded"}
	_refuses(pod)
}

_refuses(pod) if pod.budgets > 1

_refuses(pod) if {
	_exhausted
	not _dispensable(pod)
}

_exhausted if _stale

_exhausted if _status("disruptionsAllowed") <= 0

_dispensable(pod) if {
	not pod.ready
	input.review.object.spec.unhealthyPodEvictionPolicy == "AlwaysAllow"
}

_dispensable(pod) if {
	not pod.ready
	_status("desiredHealthy") > 0
	_status("currentHealthy") >= _status("desiredHealthy")
}

_stale if _status("observedGeneration") < input.review.object.metadata.generation

_status(field) := object.get(input.review.object, ["status", field], 0)

# METADATA
# description: |
#   The one node or zone that all of a workload's running pods share. The input has `pods`, and `zones`,
#   the number of zones in the cluster: sharing the only zone is no fault.
# entrypoint: true
crowded := {"topology": "node", "value": node} if {
	count(_running) > 1
	[node] := sort({pod.node | some pod in _running})
} else := {"topology": "zone", "value": zone} if {
	count(_running) > 1
	input.zones > 1
	[zone] := sort({pod.zone | some pod in _running})
	zone != ""
}

_running := [pod | some pod in input.pods; pod.phase == "Running"; not pod.terminating; not pod.daemon]
