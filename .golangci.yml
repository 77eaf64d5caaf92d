version: "2"
run:
  build-tags: [bench, e2e]
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, misspell, nilerr, noctx, revive, unconvert, unparam, usestdlibvars]
  settings:
    errcheck:
      exclude-functions:
        # A buffered writer reports its error on Flush, and nothing can be done about a closed stderr.
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [evenkeel]
