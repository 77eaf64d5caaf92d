apiVersion: v1
kind: Namespace
metadata:
  name: tolerations-by-key
---
apiVersion: v1
kind: Namespace
metadata:
  name: gpu-tolerations
  labels: {evenkeel/pool: gpu}
---
apiVersion: v1
kind: Pod
metadata:
  name: none
  namespace: tolerations-by-key
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: null-list
  namespace: tolerations-by-key
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  tolerations:
---
# open-policy-agent/gatekeeper#1699: all are kept, and no key is repeated.
apiVersion: v1
kind: Pod
metadata:
  name: same-key-other-value
  namespace: tolerations-by-key
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  tolerations:
    - {key: other, operator: Exists}
    - {key: org.com/role, value: batch} # mine
---
apiVersion: v1
kind: Pod
metadata:
  name: opted-out
  namespace: tolerations-by-key
  labels: {evenkeel/mutate: "false"}
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: exempt
  namespace: kube-system
spec:
  containers:
    - {name: app, image: "pause:3.10"}
---
apiVersion: v1
kind: Pod
metadata:
  name: pool-wins
  namespace: gpu-tolerations
spec:
  containers:
    - {name: app, image: "pause:3.10"}
