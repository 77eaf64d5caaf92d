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

// The general nodes lie in zones of 6, 1 and 1. The uneven ones are tainted, and one is far roomier than the rest.
const uneven = "test/uneven"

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
	for i, cpus := range []int64{256, 2, 2, 2} {
		node := cluster.Node(fmt.Sprintf("uneven-%d", i), "a", cpus)
		node.Labels[uneven] = "true"
		node.Spec.Taints = []corev1.Taint{{Key: uneven, Effect: corev1.TaintEffectNoSchedule}}
		nodes = append(nodes, node)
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
