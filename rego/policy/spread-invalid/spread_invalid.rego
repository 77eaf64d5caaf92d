# METADATA
# title: The spread constraints cannot work
# description: |
#   Kubernetes would reject the workload or each of its pods; or spread is injected into a template that
#   has none of the labels it counts pods by, which packs the pods together.
# custom:
#   action: deny
#   fix: Correct the constraint as the message says, or add one of spread.labelKeys to the pod template.
#   audit: [scalable]
#   admission: {always: [scalable]}
#   reads: [autoscalers]
#   related: true
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       template:
#         metadata: {labels: {app: web}}
#         spec:
#           topologySpreadConstraints:
#             - maxSkew: 1
#               topologyKey: kubernetes.io/hostname
#               whenUnsatisfiable: ScheduleAnyway
#               labelSelector: {matchLabels: {app: web}}
#               matchLabelKeys: [app]
package policy.spread_invalid

import data.lib.result
import data.lib.review
import data.lib.selector
import data.lib.spread

findings contains result.finding(review.subject, spread.field(index), problem, fix, {"affects": {problem}}) if {
	spread.constraints != []
	spread.labels
	some [index, flaw, fix] in _flaws
	not _replaced(index)

	key := object.get(spread.constraints[index], "topologyKey", "no key")
	problem := sprintf("has a spread constraint on %v %s, so its pods cannot be created", [key, flaw])
}

findings contains result.finding(review.subject, "spec.template.metadata.labels", problem, fix, {}) if {
	count([key | some key in input.parameters.injection.labelKeys; spread.labels[key]]) == 0
	spread.injected

	problem := sprintf(
		"can run %v pods, but its pod template has no label to spread them by (%s)",
		[spread.ceiling, concat(" or ", input.parameters.injection.labelKeys)],
	)
	fix := `Add one, or opt out with the label evenkeel/mutate: "false".`
}

_flaws contains [index, "that repeats an earlier one", "Keep one entry for each key and whenUnsatisfiable."] if {
	some index, constraint in spread.constraints
	some earlier in array.slice(spread.constraints, 0, index)
	earlier.topologyKey == constraint.topologyKey
	earlier.whenUnsatisfiable == constraint.whenUnsatisfiable
}

_flaws contains [index, "with matchLabelKeys but no labelSelector", "Add labelSelector: {}."] if {
	some index, constraint in spread.constraints
	constraint.matchLabelKeys[0]
	object.get(constraint, "labelSelector", null) == null
}

# Kubernetes 1.34 accepts such a workload, and then rejects every pod.
_flaws contains [index, sprintf("with %s in both labelSelector and matchLabelKeys", [key]), "Keep it in one."] if {
	some index, constraint in spread.constraints
	constraint.labelSelector != {}
	some key in selector.keys(constraint.labelSelector)
	key in constraint.matchLabelKeys
	spread.labels[key]
}

_flaws contains [index, "with minDomains but not DoNotSchedule", "Remove minDomains."] if {
	some index, constraint in spread.constraints
	is_number(constraint.minDomains)
	constraint.whenUnsatisfiable != "DoNotSchedule"
}

_flaws contains [index, "without a positive maxSkew", "Set maxSkew: 1."] if {
	some index, constraint in spread.constraints
	object.get(constraint, "maxSkew", 0) < 1
}

_flaws contains [index, "without a valid whenUnsatisfiable", "Use ScheduleAnyway or DoNotSchedule."] if {
	some index, constraint in spread.constraints
	not object.get(constraint, "whenUnsatisfiable", "") in {"DoNotSchedule", "ScheduleAnyway"}
}

# With target: pods, the template keeps an entry that its pods never get.
_replaced(index) if {
	input.parameters.injection.target == "pods"
	input.parameters.injection.modes[spread.constraints[index].topologyKey] == "override"
	spread.injected
}
