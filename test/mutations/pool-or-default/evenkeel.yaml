tolerations: []
nodeSelector: {default: {tier: general}}
