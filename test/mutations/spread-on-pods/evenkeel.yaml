spread: {target: pods}
tolerations: []
