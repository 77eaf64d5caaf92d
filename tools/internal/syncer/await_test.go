package syncer

import (
	"testing"

	status "github.com/open-policy-agent/gatekeeper/v3/apis/status/v1beta1"
	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/types"

	"evenkeel/tools/internal/resource"
)

func TestEveryGatekeeperPodMustConfirm(t *testing.T) {
	mutator := &resource.Object{}
	mutator.SetUID("ours")
	mutator.SetGeneration(2)
	seen := func(pod string, uid types.UID, generation int64) status.MutatorPodStatus {
		return status.MutatorPodStatus{Status: status.MutatorPodStatusStatus{ID: pod, MutatorUID: uid, ObservedGeneration: generation}}
	}
	behind := func(statuses ...status.MutatorPodStatus) int { return unconfirmed(set{"a": mutator}, statuses) }

	assert.Equal(t, 1, behind())
	assert.Equal(t, 1, behind(seen("a", "ours", 2), seen("b", "ours", 1)))
	assert.Equal(t, 1, behind(seen("a", "ours", 2), seen("b", "another", 5)))
	assert.Equal(t, 0, behind(seen("a", "ours", 2), seen("b", "ours", 2)))
}
