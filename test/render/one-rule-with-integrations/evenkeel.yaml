# Only what pdb-blocks-drain reads is synced, and its writes follow both admission settings.
integrations: [keda, argo-rollouts, replicasets]
admission: {pdbWrites: warn, otherWrites: deny}
rules:
  pdb-blocks-drain: {excludeNamespaces: ["ci-*"]}
  node-selector-invalid: {action: disabled}
  pdb-blocks-while-downscaled: {action: disabled}
  pdb-count-unknown: {action: disabled}
  pdb-overlap: {action: disabled}
  pdb-selects-nothing: {action: disabled}
  pdb-single-replica: {action: disabled}
  pdb-unscalable-owner: {action: disabled}
  pdb-zero-budget: {action: disabled}
  placement-missing: {action: disabled}
  spread-ineffective: {action: disabled}
  spread-invalid: {action: disabled}
  spread-missing: {action: disabled}
operators: []
spread: {zone: none, node: none}
tolerations: []
pools: {}
