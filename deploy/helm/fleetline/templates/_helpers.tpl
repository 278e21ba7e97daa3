{{/* Takes a component. */}}
{{- define "fleetline.labels" -}}
app.kubernetes.io/name: fleetline
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes the root, a name and a component. */}}
{{- define "fleetline.metadata" -}}
metadata:
  name: {{ index . 1 }}
  namespace: {{ (index . 0).Release.Namespace | quote }}
  labels: {{- include "fleetline.labels" (index . 2) | nindent 4 }}
{{- end }}

{{- define "fleetline.image" -}}
{{ .Values.global.imageRegistry }}/fleetline:{{ .Values.global.imageTag | default .Chart.AppVersion }}
{{- end }}

{{/* The component whose Pods run NATS. */}}
{{- define "fleetline.broker" -}}
{{ eq .Values.mode "scaled" | ternary "nats" "server" }}
{{- end }}

{{- define "fleetline.selector" -}}
selector:
  matchLabels: {{- include "fleetline.labels" . | nindent 4 }}
{{- end }}

{{/* Takes the root and a component. Only the registrar talks to the API server. */}}
{{- define "fleetline.pod" -}}
{{- $root := index . 0 -}}
{{- $component := index . 1 -}}
{{- $openShift := toString $root.Values.openShift -}}
automountServiceAccountToken: {{ eq $component "registrar" }}
# A Service named fleetline would set variables that look like flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- if not (or (eq $openShift "true") (and (eq $openShift "auto") ($root.Capabilities.APIVersions.Has "security.openshift.io/v1"))) }}
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "fleetline.labels" $component | nindent 8 }}
{{- range $key, $value := merge (pick $root.Values "nodeSelector" "tolerations" "priorityClassName") (pick $root.Values.global "imagePullSecrets") }}
{{- if $value }}
{{ $key }}: {{ toJson $value }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the resources. */}}
{{- define "fleetline.confined" -}}
resources: {{ toJson . }}
securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
{{- end }}

{{- define "fleetline.probes" -}}
# A service listens only once it has migrated its store.
startupProbe: {httpGet: {path: /healthz, port: metrics}, periodSeconds: 5, failureThreshold: 720}
livenessProbe: {httpGet: {path: /healthz, port: metrics}, timeoutSeconds: 5, failureThreshold: 6}
readinessProbe: {httpGet: {path: /readyz, port: metrics}, timeoutSeconds: 6}
{{- end }}

{{/* Takes the names of some of the authority's files. Its private keys are never among them. */}}
{{- define "fleetline.authority" -}}
- name: authority
  secret:
    secretName: fleetline-authority
    defaultMode: 288
    items:
      {{- range . }}
      - {key: {{ replace "/" "-" . }}, path: {{ . }}}
      {{- end }}
{{- end }}

{{/* Takes a size and a class. */}}
{{- define "fleetline.claim" -}}
volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: {{ .size }}}}
      {{- with .className }}
      storageClassName: {{ quote . }}
      {{- end }}
{{- end }}

{{/* Takes the root, a user, and the key of their password. */}}
{{- define "fleetline.dsn" -}}
{{- $clickhouse := (index . 0).Values.clickhouse -}}
{{ required "mode=scaled needs clickhouse.url" $clickhouse.url }}{{ contains "?" $clickhouse.url | ternary "&" "?" }}username={{ index . 1 | urlquery }}&password_file=/clickhouse/{{ index . 2 }}
{{- if $clickhouse.privateCA }}&ca_file=/clickhouse/ca.crt{{ end }}
{{- end }}

{{/* How a scaled service reaches its servers. */}}
{{- define "fleetline.servers" -}}
- --nats=tls://fleetline-nats:4222
- --nats-creds=/authority/service/nats.creds
- {{ print "--clickhouse=" (include "fleetline.dsn" (list . .Values.clickhouse.user "password")) | quote }}
{{- end }}

{{- define "fleetline.extraArgs" -}}
- --log-format=json
{{- range . }}
- {{ quote . }}
{{- end }}
{{- end }}
