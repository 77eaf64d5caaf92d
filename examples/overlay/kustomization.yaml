apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../constraints
patches:
  # Warn where the PDB rules would deny.
  - target: {name: evenkeel-pdb-deny}
    patch: |
      - {op: replace, path: /spec/enforcementAction, value: warn}
  # Leave the sandboxes alone.
  - target: {name: "evenkeel-.*-(deny|warn)"}
    patch: |
      - {op: add, path: /spec/match/excludedNamespaces/-, value: "sandbox-*"}
