version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errchkjson
    - errorlint
    - forcetypeassert
    - ginkgolinter
    - gocritic
    - gosec
    - misspell
    - nilerr
    - nilnil
    - noctx
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/function-maintenance/function-maintenance/internal/testkit
  exclusions:
    rules:
      - path: _test\.go
        linters: [revive]
        text: dot-imports
      # Tests use seeded randomness, and run programs and read files that they name themselves.
      - path: _test\.go
        linters: [gosec]
        text: G(204|304|404)
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
