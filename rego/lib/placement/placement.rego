# METADATA
# title: A Pod's defaults
# description: The tolerations and node selector that the mutators give the reviewed Pod.
# custom:
#   parameters:
#     placement:
#       description: The keys that the mutators add. A Pod's own values always win, so only keys are compared.
#       type: object
#       properties:
#         annotation: {type: string}
#         default: &keys
#           type: object
#           properties:
#             nodeSelector: {type: array, items: {type: string}}
#             tolerations: {type: array, items: {type: string}}
#         pools: {type: object, additionalProperties: *keys}
package lib.placement

import data.lib.exemption
import data.lib.labelset
import data.lib.review

# METADATA
# description: The Namespace's node-selector annotation, if it is not empty.
annotation := text if {
	text := review.namespace_object.metadata.annotations[input.parameters.placement.annotation]
	text != ""
}

# METADATA
# description: The way out of an annotation that does not parse.
annotation_fix := "Write the annotation as key=value,key2=value2."

# METADATA
# description: The mutators do not skip this Pod.
mutated if {
	not exemption.namespace_exempt
	object.get(input.review.object, ["metadata", "labels", "evenkeel/mutate"], "") != "false"
}

# METADATA
# description: The Pod belongs to a DaemonSet, whose pods must reach every node. Mutators can tell only by this label.
daemon if input.review.object.metadata.labels["pod-template-generation"]

# METADATA
# description: The node selector keys that the Pod should have, and lacks.
missing_selector contains key if {
	not daemon
	some key in _selector_keys
	not input.review.object.spec.nodeSelector[key]
}

# METADATA
# description: The toleration keys that the Pod should have, and lacks.
missing_tolerations := wanted - {toleration.key | some toleration in input.review.object.spec.tolerations} if {
	wanted := {key | some key in input.parameters.placement["default"].tolerations} | {key | some key in _pool.tolerations}
}

_pool := input.parameters.placement.pools[review.namespace_object.metadata.labels["evenkeel/pool"]]

_selector_keys := {key | not labelset.cause(annotation); some key in labelset.keys(annotation)} if annotation

else := found if {
	found := _pool.nodeSelector
} else := input.parameters.placement["default"].nodeSelector if review.namespace_object
