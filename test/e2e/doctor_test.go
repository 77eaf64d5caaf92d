//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"evenkeel/test/cluster"
	"evenkeel/test/gen"
)

const foreignTolerations = `
apiVersion: mutations.gatekeeper.sh/v1
kind: ModifySet
metadata: {name: spot}
spec:
  applyTo: [{groups: [""], versions: [v1], kinds: [Pod]}]
  match: {namespaces: [default]}
  location: spec.tolerations
  parameters: {values: {fromList: [{key: spot, operator: Exists}]}}
`

const (
	validating = "validatingwebhookconfiguration/gatekeeper-validating-webhook-configuration"
	mutating   = "mutatingwebhookconfiguration/gatekeeper-mutating-webhook-configuration"
)

// replaceField changes one field of an object for the length of the test.
func replaceField(t *testing.T, object, jsonPath, pointer, value string) {
	t.Helper()
	replace := func(value string) {
		kubectl(t, "", "patch", object, "--type=json", "-p", `[{"op": "replace", "path": "`+pointer+`", "value": `+value+`}]`)
	}
	original := kubectl(t, "", "get", object, "-o", "jsonpath={"+jsonPath+"}").stdout
	t.Cleanup(func() { replace(original) })
	replace(value)
}

func setTimeouts(t *testing.T, seconds int) {
	t.Helper()
	for _, object := range []string{validating, mutating} {
		replaceField(t, object, ".webhooks[0].timeoutSeconds", "/webhooks/0/timeoutSeconds", strconv.Itoa(seconds))
	}
}

func doctorSays(t *testing.T, code int, wanted ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		out := evenkeel(t, "", "doctor")
		assert.Equal(c, code, out.code, out)
		for _, text := range wanted {
			assert.Contains(c, out.stdout, text)
		}
	})
}

func TestDoctorCatchesEachFault(t *testing.T) {
	for name, plant := range map[string]func(t *testing.T) []string{
		"Gatekeeper is too old": func(t *testing.T) []string {
			t.Helper()
			// Only the schema's property is taken out; the stored mutators are not rewritten meanwhile.
			const applyTo = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/applyTo/items"
			replaceField(t, "crd/assign.mutations.gatekeeper.sh", ".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.applyTo.items",
				applyTo, `{"type": "object", "x-kubernetes-preserve-unknown-fields": true}`)
			return []string{"older than v3.23", "remedy: Install Gatekeeper v3.23"}
		},
		"the webhook misses /scale": func(t *testing.T) []string {
			t.Helper()
			replaceField(t, validating, ".webhooks[0].rules[0].resources", "/webhooks/0/rules/0/resources", `["*"]`)
			return []string{"does not see writes to deployments/scale, statefulsets/scale"}
		},
		"a Constraint is missing": func(t *testing.T) []string {
			t.Helper()
			t.Cleanup(func() { mustMake(t, "install") })
			kubectl(t, "", "delete", "evenkeelpdb/evenkeel-pdb-deny")
			return []string{"EvenkeelPDB evenkeel-pdb-deny is not installed", "maxUnavailable: 0 was admitted"}
		},
		"nothing is synced": func(t *testing.T) []string {
			t.Helper()
			t.Cleanup(func() { mustMake(t, "install") })
			kubectl(t, "", "delete", "syncset/evenkeel")
			return []string{"Deployment is not synced", "PodDisruptionBudget is not synced"}
		},
		"a mutator conflicts": func(t *testing.T) []string {
			t.Helper()
			temporary(t, foreignTolerations)
			return []string{"ModifySet spot conflicts", "tolerationMutator: ModifySet", "did not get the toleration org.com/role"}
		},
		"a node has no zone": func(t *testing.T) []string {
			t.Helper()
			zoneless(t)
			return []string{"1 of 29 nodes lack topology.kubernetes.io/zone", "spread.zone: none"}
		},
		"Gatekeeper would run out of memory": func(t *testing.T) []string {
			t.Helper()
			manager := gen.Deployment("gatekeeper-system", "gatekeeper-audit", 0, gen.Labels{"gatekeeper.sh/system": "yes"})
			container := &manager.Spec.Template.Spec.Containers[0]
			container.Command, container.Resources.Limits = []string{"/manager"}, corev1.ResourceList{"memory": resource.MustParse("1Mi")}
			objects := []client.Object{manager}
			for i := range 10 {
				objects = append(objects, gen.Deployment("gatekeeper-system", fmt.Sprint("idle-", i), 0, web))
			}
			temporary(t, string(gen.YAML(objects...)))
			return []string{"gatekeeper-system/gatekeeper-audit is limited to 1Mi", "remedy: Raise the memory limit"}
		},
		"an annotation has no mutators": func(t *testing.T) []string {
			t.Helper()
			create(t, gen.Namespace("unsynced", nil, gen.Labels{annotation: "disk=ssd"}))
			t.Cleanup(func() { annotate(t, "unsynced", "") })
			return []string{"out of date for the 1 annotated Namespaces", "evenkeel sync"}
		},
		"Gatekeeper is down": func(t *testing.T) []string {
			t.Helper()
			t.Cleanup(func() { require.NoError(t, kube.StartGatekeeper(ctx, 0)) })
			kube.Gatekeeper.Kill()
			return []string{"maxUnavailable: 0 was admitted", "did not get the toleration"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			doctorSays(t, 0)
			doctorSays(t, 1, plant(t)...)
		})
	}
	doctorSays(t, 0)
}

func zoneless(t *testing.T) {
	t.Helper()
	node := cluster.Node("zoneless", "", 0)
	require.NoError(t, kube.Create(ctx, node))
	t.Cleanup(func() { require.NoError(t, kube.Delete(ctx, node)) })
}

func TestInstallStopsBeforeItDoesHarm(t *testing.T) {
	t.Cleanup(func() { mustMake(t, "install") })
	mustMake(t, "uninstall")
	temporary(t, foreignTolerations)
	zoneless(t)
	_, err := kube.Make(ctx, "install")
	require.ErrorContains(t, err, "tolerationMutator: ModifySet")
	require.ErrorContains(t, err, "spread.zone: none")
	assert.Len(t, installed(t), 1, "nothing of ours was applied")

	mustMake(t, "install", "BUNDLE="+render(t, "tolerationMutator: ModifySet\nspread: {zone: none}"))
	pod := gen.Pod("default", "web", nil)
	_, err = try(pod)
	require.NoError(t, err)
	assert.Regexp(t, "org.com/role.*spot", fmt.Sprint(pod.Spec.Tolerations))
}
