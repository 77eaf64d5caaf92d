apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {evenkeel/pool: gpu}
  annotations: {evenkeel/default-node-selector: "disk: ssd"}
