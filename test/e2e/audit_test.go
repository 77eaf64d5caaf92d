//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	policyv1 "k8s.io/api/policy/v1"

	"evenkeel/test/cluster"
	"evenkeel/test/gen"
)

func TestAuditEqualsDryRunEvictions(t *testing.T) {
	ns := namespace(t, "unguarded-audit", unguarded)
	total := 0
	app := func(name, node string, replicas int32, crashing bool, budget *policyv1.PodDisruptionBudget) {
		labels := gen.Labels{"app": name}
		if crashing {
			labels[cluster.CrashingLabel] = "true"
		}
		deployment := gen.Deployment(ns, name, replicas, labels)
		deployment.Spec.Template.Spec.NodeName = node
		budget.Namespace, budget.Name, budget.Spec.Selector = ns, name, gen.Match(gen.Labels{"app": name})
		create(t, deployment, budget)
		total += int(replicas)
	}
	lenient, primary := gen.PDB("", "", "1", "", nil), gen.PDB("", "", "1", "", nil)
	lenient.Spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
	primary.Labels = gen.Labels{"cnpg.io/cluster": "db"}
	app("sound", "node-0", 2, false, gen.PDB("", "", "1", "", nil))
	app("tight", "node-1", 2, false, gen.PDB("", "", "2", "", nil))
	app("crashing", "node-2", 2, true, gen.PDB("", "", "1", "", nil))
	app("lenient", "node-3", 2, true, lenient)
	app("db-primary", "node-4", 1, false, primary)
	app("shared", "node-5", 2, false, gen.PDB("", "", "", "1", nil))
	create(t, gen.PDB(ns, "shared-too", "", "1", gen.Match(gen.Labels{"app": "shared"})))
	pods := running(t, ns, total)
	budgetsSettled(t, ns, pods)

	want := map[string]bool{}
	for _, pod := range refused(t, pods) {
		want[pod.Spec.NodeName] = true
	}
	audit := reportOf(t, "", "audit", "-n", ns)
	var nodes []string
	for _, node := range audit.BlockedNodes {
		nodes = append(nodes, node.Name)
	}
	assert.Equal(t, slices.Sorted(maps.Keys(want)), nodes)
	assert.Equal(t, []string{"node-1", "node-2", "node-4", "node-5"}, nodes)
	verdicts := map[string]string{}
	for _, budget := range audit.Budgets {
		verdicts[budget.Name] = budget.Verdict
	}
	assert.Equal(t, map[string]string{
		"sound": "fine", "lenient": "fine", "tight": "blocked by its spec", "shared": "blocked by its spec", "shared-too": "blocked by its spec",
		"crashing": "blocked now by unhealthy pods", "db-primary": "blocked on purpose by an operator",
	}, verdicts)
	assert.Len(t, audit.Crowded, 5)

	for node, code := range map[string]int{"node-0": 0, "node-2": 1, "node-4": 0, "no-such-node": 2} {
		assert.Equal(t, code, evenkeel(t, "", "audit", "-n", ns, "--node", node).code, node)
	}
	assert.Regexp(t, ns+`/crashing +Deployment/crashing +0 +1 +0 +blocked now by unhealthy pods: only 0 of 2 pods are Ready`, evenkeel(t, "", "audit").stdout)
}

// More PDBs than fit a page, and far more than a Constraint's status lists.
func TestAuditHasNoCap(t *testing.T) {
	ns := namespace(t, "unguarded-many", unguarded)
	for i := range 501 {
		create(t, gen.PDB(ns, fmt.Sprint("zero-", i), "", "0", gen.Match(gen.Labels{"app": fmt.Sprint("app-", i)})))
	}
	findings := slices.DeleteFunc(reportOf(t, "", "audit", "-n", ns).Findings, func(f finding) bool { return f.Rule != "pdb-zero-budget" })
	assert.Len(t, findings, 501)
	kubectl(t, "", "delete", "namespace", ns, "--wait=false")
}

func TestAuditFailsOnAKindThatItMayNotList(t *testing.T) {
	out := evenkeel(t, "", "audit", "--as", "nobody")
	assert.Equal(t, 2, out.code)
	assert.Empty(t, out.stdout)
	assert.Contains(t, out.stderr, "is forbidden")
}

func TestCheckOverTheCluster(t *testing.T) {
	ns := released(t, "overlay")
	smaller := string(gen.YAML(gen.Deployment(ns, "web", 1, web)))
	assert.Empty(t, reportOf(t, smaller, "check", "-").Findings)
	require.Equal(t, []finding{{"pdb-blocks-drain", "deny", "PodDisruptionBudget", ns, "web"}}, reportOf(t, smaller, "check", "--cluster", "-").Findings)

	passes(t, gen.Deployment(ns, "web", 1, web))
	unrelated := string(gen.YAML(gen.Deployment(ns, "other", 1, gen.Labels{"app": "other"})))
	assert.Empty(t, reportOf(t, unrelated, "check", "--cluster", "-").Findings, "what was already broken is not this apply's doing")
}
