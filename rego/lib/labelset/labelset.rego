# METADATA
# title: Label sets as text
# description: Parses "k=v,k2=v2" as labels.ConvertSelectorToLabelsMap does.
package lib.labelset

# METADATA
# description: Why the text does not parse. Undefined if it does.
cause(text) := [_cause(pair) | some pair in split(text, ",")][0]

# METADATA
# description: The label keys in a text that parses.
keys(text) := {trim_space(split(pair, "=")[0]) | some pair in split(text, ",")}

_cause(pair) := sprintf("%q is not key=value", [pair]) if {
	count(split(pair, "=")) != 2
} else := sprintf("%q is not a valid label key", [key]) if {
	key := trim_space(split(pair, "=")[0])
	not _key(split(key, "/"))
} else := sprintf("%q is not a valid label value", [value]) if {
	value := trim_space(split(pair, "=")[1])
	value != ""
	not _name(value)
}

_key([name]) if _name(name)

_key([prefix, name]) if {
	count(prefix) <= 253
	regex.match(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`, prefix)
	_name(name)
}

_name(name) if regex.match(`^[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`, name)
