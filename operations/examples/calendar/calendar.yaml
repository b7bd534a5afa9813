# What holds for all services in production, whatever their policies say.
apiVersion: maintenance.fn.crossplane.io/v1alpha1
kind: MaintenanceCalendar
metadata:
  name: company
spec:
  instanceSelector: {matchLabels: {env: prod}}
  timeZone: Europe/Zurich
  freezes:
    - {name: year-end, from: "2027-12-18", until: "2028-01-03"}
  # The least time between two windows in which an instance is changed.
  rest: 14d
  # A tenant's services go one at a time, in this order of policies.
  spread:
    - {name: tenant, by: instance.metadata.namespace, order: [postgresql, redis, keycloak]}
