package policy.placement_missing_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "placement-missing"

_lacks(what) := {run.violation(_id, "spec", problem, "Recreate the Pod.")} if {
	problem := sprintf("Pod shop/web lacks defaults that it should have got (%s)", [what])
}

_plain := [make.namespace({}, {})]

_bare := make.pod({}, {})

# open-policy-agent/gatekeeper#3776
test_created_while_the_webhook_was_down if run.audit(_id, _bare, _plain) == _lacks("nodeSelector tier; toleration role")

test_one_source_applies if {
	pool := {"evenkeel/pool": "gpu"}
	run.audit(_id, _bare, [make.namespace(pool, {})]) == _lacks("nodeSelector gpu; toleration gpu, role")
	run.audit(_id, _bare, [make.namespace(pool, {"selector": "a=1"})]) == _lacks("nodeSelector a; toleration gpu, role")
}

test_own_values_will_do if {
	run.audit(_id, make.pod({}, {"nodeSelector": {"tier": "own"}, "tolerations": [{"key": "role"}]}), _plain) == set()
}

# kubernetes/kubernetes#51788
test_daemon_gets_no_selector if run.audit(_id, make.pod({"pod-template-generation": "1"}, {}), _plain) == _lacks("toleration role")

test_pods_that_mutators_skip_or_that_have_ended[index] if {
	some index, change in [
		{"metadata": {"namespace": "kube-system"}},
		{"metadata": {"annotations": {"kubernetes.io/config.mirror": "a1"}}},
		{"status": {"phase": "Succeeded"}},
	]
	run.audit(_id, object.union(_bare, change), _plain) == set()
}
