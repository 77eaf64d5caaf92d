apiVersion: syncset.gatekeeper.sh/v1alpha1
kind: SyncSet
metadata:
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "1"
  labels:
    app.kubernetes.io/part-of: evenkeel
    evenkeel/owner: render
  name: evenkeel
spec:
  gvks:
  - group: ""
    kind: ReplicationController
    version: v1
  - group: apps
    kind: DaemonSet
    version: v1
  - group: apps
    kind: Deployment
    version: v1
  - group: apps
    kind: ReplicaSet
    version: v1
  - group: apps
    kind: StatefulSet
    version: v1
  - group: argoproj.io
    kind: Rollout
    version: v1alpha1
  - group: autoscaling
    kind: HorizontalPodAutoscaler
    version: v2
  - group: batch
    kind: CronJob
    version: v1
  - group: batch
    kind: Job
    version: v1
  - group: keda.sh
    kind: ScaledObject
    version: v1alpha1
  - group: policy
    kind: PodDisruptionBudget
    version: v1
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: EvenkeelPDB
metadata:
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app.kubernetes.io/part-of: evenkeel
    evenkeel/owner: render
  name: evenkeel-pdb-deny
spec:
  enforcementAction: deny
  match:
    excludedNamespaces:
    - kube-system
    - gatekeeper-system
    kinds:
    - apiGroups:
      - ""
      kinds:
      - ReplicationController
    - apiGroups:
      - apps
      kinds:
      - Deployment
      - ReplicaSet
      - StatefulSet
    - apiGroups:
      - argoproj.io
      kinds:
      - Rollout
    - apiGroups:
      - autoscaling
      kinds:
      - HorizontalPodAutoscaler
      - Scale
    - apiGroups:
      - keda.sh
      kinds:
      - ScaledObject
    - apiGroups:
      - policy
      kinds:
      - PodDisruptionBudget
  parameters:
    exemptNamespaces:
    - kube-system
    - gatekeeper-system
    family: pdb
    objectExemptions: false
    operators: []
    report: enforced
    rules:
      pdb-blocks-drain:
        admission:
        - Deployment
        - StatefulSet
        - ReplicaSet
        - ReplicationController
        - Rollout
        - HorizontalPodAutoscaler
        - ScaledObject
        - Scale
        audit:
        - PodDisruptionBudget
        excludeNamespaces:
        - ci-*
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: EvenkeelPDB
metadata:
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app.kubernetes.io/part-of: evenkeel
    evenkeel/owner: render
  name: evenkeel-pdb-warn
spec:
  enforcementAction: scoped
  match:
    excludedNamespaces:
    - kube-system
    - gatekeeper-system
    kinds:
    - apiGroups:
      - policy
      kinds:
      - PodDisruptionBudget
  parameters:
    exemptNamespaces:
    - kube-system
    - gatekeeper-system
    family: pdb
    objectExemptions: false
    operators: []
    report: enforced
    rules:
      pdb-blocks-drain:
        admission:
        - PodDisruptionBudget
        excludeNamespaces:
        - ci-*
  scopedEnforcementActions:
  - action: warn
    enforcementPoints:
    - name: validation.gatekeeper.sh
    - name: gator.gatekeeper.sh
---
apiVersion: constraints.gatekeeper.sh/v1beta1
kind: EvenkeelPDB
metadata:
  annotations:
    argocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true
    argocd.argoproj.io/sync-wave: "2"
  labels:
    app.kubernetes.io/part-of: evenkeel
    evenkeel/owner: render
  name: evenkeel-pdb-exempt
spec:
  enforcementAction: scoped
  match:
    kinds:
    - apiGroups:
      - policy
      kinds:
      - PodDisruptionBudget
  parameters:
    exemptNamespaces:
    - kube-system
    - gatekeeper-system
    family: pdb
    objectExemptions: false
    operators: []
    report: exempt
    rules:
      pdb-blocks-drain:
        audit:
        - PodDisruptionBudget
        excludeNamespaces:
        - ci-*
  scopedEnforcementActions:
  - action: dryrun
    enforcementPoints:
    - name: audit.gatekeeper.sh
    - name: gator.gatekeeper.sh
