package policy.pdb_missing_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "pdb-missing"

test_floor_of_two if {
	run.audit(_id, make.web(1), [make.hpa(2)]) == {run.violation(
		_id, "spec.replicas",
		"Deployment shop/web runs 2 or more pods with no PDB, so a drain may evict them all at once",
		"Add a PDB with maxUnavailable: 1.",
	)}
}

test_one_pod if run.audit(_id, make.web(1), []) == set()

test_covered if run.audit(_id, make.web(3), [make.pdb({"maxUnavailable": 1})]) == set()
