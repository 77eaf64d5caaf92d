# METADATA
# title: Budget arithmetic
# description: What a PDB's spec demands, as the disruption controller computes it.
package lib.budget

# METADATA
# description: The budget field that is set, as "minAvailable" or "maxUnavailable".
field(spec) := "maxUnavailable" if spec.maxUnavailable != null

else := "minAvailable" if spec.minAvailable != null

# METADATA
# description: The budget as a user wrote it.
text(spec) := sprintf("%s %v", [field(spec), spec[field(spec)]])

# METADATA
# description: No number of pods lets this budget allow an eviction.
# scope: document
zero(spec) if not field(spec)

zero(spec) if _scaled(spec.maxUnavailable, 100) == 0

zero(spec) if _percent(spec.minAvailable) >= 100

# METADATA
# description: The controller must ask each pod's owner for its scale. Only an integer minAvailable does without.
# scope: document
needs_scale(spec) if field(spec) == "maxUnavailable"

needs_scale(spec) if is_string(spec.minAvailable)

# METADATA
# description: How many pods must stay healthy, when their owners' scales add up to `expected`.
needed(spec, expected) := spec.minAvailable if {
	is_number(spec.minAvailable)
} else := found if {
	found := _scaled(spec.minAvailable, expected)
} else := max([0, expected - _scaled(spec.maxUnavailable, expected)])

# METADATA
# description: The fewest pods with which a minAvailable budget allows an eviction.
fewest_pods(spec) := spec.minAvailable + 1 if is_number(spec.minAvailable)

else := ceil(100 / (100 - _percent(spec.minAvailable)))

# Kubernetes rounds percentages up, for both fields.
_scaled(value, total) := value if is_number(value)

else := ceil((_percent(value) * total) / 100)

_percent(value) := to_number(trim_suffix(value, "%")) if endswith(value, "%")
