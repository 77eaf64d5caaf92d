# METADATA
# title: The downscaler
# description: kube-downscaler lowers counts outside working hours, and keeps the usual count in an annotation.
package lib.downscaler

import data.lib.inventory

# METADATA
# description: The annotation that holds the usual count.
annotation := "downscaler/original-replicas"

# METADATA
# description: The object's usual count, or `current` when it has no whole number in the annotation.
original(id, current) := round(to_number(text)) if {
	text := inventory.get(id).metadata.annotations[annotation]
	regex.match(`^[0-9]{1,9}$`, text)
} else := current

# METADATA
# description: The downscaler has changed this object, and will change it back.
holds(id) if is_string(inventory.get(id).metadata.annotations[annotation])
