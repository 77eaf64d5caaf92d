capabilities:
  from:
    engine: opa
    version: v1.13.0
project:
  roots: [rego]
