version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errchkjson
    - errorlint
    - exhaustive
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
    # The layers of docs/architecture.md, from the bottom up. Tests are exempt.
    depguard:
      rules:
        lib:
          files: ["**/internal/lib/**", "!$test"]
          deny:
            - &remote {pkg: github.com/function-maintenance/function-maintenance/internal/remote, desc: decisions do no I/O}
            - &model {pkg: github.com/function-maintenance/function-maintenance/internal/model, desc: it is in a higher layer}
            - &decide {pkg: github.com/function-maintenance/function-maintenance/internal/decide, desc: it is in a higher layer}
            - &edge {pkg: github.com/function-maintenance/function-maintenance/internal/edge, desc: it is in a higher layer}
            - &functions {pkg: github.com/function-maintenance/function-maintenance/functions, desc: it is in a higher layer}
            - &app {pkg: github.com/function-maintenance/function-maintenance/internal/app, desc: it is in a higher layer}
            - &dev {pkg: github.com/function-maintenance/function-maintenance/internal/dev, desc: it is for tests and tools}
            - &e2e {pkg: github.com/function-maintenance/function-maintenance/e2e, desc: it is for tests}
            - &http {pkg: net/http, desc: "only remote, edge and app use the network"}
            - &client-go {pkg: k8s.io/client-go, desc: the function has no Kubernetes client}
            - &sdk {pkg: github.com/crossplane/function-sdk-go, desc: protobuf ends in edge and functions}
        remote:
          files: ["**/internal/remote/**", "!$test"]
          deny:
            - &apis {pkg: github.com/function-maintenance/function-maintenance/apis, desc: remote knows nothing of our kinds}
            - *model
            - *decide
            - *edge
            - *functions
            - *app
            - *dev
            - *e2e
            - *client-go
            - *sdk
        model:
          files: ["**/internal/model/**", "!$test"]
          deny: [*decide, *edge, *functions, *app, *dev, *e2e, *http, *client-go, *sdk]
        model-but-policy:
          files: ["**/internal/model/**", "!$test", "!**/internal/model/policy/**"]
          deny: [*remote]
        decide:
          files: ["**/internal/decide/**", "!$test"]
          deny: [*remote, *edge, *functions, *app, *dev, *e2e, *http, *client-go, *sdk]
        edge:
          files: ["**/internal/edge/**", "!$test"]
          deny: [*functions, *app, *dev, *e2e, *client-go]
        functions:
          files: ["**/functions/**", "!$test"]
          deny: [*app, *dev, *e2e, *client-go]
        app:
          files: ["**/internal/app/**", "**/cmd/function/**", "**/cmd/kubectl-maintenance/**", "!$test"]
          deny: [*dev, *e2e]
        # A package of decide imports only those that come before it.
        decide-work:
          files: ["**/internal/decide/work/**", "!$test"]
          deny:
            - &health {pkg: github.com/function-maintenance/function-maintenance/internal/decide/health, desc: it comes later in decide}
            - &backup {pkg: github.com/function-maintenance/function-maintenance/internal/decide/backup, desc: it comes later in decide}
            - &target {pkg: github.com/function-maintenance/function-maintenance/internal/decide/target, desc: it comes later in decide}
            - &request {pkg: github.com/function-maintenance/function-maintenance/internal/decide/request, desc: it comes later in decide}
            - &gather {pkg: github.com/function-maintenance/function-maintenance/internal/decide/gather, desc: it comes later in decide}
            - &gate {pkg: github.com/function-maintenance/function-maintenance/internal/decide/gate, desc: it comes later in decide}
            - &run {pkg: github.com/function-maintenance/function-maintenance/internal/decide/run, desc: it comes later in decide}
            - &rollout {pkg: github.com/function-maintenance/function-maintenance/internal/decide/rollout, desc: it comes later in decide}
            - &report {pkg: github.com/function-maintenance/function-maintenance/internal/decide/report, desc: it comes later in decide}
            - &summary {pkg: github.com/function-maintenance/function-maintenance/internal/decide/summary, desc: it comes later in decide}
        decide-health:
          files: ["**/internal/decide/health/**", "!$test"]
          deny: [*backup, *target, *request, *gather, *gate, *run, *rollout, *report, *summary]
        decide-backup:
          files: ["**/internal/decide/backup/**", "!$test"]
          deny: [*target, *request, *gather, *gate, *run, *rollout, *report, *summary]
        decide-target:
          files: ["**/internal/decide/target/**", "!$test"]
          deny: [*request, *gather, *gate, *run, *rollout, *report, *summary]
        decide-request:
          files: ["**/internal/decide/request/**", "!$test"]
          deny: [*gather, *gate, *run, *rollout, *report, *summary]
        decide-gather:
          files: ["**/internal/decide/gather/**", "!$test"]
          deny: [*run, *rollout, *report, *summary]
        decide-gate:
          files: ["**/internal/decide/gate/**", "!$test"]
          deny: [*gather, *run, *rollout, *report, *summary]
        decide-run:
          files: ["**/internal/decide/run/**", "!$test"]
          deny: [*rollout, *report, *summary]
        decide-rollout:
          files: ["**/internal/decide/rollout/**", "!$test"]
          deny: [*report, *summary]
        decide-report:
          files: ["**/internal/decide/report/**", "!$test"]
          deny: [*summary]
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      dot-import-whitelist:
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/function-maintenance/function-maintenance/internal/dev/testkit
  exclusions:
    rules:
      - path: _test\.go|e2e/(apps|oracle)/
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
