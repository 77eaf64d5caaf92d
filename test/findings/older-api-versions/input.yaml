apiVersion: apps/v1beta2
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: web}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1beta2, kind: Deployment, name: web}
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: web}
spec:
  minAvailable: 1
  selector: {matchLabels: {app: web}}
---
# In this version an empty selector selects nothing, so there is no overlap.
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: empty}
spec:
  minAvailable: 1
  selector: {}
