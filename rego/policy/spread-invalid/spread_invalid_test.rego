package policy.spread_invalid_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "spread-invalid"

_own := {"labelSelector": {"matchLabels": make.app}}

_zone := "topology.kubernetes.io/zone"

_invalid(index, flaw, fix) := {run.violation(_id, field, problem, fix)} if {
	field := sprintf("spec.template.spec.topologySpreadConstraints.%d", [index])
	problem := sprintf("Deployment shop/web has a spread constraint on %s %s, so its pods cannot be created", [_zone, flaw])
}

_opted_in := [make.namespace({"evenkeel/spread": "true"}, {})]

_unnamed(replicas) := make.labelled(
	make.workload("Deployment", "web", {"run": "web"}, {"replicas": replicas}),
	{"app.kubernetes.io/name": "web"},
)

test_flaws[flaw] if {
	some [more, flaw, fix] in [
		[{"matchLabelKeys": ["app"]}, "with app in both labelSelector and matchLabelKeys", "Keep it in one."],
		[{"labelSelector": null, "matchLabelKeys": ["app"]}, "with matchLabelKeys but no labelSelector", "Add labelSelector: {}."],
		[{"minDomains": 3}, "with minDomains but not DoNotSchedule", "Remove minDomains."],
		[{"maxSkew": 0}, "without a positive maxSkew", "Set maxSkew: 1."],
		[{"whenUnsatisfiable": "Never"}, "without a valid whenUnsatisfiable", "Use ScheduleAnyway or DoNotSchedule."],
	]
	run.create(_id, make.spread(make.web(1), [make.constraint(_zone, object.union(_own, more))]), []) == _invalid(0, flaw, fix)
}

test_repeated_entry if {
	entry := make.constraint(_zone, _own)
	want := _invalid(1, "that repeats an earlier one", "Keep one entry for each key and whenUnsatisfiable.")
	run.create(_id, make.spread(make.web(3), [entry, entry]), []) == want
	hard := object.union(entry, {"whenUnsatisfiable": "DoNotSchedule"})
	run.create(_id, make.spread(make.web(3), [entry, hard]), []) == set()
}

test_nothing_to_spread_by if {
	run.create(_id, _unnamed(3), _opted_in) == {run.violation(
		_id, "spec.template.metadata.labels",
		"Deployment shop/web can run 3 pods, but its pod template has no label to spread them by (app.kubernetes.io/name or app)",
		`Add one, or opt out with the label evenkeel/mutate: "false".`,
	)}
	run.create(_id, _unnamed(1), _opted_in) == set()
	run.create(_id, _unnamed(3), []) == set()
}

test_own_entries_leave_nothing_to_inject if {
	entries := [make.constraint(key, {"labelSelector": {"matchLabels": {"run": "web"}}}) | some key in data.lib.spread.keys]
	keep := {"injection": {"modes": {_zone: "keep"}}}
	run.audit_with(_id, make.spread(_unnamed(3), entries), _opted_in, keep) == set()
}

test_entry_that_the_pods_never_get if {
	named := make.workload("Deployment", "web", {"app.kubernetes.io/name": "web"}, {})
	key := "app.kubernetes.io/name"
	both := make.constraint(_zone, {"labelSelector": {"matchLabels": {key: "web"}}, "matchLabelKeys": [key]})
	run.audit_with(_id, make.spread(named, [both]), _opted_in, {"injection": {"target": "pods"}}) == set()
}
