package policy.spread_ineffective_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "spread-ineffective"

_spread(more) := make.spread(make.web(3), [make.constraint("rack", more)])

_ineffective(flaw) := {run.violation(_id, "spec.template.spec.topologySpreadConstraints.0", problem, fix)} if {
	problem := sprintf("Deployment shop/web has a spread constraint on rack whose selector %s, so it spreads nothing", [flaw])
	fix := "Give it a labelSelector that matches the pod template's labels."
}

# kubernetes/kubernetes#97068
test_absent if run.create(_id, _spread({}), []) == _ineffective("is absent")

test_empty if {
	run.create(_id, _spread({"labelSelector": {}}), []) == _ineffective("is empty")
	run.create(_id, _spread({"labelSelector": {}, "matchLabelKeys": ["team"]}), []) == _ineffective("is empty")
}

test_misses if {
	run.create(_id, _spread({"labelSelector": {"matchLabels": {"app": "db"}}}), []) == _ineffective("misses its own pods")
}

test_match_label_keys_fill_it[key] if {
	some key in ["app", "pod-template-hash"]
	run.create(_id, _spread({"labelSelector": {}, "matchLabelKeys": ["team", key]}), []) == set()
}

test_injected_entry_is_for_spread_invalid if {
	ours := make.constraint("rack", {"labelSelector": {}, "matchLabelKeys": run.parameters.injection.labelKeys})
	unnamed := make.labelled(make.workload("Deployment", "web", {"run": "web"}, {}), {"app.kubernetes.io/name": "web"})
	run.create(_id, make.spread(unnamed, [ours]), [make.namespace({"evenkeel/spread": "true"}, {})]) == set()
}
