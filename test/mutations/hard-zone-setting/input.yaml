apiVersion: v1
kind: Namespace
metadata:
  name: hard-zone-setting
  labels: {evenkeel/spread: "true"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: no-entries
  namespace: hard-zone-setting
  labels: {app.kubernetes.io/name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: "pause:3.10"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: soft-then-hard
  namespace: hard-zone-setting
  labels: {app.kubernetes.io/name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: "pause:3.10"}
      topologySpreadConstraints:
        - maxSkew: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app: web}}
        - maxSkew: 2
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: web}}
