apiVersion: v1
kind: Namespace
metadata:
  name: workloads-left-alone
  labels: {evenkeel/spread: "true"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: not-opted-in
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: not-opted-in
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
  name: unlabelled
  namespace: workloads-left-alone
  labels: {app: web}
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
  name: opted-out
  namespace: workloads-left-alone
  labels: {app.kubernetes.io/name: web, evenkeel/mutate: "false"}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: "pause:3.10"}
---
# open-policy-agent/gatekeeper#2963: a changed ReplicaSet would no longer be its Deployment's.
apiVersion: apps/v1
kind: ReplicaSet
metadata:
  name: web-5d8c
  namespace: workloads-left-alone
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
# prometheus-operator/prometheus-operator#8049: the operator would revert the change.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: prometheus-main
  namespace: workloads-left-alone
  labels: {app.kubernetes.io/name: prometheus, managed-by: prometheus-operator}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - {name: app, image: "pause:3.10"}
