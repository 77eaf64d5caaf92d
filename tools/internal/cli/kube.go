package cli

import (
	"log/slog"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // As in kubectl.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"evenkeel/tools/internal/cluster"
)

// kube holds kubectl's connection flags.
type kube struct {
	rules     *clientcmd.ClientConfigLoadingRules
	overrides clientcmd.ConfigOverrides
}

// addKube leaves out --namespace, which each command gives its own meaning, and any flag that the command has already.
func addKube(cmd *cobra.Command) *kube {
	k := &kube{rules: clientcmd.NewDefaultClientConfigLoadingRules()}
	cmd.Flags().StringVar(&k.rules.ExplicitPath, "kubeconfig", "", "Path to the kubeconfig file")
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ContextOverrideFlags.Namespace.LongName = ""
	if cmd.Flags().Lookup(clientcmd.FlagClusterName) != nil {
		names.ContextOverrideFlags.ClusterName.LongName = ""
	}
	clientcmd.BindOverrideFlags(&k.overrides, cmd.Flags(), names)
	return k
}

func (k *kube) config() (*rest.Config, error) {
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(k.rules, &k.overrides).ClientConfig()
}

func (k *kube) connect(cmd *cobra.Command) (*cluster.Client, error) {
	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	config, err := k.config()
	if err != nil {
		return nil, err
	}
	return cluster.Connect(config)
}
