package policy.pdb_count_unknown_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "pdb-count-unknown"

_agent := make.workload("DaemonSet", "agent", make.app, {})

test_daemon_set_decides if {
	run.audit(_id, make.pdb({"minAvailable": 2}), [_agent, make.web(1)]) == {run.violation(
		_id, "spec.minAvailable",
		"PDB shop/web has minAvailable 2, and whether it blocks depends on pods that cannot be counted (DaemonSet agent)",
		"Confirm it with evenkeel audit, or select only workloads that have a replica count.",
	)}
}

test_known_pods_suffice if run.audit(_id, make.pdb({"minAvailable": 2}), [_agent, make.web(3)]) == set()

test_any_pod_suffices if run.audit(_id, make.pdb({"minAvailable": 0}), [_agent]) == set()
