package entry_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "pdb-zero-budget"

_zero := make.pdb({"maxUnavailable": 0})

# open-policy-agent/gatekeeper#1520
test_object_being_deleted if {
	dying := make.with_metadata(_zero, {"deletionTimestamp": "2026-01-01T00:00:00Z"})
	run.update(_id, make.pdb({"maxUnavailable": 1}), dying, []) == set()
	run.review(_id, {"operation": "DELETE", "object": _zero}, [], {}) == set()
}

test_excluded_namespace_reports_nothing if {
	run.audit_with(_id, _zero, [], {"rules": {_id: {"excludeNamespaces": ["*op"]}}}) == set()
}

test_rule_runs_only_for_its_kinds_in_this_phase if {
	run.audit_with(_id, _zero, [], {"rules": {_id: {"audit": ["Deployment"]}}}) == set()
}

test_each_finding_goes_to_one_constraint[[report, namespace]] if {
	some [report, namespace, findings] in [
		["enforced", "shop", 1], ["enforced", "kube-system", 0],
		["exempt", "shop", 0], ["exempt", "kube-system", 1],
	]
	count(run.audit_with(_id, make.with_metadata(_zero, {"namespace": namespace}), [], {"report": report})) == findings
}
