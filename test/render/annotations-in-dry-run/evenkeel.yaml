enforcement: dryrun
operators: []
spread: {zone: none, node: none}
tolerations: []
