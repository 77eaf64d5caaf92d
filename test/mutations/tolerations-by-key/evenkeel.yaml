tolerations:
  - {key: org.com/role, operator: Equal, value: service, effect: NoSchedule}
  - {key: spot, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
pools:
  gpu: {tolerations: [{key: org.com/role, value: gpu}]}
