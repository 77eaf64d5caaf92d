//go:build e2e

// Package e2e tests the bundle and the tool on a real API server, scheduler and Gatekeeper. Run it with `make e2e`.
// The tests share one cluster. Each works in namespaces of its own and leaves the committed bundle installed.
package e2e

import (
	"context"
	"fmt"
	"os"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"evenkeel/test/cluster"
)

var kube *cluster.Cluster

// The general nodes lie in zones of 6, 1 and 1. Two further groups are tainted, so that only their tests use them.
const (
	groupLabel = "test/group"
	// unevenZones has zones of 8, 4 and 4 nodes, the first with far roomier ones.
	unevenZones = "zones"
	// unevenNodes has four nodes, one of them far roomier.
	unevenNodes = "nodes"
)

func grouped(group string, index int, zone rune, roomy bool) *corev1.Node {
	node := cluster.Node(fmt.Sprint(group, "-", index), string(zone), map[bool]int64{true: 256, false: 2}[roomy])
	node.Labels[groupLabel] = group
	node.Spec.Taints = []corev1.Taint{{Key: groupLabel, Effect: corev1.TaintEffectNoSchedule}}
	return node
}

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	ctx := context.Background()
	if kube, err = cluster.Start(ctx, "../.."); err != nil {
		return err
	}
	defer kube.Stop()
	var nodes []*corev1.Node
	for i, zone := range "aaaaaabc" {
		nodes = append(nodes, cluster.Node(fmt.Sprintf("node-%d", i), string(zone), 64))
	}
	for i, zone := range "aaaaaaaabbbbcccc" {
		nodes = append(nodes, grouped(unevenZones, i, zone, zone == 'a'))
	}
	for i := range 4 {
		nodes = append(nodes, grouped(unevenNodes, i, 'a', i == 0))
	}
	for _, node := range nodes {
		if err := kube.Create(ctx, node); err != nil {
			return err
		}
	}
	if _, err := kube.Make(ctx, "install"); err != nil {
		return err
	}
	if code := m.Run(); code != 0 {
		return fmt.Errorf("the tests exited with %d", code)
	}
	return nil
}
