// Package config reads and validates evenkeel.yaml.
package config

import (
	"slices"

	"evenkeel/tools/internal/policy"
)

// Config is the whole of evenkeel.yaml. The jsonschema tags are the descriptions in its JSON Schema.
type Config struct {
	APIVersion        string          `json:"apiVersion,omitempty" yaml:"apiVersion" jsonschema:"The version of this format."`
	Kind              string          `json:"kind,omitempty" yaml:"kind" jsonschema:"The kind of this file."`
	ExemptNamespaces  []string        `json:"exemptNamespaces,omitempty" yaml:"exemptNamespaces" jsonschema:"Namespaces that are never denied or mutated. A * may start or end a name."`
	Operators         []string        `json:"operators,omitempty" yaml:"operators" jsonschema:"Operators whose own PDBs and workloads are left alone."`
	ObjectExemptions  bool            `json:"objectExemptions,omitempty" yaml:"objectExemptions" jsonschema:"Let an object exempt itself with the evenkeel/exempt annotation."`
	Integrations      []string        `json:"integrations,omitempty" yaml:"integrations" jsonschema:"Further kinds for the cluster to sync and review."`
	Enforcement       policy.Action   `json:"enforcement,omitempty" yaml:"enforcement" jsonschema:"The strictest action that any rule takes."`
	Admission         Admission       `json:"admission,omitempty" yaml:"admission" jsonschema:"The strictest action at admission for findings that depend on other objects."`
	Rules             map[string]Rule `json:"rules,omitempty" yaml:"rules" jsonschema:"Settings for single rules."`
	Spread            Spread          `json:"spread,omitempty" yaml:"spread" jsonschema:"The spread constraints to inject."`
	Tolerations       []Toleration    `json:"tolerations,omitempty" yaml:"tolerations" jsonschema:"Tolerations for every Pod."`
	TolerationMutator string          `json:"tolerationMutator,omitempty" yaml:"tolerationMutator" jsonschema:"Use ModifySet if the cluster already has one on tolerations."`
	NodeSelector      NodeSelector    `json:"nodeSelector,omitempty" yaml:"nodeSelector" jsonschema:"Default node selectors."`
	Pools             map[string]Pool `json:"pools,omitempty" yaml:"pools" jsonschema:"Pools that a Namespace can pick with the label evenkeel/pool."`
	Sync              Sync            `json:"sync,omitempty" yaml:"sync" jsonschema:"The in-cluster controller for Namespace annotations."`
}

// Admission softens findings that the rest of a release may yet repair.
type Admission struct {
	PDBWrites   policy.Action `json:"pdbWrites,omitempty" yaml:"pdbWrites" jsonschema:"For a PDB that blocks its workloads or covers one pod."`
	OtherWrites policy.Action `json:"otherWrites,omitempty" yaml:"otherWrites" jsonschema:"For workloads, autoscalers, /scale, overlaps and unscalable owners."`
}

// Rule overrides a rule's defaults.
type Rule struct {
	Action            policy.Action `json:"action,omitempty" yaml:"action" jsonschema:"What a finding leads to."`
	ExcludeNamespaces []string      `json:"excludeNamespaces,omitempty" yaml:"excludeNamespaces" jsonschema:"Namespaces in which the rule reports nothing."`
}

// Spread configures the injected spread constraints.
type Spread struct {
	Zone              string   `json:"zone,omitempty" yaml:"zone" jsonschema:"Replace the zone entry, add it only when absent, or leave it."`
	Node              string   `json:"node,omitempty" yaml:"node" jsonschema:"Add a soft hostname entry when absent, or not."`
	Target            string   `json:"target,omitempty" yaml:"target" jsonschema:"Mutate workloads' templates, or their Pods."`
	Namespaces        []string `json:"namespaces,omitempty" yaml:"namespaces" jsonschema:"Namespaces that get spread, besides those labelled evenkeel/spread=true."`
	MaxSkew           int32    `json:"maxSkew,omitempty" yaml:"maxSkew" jsonschema:"For both entries."`
	WhenUnsatisfiable string   `json:"whenUnsatisfiable,omitempty" yaml:"whenUnsatisfiable" jsonschema:"For the zone entry."`
	LabelKeys         []string `json:"labelKeys,omitempty" yaml:"labelKeys" jsonschema:"Pods are counted together when they agree on these labels."`
}

// Toleration is a Pod toleration.
type Toleration struct {
	Key               string `json:"key" yaml:"key"`
	Operator          string `json:"operator,omitempty" yaml:"operator"`
	Value             string `json:"value,omitempty" yaml:"value"`
	Effect            string `json:"effect,omitempty" yaml:"effect"`
	TolerationSeconds *int64 `json:"tolerationSeconds,omitempty" yaml:"tolerationSeconds"`
}

// NodeSelector configures the sources of a node selector other than pools.
type NodeSelector struct {
	Default    map[string]string `json:"default,omitempty" yaml:"default" jsonschema:"For Namespaces with no annotation and no pool."`
	Annotation string            `json:"annotation,omitempty" yaml:"annotation" jsonschema:"The Namespace annotation that holds k=v,k2=v2. Empty turns annotations off."`
}

// Pool is a named placement.
type Pool struct {
	NodeSelector map[string]string `json:"nodeSelector,omitempty" yaml:"nodeSelector"`
	Tolerations  []Toleration      `json:"tolerations,omitempty" yaml:"tolerations"`
}

// Sync configures the rendered Deployment of `evenkeel sync`.
type Sync struct {
	Image     string `json:"image,omitempty" yaml:"image" jsonschema:"Setting this renders the sync folder."`
	Namespace string `json:"namespace,omitempty" yaml:"namespace" jsonschema:"Gatekeeper's namespace, where the controller runs."`
}

// Values of the settings that select between behaviours.
const (
	Override   = "override"
	Keep       = "keep"
	None       = "none"
	TargetPods = "pods"
	ModifySet  = "ModifySet"
)

// Default returns the configuration of an empty file.
func Default() *Config {
	return &Config{
		APIVersion:       "evenkeel/v1",
		Kind:             "Config",
		ExemptNamespaces: []string{"kube-system", "gatekeeper-system"},
		Operators: []string{
			"cloudnative-pg", "eck", "kubevirt", "longhorn", "prometheus-operator", "rook", "strimzi", "zalando-postgres",
		},
		Enforcement: policy.Deny,
		Admission:   Admission{PDBWrites: policy.Deny, OtherWrites: policy.Warn},
		Spread: Spread{
			Zone: Override, Node: Keep, Target: "workloads", MaxSkew: 1, WhenUnsatisfiable: "ScheduleAnyway",
			LabelKeys: []string{"app.kubernetes.io/name", "app"},
		},
		Tolerations:       []Toleration{{Key: "org.com/role", Operator: "Equal", Value: "service", Effect: "NoSchedule"}},
		TolerationMutator: "Assign",
		NodeSelector:      NodeSelector{Annotation: "evenkeel/default-node-selector"},
		Pools:             map[string]Pool{"service": {NodeSelector: map[string]string{"org.com/role": "service"}}},
		Sync:              Sync{Namespace: "gatekeeper-system"},
	}
}

// Action returns a rule's action in check and audit.
func (c *Config) Action(rule *policy.Rule) policy.Action {
	action := c.Rules[rule.ID].Action
	if action == "" {
		action = rule.Action
	}
	return action.AtMost(c.Enforcement)
}

// InCluster drops the kinds whose integration is off.
func (c *Config) InCluster(kinds policy.Kinds) policy.Kinds {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind policy.Kind) bool {
		return kind.Integration != "" && !slices.Contains(c.Integrations, kind.Integration)
	})
}
