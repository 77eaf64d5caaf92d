apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rook-ceph-osd-zone-a
  namespace: rook-ceph
  ownerReferences: [{apiVersion: ceph.rook.io/v1, kind: CephCluster, name: main, uid: "1"}]
spec:
  maxUnavailable: 0
  selector: {matchLabels: {topology-location-zone: a}}
