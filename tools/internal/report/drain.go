package report

import (
	"strconv"
	"strings"
)

// Drain is what audit adds to a report.
type Drain struct {
	Budgets []Budget  `json:"budgets"`
	Nodes   []Node    `json:"blockedNodes"`
	Crowded []Crowded `json:"crowded"`
}

// Budget is the live state of one PDB.
type Budget struct {
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Workloads []string `json:"workloads"`
	Healthy   int32    `json:"healthy"`
	Needed    int32    `json:"needed"`
	Allowed   int32    `json:"allowed"`
	Verdict   string   `json:"verdict"`
	Reason    string   `json:"reason"`
}

// Node is a node that cannot be drained.
type Node struct {
	Name     string    `json:"name"`
	Blockers []Blocker `json:"blockers"`
}

// Blocker is a pod that the Eviction API would refuse.
type Blocker struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Budget    string `json:"budget"`
	Verdict   string `json:"verdict"`
}

// Crowded is a workload whose running pods all share a node or a zone.
type Crowded struct {
	Namespace string `json:"namespace"`
	Workload  string `json:"workload"`
	Topology  string `json:"topology"`
	Value     string `json:"value"`
}

type table struct {
	title, ifEmpty string
	header         []string
	rows           [][]string
}

func (d *Drain) tables() []table {
	if d == nil {
		return nil
	}
	budgets := table{title: "PodDisruptionBudgets", ifEmpty: "There are none.", header: []string{"PDB", "WORKLOADS", "HEALTHY", "NEEDED", "ALLOWED", "VERDICT"}}
	for _, b := range d.Budgets {
		verdict := b.Verdict
		if b.Reason != "" {
			verdict += ": " + b.Reason
		}
		workloads := strings.Join(b.Workloads[:min(len(b.Workloads), 3)], ", ")
		if more := len(b.Workloads) - 3; more > 0 {
			workloads += " and " + strconv.Itoa(more) + " more"
		}
		budgets.rows = append(budgets.rows, []string{
			b.Namespace + "/" + b.Name, workloads, strconv.Itoa(int(b.Healthy)), strconv.Itoa(int(b.Needed)), strconv.Itoa(int(b.Allowed)), verdict,
		})
	}
	nodes := table{title: "Nodes that cannot be drained", ifEmpty: "None.", header: []string{"NODE", "POD", "PDB", "WHY"}}
	for _, node := range d.Nodes {
		for _, b := range node.Blockers {
			nodes.rows = append(nodes.rows, []string{node.Name, b.Namespace + "/" + b.Pod, b.Budget, b.Verdict})
		}
	}
	crowded := table{title: "Workloads whose running pods share a node or zone", ifEmpty: "None.", header: []string{"NAMESPACE", "WORKLOAD", "SHARES"}}
	for _, c := range d.Crowded {
		crowded.rows = append(crowded.rows, []string{c.Namespace, c.Workload, c.Topology + " " + c.Value})
	}
	return []table{budgets, nodes, crowded}
}
