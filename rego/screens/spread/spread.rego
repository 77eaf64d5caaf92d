# METADATA
# title: Screen for the spread rules
# description: Clears a workload whose spread constraints are all plainly sound. It never finds fault.
package screens.spread

import data.lib.spread

# METADATA
# description: The rules that have nothing to report on a review that is `clear`.
rules := {"spread-ineffective", "spread-invalid", "spread-missing"}

# METADATA
# description: Each constraint is valid, has a key of its own, and counts the workload's pods.
clear if {
	input.review.kind.kind in {"Deployment", "StatefulSet"}
	template := input.review.object.spec.template
	template.metadata.labels[input.parameters.injection.labelKeys[_]]
	sound := {constraint.topologyKey |
		some constraint in template.spec.topologySpreadConstraints
		constraint.maxSkew >= 1
		constraint.whenUnsatisfiable in {"DoNotSchedule", "ScheduleAnyway"}
		not constraint.minDomains
		_counts_own_pods(constraint)
	}
	count(sound) == count(template.spec.topologySpreadConstraints)
	sound & spread.keys != set()
}

_counts_own_pods(constraint) if {
	spread.ours(constraint)
} else if {
	not constraint.matchLabelKeys
	not constraint.labelSelector.matchExpressions
	constraint.labelSelector.matchLabels != {}
	object.subset(input.review.object.spec.template.metadata.labels, constraint.labelSelector.matchLabels)
}
