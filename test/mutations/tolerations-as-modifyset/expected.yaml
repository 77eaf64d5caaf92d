apiVersion: v1
kind: Namespace
metadata:
  name: tolerations-as-modifyset
---
apiVersion: v1
kind: Pod
metadata:
  name: none
  namespace: tolerations-as-modifyset
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  tolerations:
    - effect: NoSchedule
      key: org.com/role
      operator: Equal
      value: service
---
apiVersion: v1
kind: Pod
metadata:
  name: other
  namespace: tolerations-as-modifyset
spec:
  containers:
    - {name: app, image: "pause:3.10"}
  tolerations:
    - {key: other, operator: Exists}
    - effect: NoSchedule
      key: org.com/role
      operator: Equal
      value: service
