package policy

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Operator is the part of an operator preset that the mutators need.
type Operator struct {
	// Workloads holds requirements, any one of which marks a workload as the operator's.
	Workloads []metav1.LabelSelectorRequirement `json:"workloads"`
}

// Operators returns the presets by name.
func (c *Catalog) Operators() (map[string]Operator, error) {
	return constant[map[string]Operator](c, "lib.operators", "presets")
}

// ControllerKeys returns the label keys that controllers add to pods.
func (c *Catalog) ControllerKeys() ([]string, error) {
	return constant[[]string](c, "lib.pods", "controller_keys")
}
