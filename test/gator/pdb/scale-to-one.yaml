apiVersion: admission.k8s.io/v1
kind: AdmissionReview
request:
  operation: UPDATE
  kind: {group: autoscaling, version: v1, kind: Scale}
  resource: {group: apps, version: v1, resource: deployments}
  subResource: scale
  name: web
  namespace: shop
  object: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web, namespace: shop}, spec: {replicas: 1}}
  oldObject: {apiVersion: autoscaling/v1, kind: Scale, metadata: {name: web, namespace: shop}, spec: {replicas: 5}}
