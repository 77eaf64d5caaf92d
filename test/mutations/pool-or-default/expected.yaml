apiVersion: v1
kind: Namespace
metadata:
  name: in-pool
  labels: {evenkeel/pool: service}
---
apiVersion: v1
kind: Namespace
metadata:
  name: in-no-pool
---
apiVersion: v1
kind: Pod
metadata:
  name: plain
  namespace: in-pool
  labels:
    evenkeel/pool: service
    source.evenkeel/pool-service: "true"
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  nodeSelector:
    org.com/role: service
---
apiVersion: v1
kind: Pod
metadata:
  name: plain
  namespace: in-no-pool
  labels:
    source.evenkeel/default: "true"
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  nodeSelector:
    tier: general
---
apiVersion: v1
kind: Pod
metadata:
  name: own-key-wins
  namespace: in-pool
  labels:
    evenkeel/pool: service
    source.evenkeel/pool-service: "true"
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  nodeSelector: {org.com/role: batch}
---
# kubernetes/kubernetes#51788: a DaemonSet's pods must reach every node.
apiVersion: v1
kind: Pod
metadata:
  name: daemon
  namespace: in-no-pool
  labels: {pod-template-generation: "1"}
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: copied-from-pool
  namespace: in-no-pool
  labels: {evenkeel/pool: service, source.evenkeel/pool-service: "true", source.evenkeel/default: "true"}
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  nodeSelector:
    tier: general
