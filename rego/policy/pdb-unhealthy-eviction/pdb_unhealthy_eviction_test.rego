package policy.pdb_unhealthy_eviction_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "pdb-unhealthy-eviction"

test_default_policy if {
	run.create(_id, make.pdb({"maxUnavailable": 1}), []) == {run.violation(
		_id, "spec.unhealthyPodEvictionPolicy",
		"PDB shop/web keeps pods that are not Ready from being evicted, so a crash loop blocks a drain",
		"Set unhealthyPodEvictionPolicy: AlwaysAllow.",
	)}
}

test_always_allow if run.create(_id, make.pdb({"unhealthyPodEvictionPolicy": "AlwaysAllow"}), []) == set()
