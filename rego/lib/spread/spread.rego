# METADATA
# title: A workload's spread
# description: The reviewed workload's spread constraints, and whether the mutators inject any.
# custom:
#   parameters:
#     injection:
#       description: What the spread mutators add, and to what.
#       type: object
#       properties:
#         target: {type: string, enum: [workloads, pods]}
#         namespaces: {type: array, items: {type: string}}
#         labelKeys: {type: array, items: {type: string}}
#         modes:
#           description: For each injected topology key, override or keep.
#           type: object
#           additionalProperties: {type: string}
#         selector:
#           description: The label selector that the mutators match on.
#           type: object
#           x-kubernetes-preserve-unknown-fields: true
package lib.spread

import data.lib.exemption
import data.lib.pods
import data.lib.replicas
import data.lib.review
import data.lib.selector

# METADATA
# description: The topology keys that count as spreading.
keys := {"kubernetes.io/hostname", "topology.kubernetes.io/zone"}

# METADATA
# description: The labels of the workload's pods. Undefined if another object owns it or holds its template.
labels := pods.labels(review.subject) if input.review.object.spec.template

# METADATA
# description: The template's spread constraints.
constraints := [constraint | some constraint in input.review.object.spec.template.spec.topologySpreadConstraints]

# METADATA
# description: The path of one constraint, for a finding.
field(index) := sprintf("spec.template.spec.topologySpreadConstraints.%d", [index])

# METADATA
# description: The most pods that the workload can run, if that is two or more.
ceiling := most if {
	most := max([replicas.of(review.subject)[level] | some level in ["floor", "ceiling"]])
	most >= 2
}

# METADATA
# description: The mutators add a constraint to this workload or to its pods.
injected if {
	input.review.kind.kind in {"Deployment", "StatefulSet"}
	_opted_in
	not exemption.namespace_exempt
	selector.matches(input.parameters.injection.selector, _matched_labels)
	some key, mode in input.parameters.injection.modes
	not _keeps_own(key, mode)
}

_opted_in if review.namespace_object.metadata.labels["evenkeel/spread"] == "true"

_opted_in if review.in_namespaces(input.parameters.injection.namespaces)

_matched_labels := labels if input.parameters.injection.target == "pods"

else := input.review.object.metadata.labels

_keeps_own(key, "keep") if {
	some constraint in constraints
	constraint.topologyKey == key
	not ours(constraint)
}

# METADATA
# description: The constraint has the shape that the mutators inject.
ours(constraint) if {
	constraint.labelSelector == {}
	constraint.matchLabelKeys == input.parameters.injection.labelKeys
}
