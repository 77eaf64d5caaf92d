# METADATA
# title: Findings
# description: The one shape of a finding, and its wording as a Gatekeeper violation.
package lib.result

import data.lib.review

# METADATA
# description: |
#   A finding about `subject`, a [kind, name] pair. `field` is the dotted path of the offending field.
#   `problem` follows the subject's name in a sentence; details in it go in one pair of parentheses.
#   `extra` may set:
#   - `severity` (a number) and `affects` (a set): an update is reported only if either one grows;
#   - `milder_than`: the packages of rules whose finding this one improves on;
#   - `hint`: a further sentence for whoever made the write.
finding(subject, field, problem, fix, extra) := object.union(
	{"subject": subject, "field": field, "problem": problem, "fix": fix, "severity": 0, "affects": set()},
	extra,
)

# METADATA
# description: The violation for a finding. `exempt` is empty, or says why the finding is not enforced.
violation(id, found, exempt) := {
	"msg": concat(" ", [part | some part in parts; part != ""]),
	"details": {"rule": id, "field": found.field, "fix": found.fix, "exempt": exempt},
} if {
	parts := [
		_fit(sprintf("%s: %s %s. %s", [id, _title(found.subject), found.problem, found.fix])),
		object.get(found, "hint", ""),
		_exempt_note(exempt),
	]
}

# METADATA
# description: Up to three names, sorted, for a message.
listed(names) := concat(", ", sort(names)) if count(names) <= 3

else := sprintf("%s and %d more", [concat(", ", array.slice(sort(names), 0, 2)), count(names) - 2])

# METADATA
# description: The short name of a kind.
short(kind) := object.get({"PodDisruptionBudget": "PDB", "HorizontalPodAutoscaler": "HPA"}, kind, kind)

_title([kind, name]) := sprintf("Namespace %s", [name]) if kind == "Namespace"

else := sprintf("%s %s/%s", [short(kind), review.namespace, name])

# Gatekeeper's audit keeps 256 bytes of a message, so long details move behind the fix.
_fit(message) := concat("", [replace(message, details, ""), details]) if {
	count(message) > 256
	[details] := regex.find_n(` \([^)]*\)`, message, 1)
} else := message

_exempt_note(exempt) := sprintf("Exempt: %s.", [exempt.reason])

_exempt_note(exempt) := "" if exempt == {}
