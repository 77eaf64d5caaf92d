package policy.pdb_blocks_while_downscaled_test

import data.testkit.make_test as make
import data.testkit.run_test as run

_id := "pdb-blocks-while-downscaled"

_pdb := make.pdb({"minAvailable": 1})

_blocks(source) := {run.violation(_id, "spec.minAvailable", problem, "Use maxUnavailable: 1.")} if {
	problem := sprintf("PDB shop/web needs 1 of 1 pods while downscaled (minAvailable 1; %s 1), so none can be evicted then", [source])
}

# hjacobs/kube-downscaler#98
test_downscaled_hpa if {
	stored := [make.web(3), make.downscaled(make.hpa(1), "3")]
	run.create(_id, _pdb, stored) == _blocks("HPA web minReplicas")
	run.create("pdb-blocks-drain", _pdb, stored) == set()
}

test_downscaling_a_workload if {
	run.update(_id, make.web(3), make.downscaled(make.web(1), "3"), [_pdb]) == _blocks("Deployment web replicas")
	run.update(_id, make.web(3), make.downscaled(make.web(0), "3"), [_pdb]) == set()
}

test_keda_wakes_with_one_pod if {
	run.audit(_id, _pdb, [make.web(0), make.scaled_object({})]) == _blocks("ScaledObject web minReplicaCount")
}

test_not_when_it_always_blocks if run.audit(_id, _pdb, [make.web(1)]) == set()
