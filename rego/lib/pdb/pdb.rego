# METADATA
# title: One PDB
# description: What a PDB, given by name, covers and demands.
package lib.pdb

import data.lib.budget
import data.lib.downscaler
import data.lib.inventory
import data.lib.pods
import data.lib.replicas
import data.lib.result
import data.lib.search

# METADATA
# description: The PDB as a [kind, name] pair.
id(name) := ["PodDisruptionBudget", name]

# METADATA
# description: The PDB's spec. Undefined without a selector, for then it selects nothing.
spec(name) := found if {
	found := inventory.get(["PodDisruptionBudget", name]).spec
	is_object(found.selector)
}

# METADATA
# description: The path of the budget field, for a finding.
field(name) := found if {
	found := concat(".", ["spec", budget.field(spec(name))])
} else := "spec"

# METADATA
# description: The workloads that the PDB selects, whether or not they have pods.
members(name) := search.workloads(spec(name).selector, name)

# METADATA
# description: The workload has pods, or will have.
runs(workload) if not _idle(workload)

_idle(workload) if {
	counts := replicas.of(workload)
	counts.floor + counts.lowest == 0
}

_idle(workload) if inventory.get(workload).spec.suspend == true

# METADATA
# description: The selected workloads whose pods the disruption controller cannot ask an owner's scale for.
unscalable(name) := {workload |
	some workload in members(name)
	workload[0] in {"CronJob", "DaemonSet", "Job"}
	runs(workload)
}

# METADATA
# description: |
#   The selected workloads that add an unknown number of pods to the sum. A CronJob is not among them,
#   since the budget has to hold between its runs.
uncounted(name) := {workload |
	some workload in members(name)
	not replicas.of(workload)
	_uncounted(workload[0], workload, name)
}

_uncounted(kind, _, _) if kind in replicas.scalable

_uncounted(kind, workload, name) if {
	kind in {"DaemonSet", "Job"}
	not budget.needs_scale(spec(name))
	runs(workload)
	not _finished(workload)
}

_finished(job) if {
	some condition in inventory.get(job).status.conditions
	condition.type in {"Complete", "Failed"}
	condition.status == "True"
}

# METADATA
# description: |
#   The PDB's status with every known pod Ready and each workload at `level`, a key of `replicas.of`.
#   The controller expects an owner's whole scale, even where the selector takes only some of its pods.
tally(name, level) := {"healthy": healthy, "expected": expected, "needed": budget.needed(found, expected)} if {
	found := spec(name)
	shares := [[_share(found.selector, workload, total), total] |
		some workload in members(name)
		total := replicas.of(workload)[level]
	]
	healthy := sum([share[0] | some share in shares]) + count([1 | members(name)[["Pod", _]]])
	expected := sum([share[1] | some share in shares; share[0] > 0])
}

_share(pod_selector, workload, total) := pods.selected(pod_selector, workload, total) if {
	workload[0] == "StatefulSet"
} else := total

# METADATA
# description: How many pods the PDB lacks to allow one eviction. Undefined if it lacks none, or has no pod to block.
shortfall(name, level) := (counted.needed - counted.healthy) + 1 if {
	counted := tally(name, level)
	counted.healthy <= counted.needed
	counted.healthy > 0
	not budget.zero(spec(name))
	not parked(name)
}

# METADATA
# description: The downscaler has rewritten the PDB for the hours that its workloads are at zero.
parked(name) if {
	downscaler.holds(id(name))
	every workload in members(name) {
		not _awake(workload)
	}
}

_awake(workload) if replicas.of(workload).lowest > 0

# METADATA
# description: The budget and where the pod count comes from, for a message.
details(name, level) := sprintf("%s; %s", [budget.text(spec(name)), result.listed(sources)]) if {
	sources := [_source(workload, level) | some workload in members(name)]
}

_source(workload, level) := sprintf("%s %s %s %v", [result.short(kind), name, counts.field, counts[level]]) if {
	counts := replicas.of(workload)
	[kind, name] := counts.source
} else := concat(" ", workload)
