# METADATA
# title: A replicated workload is not spread
# description: |
#   The workload can run two or more pods, and has neither a spread constraint nor anti-affinity on the
#   hostname or zone key. One node or zone failing may take all of its pods.
# custom:
#   action: warn
#   fix: Add a topologySpreadConstraints entry for topology.kubernetes.io/zone and one for kubernetes.io/hostname.
#   audit: [scalable]
#   admission: {always: [scalable]}
#   reads: [autoscalers]
#   related: true
#   example: |
#     apiVersion: apps/v1
#     kind: Deployment
#     metadata: {name: web}
#     spec:
#       replicas: 3
#       template: {metadata: {labels: {app: web}}}
package policy.spread_missing

import data.lib.result
import data.lib.review
import data.lib.selector
import data.lib.spread

findings contains result.finding(review.subject, "spec.template.spec", problem, fix, {}) if {
	not _constrained
	spread.labels
	not _repels_itself
	not _pods_get_spread

	problem := sprintf("can run %v pods but does not spread them over nodes or zones", [spread.ceiling])
	fix := "Add topologySpreadConstraints for topology.kubernetes.io/zone and kubernetes.io/hostname."
}

_constrained if input.review.object.spec.template.spec.topologySpreadConstraints[_].topologyKey in spread.keys

_pods_get_spread if {
	input.parameters.injection.target == "pods"
	spread.injected
}

_repels_itself if {
	some term in _terms
	term.topologyKey in spread.keys
	selector.matches(term.labelSelector, spread.labels)
	not _only_elsewhere(term)
}

_terms contains term if some term in _anti_affinity.requiredDuringSchedulingIgnoredDuringExecution

_terms contains term.podAffinityTerm if some term in _anti_affinity.preferredDuringSchedulingIgnoredDuringExecution

_anti_affinity := input.review.object.spec.template.spec.affinity.podAntiAffinity

_only_elsewhere(term) if {
	count(term.namespaces) > 0
	not review.namespace in term.namespaces
	not term.namespaceSelector
}
