# METADATA
# title: A Pod lacks its default tolerations or node selector
# description: |
#   Gatekeeper's mutating webhook fails open. A Pod that was created while it was down, or before the bundle
#   was installed, may be running on the wrong nodes.
# custom:
#   action: warn
#   fix: Recreate the Pod.
#   audit: [Pod]
#   related: true
#   example: |
#     # In a cluster. `evenkeel check` mutates a Pod first, so it never lacks them there.
#     apiVersion: v1
#     kind: Pod
#     metadata: {name: created-while-gatekeeper-was-down}
#     spec: {tolerations: []}
package policy.placement_missing

import data.lib.placement
import data.lib.result
import data.lib.review

findings contains result.finding(review.subject, "spec", problem, "Recreate the Pod.", {}) if {
	placement.mutated
	not _beyond_help
	lacking := [sprintf("%s %s", [what, result.listed(keys)]) |
		some what, keys in {"nodeSelector": placement.missing_selector, "toleration": placement.missing_tolerations}
		keys != set()
	]
	lacking != []

	problem := sprintf("lacks defaults that it should have got (%s)", [concat("; ", lacking)])
}

_beyond_help if input.review.object.status.phase in {"Failed", "Succeeded"}

_beyond_help if input.review.object.metadata.annotations["kubernetes.io/config.mirror"]
