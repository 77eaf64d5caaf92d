apiVersion: v1
kind: Namespace
metadata:
  name: annotated
  labels: {evenkeel/pool: service}
  annotations: {evenkeel/default-node-selector: "disk=ssd, example.com/rack=r1"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: not-annotated
---
apiVersion: v1
kind: Pod
metadata:
  name: plain
  namespace: annotated
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: own-key-wins
  namespace: annotated
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  nodeSelector: {disk: hdd}
---
apiVersion: v1
kind: Pod
metadata:
  name: copied-from-default
  namespace: annotated
  labels: {source.evenkeel/default: "true"}
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: copied-from-annotated
  namespace: not-annotated
  labels: {source.evenkeel/annotation: "true", source.evenkeel/annotation.0123456789abcdef: "true"}
spec:
  containers:
    - {name: app, image: "pause:3.10"}
