package drain_test

import data.drain
import data.testkit.make_test as make

_pod := {"name": "a", "node": "n1", "zone": "z1", "phase": "Running", "ready": true, "budgets": 1}

_outcome(change, pod, blocking) := [found.verdict, found.reason, found.refused] if {
	status := {"observedGeneration": 1, "currentHealthy": 1, "desiredHealthy": 1, "expectedPods": 1, "disruptionsAllowed": 0}
	pdb := object.union_n([make.pdb({}), {"metadata": {"generation": 1}, "status": status}, change])
	found := drain.outcome with input as {
		"review": {"kind": {"kind": pdb.kind}, "object": pdb},
		"parameters": {"operators": ["cloudnative-pg"]},
		"pods": [object.union(_pod, pod)],
		"blocking": blocking,
	}
}

_fine := ["fine", "", set()]

_spare := {"status": {"disruptionsAllowed": 1}}

_spec := "blocked by its spec"

test_fine if _outcome(_spare, {}, []) == _fine

test_pods_that_a_drain_does_not_ask_about[pod] if {
	some pod in [{"daemon": true}, {"terminating": true}, {"phase": "Pending"}, {"ready": false}]
	_outcome({}, pod, []) == _fine
}

# kubernetes/kubernetes#72320
test_crash_looping_pods if {
	crashing := {"status": {"currentHealthy": 0}}
	_outcome(crashing, {"ready": false}, []) == ["blocked now by unhealthy pods", "only 0 of 1 pods are Ready", {"a"}]
	lenient := object.union(crashing, {"spec": {"unhealthyPodEvictionPolicy": "AlwaysAllow"}})
	_outcome(lenient, {"ready": false}, []) == _fine
}

test_blocked_by_its_spec if {
	_outcome({}, {}, []) == [_spec, "no eviction is allowed, though every pod is Ready", {"a"}]
	_outcome(_spare, {}, ["pdb-blocks-drain"]) == [_spec, "pdb-blocks-drain", set()]
	_outcome(_spare, {"budgets": 2}, []) == [_spec, "a pod is under more than one PDB", {"a"}]
	failed := {"status": {"conditions": [{"reason": "SyncFailed", "message": "no scale"}]}}
	_outcome(failed, {}, []) == [_spec, "no scale", {"a"}]
}

test_operator if {
	primary := {"metadata": {"name": "db-primary", "labels": {"cnpg.io/cluster": "db"}}}
	_outcome(primary, {}, []) == ["blocked on purpose by an operator", "managed by cloudnative-pg", {"a"}]
}

test_stale_status if {
	edited := object.union(_spare, {"metadata": {"generation": 2}})
	_outcome(edited, {}, []) == ["unknown", "the disruption controller has not seen the current spec", {"a"}]
}

test_crowded if {
	neighbour := object.union(_pod, {"node": "n2"})
	drain.crowded == {"topology": "node", "value": "n1"} with input as {"pods": [_pod, _pod], "zones": 1}
	drain.crowded == {"topology": "zone", "value": "z1"} with input as {"pods": [_pod, neighbour], "zones": 2}
	not drain.crowded with input as {"pods": [_pod, neighbour], "zones": 1}
	not drain.crowded with input as {"pods": [_pod], "zones": 2}
}
