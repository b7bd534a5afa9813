{{- .Files.Get "install/calendars.yaml" | replace "\"@every 1m\"" (.Values.operations.schedule | quote) }}
