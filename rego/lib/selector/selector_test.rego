package lib.selector_test

import data.lib.selector

test_requirement[[operator, key]] if {
	some [operator, key, want] in [
		["In", "app", true], ["In", "tier", false], ["In", "absent", false],
		["NotIn", "app", false], ["NotIn", "tier", true], ["NotIn", "absent", true],
		["Exists", "app", true], ["Exists", "absent", false],
		["DoesNotExist", "app", false], ["DoesNotExist", "absent", true],
		["Gt", "app", false],
	]
	expressions := {"matchExpressions": [{"key": key, "operator": operator, "values": ["web"]}]}
	matched := [true | selector.matches(expressions, {"app": "web", "tier": "front"})]
	matched == [true] == want
}

test_absent_selects_nothing_and_empty_everything if {
	not selector.matches(null, {})
	selector.matches({}, {})
	selector.matches({"matchLabels": null}, {"app": "web"})
}
