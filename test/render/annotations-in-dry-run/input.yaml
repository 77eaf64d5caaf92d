# The two share the Assign for disk=ssd.
apiVersion: v1
kind: Namespace
metadata:
  name: db
  annotations: {evenkeel/default-node-selector: "disk=ssd,example.com/rack=r1"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: cache
  annotations: {evenkeel/default-node-selector: disk=ssd}
