# Every block of a policy's spec. Those that exclude one another are in fields_test.go.
instances: {apiVersion: db.example.org/v1, kind: Postgres, selector: {matchLabels: {team: shop}}}
related:
- {name: release, apiVersion: helm.example.org/v1, kind: Release}
suspendWhen: [{reason: asleep, expression: "false"}]
schedule:
  windows: ["Tue 22:00-04:00"]
  freezes: [{name: summer, from: "2027-07-01", until: "2027-07-31"}]
revision: {exclude: [r1], upTo: [r2]}
version:
  fieldPath: spec.version
  source: {list: [{version: 16.9.1}], secretRef: {namespace: ops, name: source}}
  stops: ["16.9"]
  repositories: [registry.example.org/postgres]
  exclude: [16.9.2]
  upTo: [16.9.3]
  endOfLife: {product: postgresql, dates: [{cycle: "16", date: "2028-11-09"}]}
  advisories:
    osv: {ecosystem: Bitnami, package: postgresql}
    list:
    - {id: CVE-1, published: "2026-01-01", aliases: [A], upstream: [B], affected: [{introduced: 16.1.0}]}
    ignore: [{id: CVE-2}]
    fixWithin: {Critical: 3d}
    expedite: {skip: [Freeze]}
backup:
  k8up: {paths: "['/data']", stop: {fieldPath: spec.replicas, value: 0, stopped: "false"}}
rollout:
  spread: [{name: pair, by: "'a'"}]
  waves: [{name: test, size: 1, soak: 1d, approval: true, selector: {matchLabels: {env: test}}}, {name: prod, size: 50%}]
  approve: [{target: 16.9.1}]
  halt: [{target: 16.9.4}]
  resume: [{target: 16.9.5, at: "2027-01-01T00:00:00Z"}]
  exported:
    halt: [{target: 16.9.6}]
    blocked: [{instance: shop/db, target: 16.9.7, at: "2027-01-01T00:00:00Z", reason: RolledBack}]
  promoted:
    halt: [{target: 16.9.8, cause: Blocked, reason: it is blocked, at: "2027-01-01T00:00:00Z"}]
verify:
  conditions: [Ready]
  checks: [{name: replicas, expression: "false"}]
  unknownWhen: [{name: waiting, expression: "false"}]
  composed: [{apiVersion: helm.example.org/v1, kind: Release, conditions: [Ready]}]
  smokeTest: {spec: {template: {spec: {containers: [{name: test, env: [{name: KEY, value: hunter2}]}]}}}}
preflight: [{name: disk, expression: "false"}]
settings:
- {name: memory, desired: instance.spec.memory, fieldPath: spec.applied.memory}
tasks:
- {name: vacuum, every: 7d, job: {spec: {backoffLimit: 0}}}
hooks:
- {name: drain, when: Before, job: {spec: {backoffLimit: 0}}}
rehearsal: {copy: {spec: {size: 1}}, restored: has(resource.status)}
metrics:
  prometheus: {url: "https://prometheus.example.org", secretRef: {namespace: ops, name: metrics}}
  queries: [{name: errors, query: up, labels: {pod: "'a'"}}]
notices: [{name: certificate, expression: "false"}]
notifications:
  secretRef: {namespace: ops, name: hooks}
  receivers: [{name: chat, format: Slack, news: [Failed], summary: "Fri 16:00", selector: {matchLabels: {env: prod}}}]
operations:
  watchLabels: {watch: "yes"}
  steps: [{step: ticket, functionRef: {name: tickets}}]
