{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: fleetline
  namespace: {{ quote .Release.Namespace }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: fleetline}
    matchExpressions: [{key: app.kubernetes.io/component, operator: NotIn, values: [shipper]}]
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{port: nats}]
      from: [{podSelector: {matchLabels: {app.kubernetes.io/name: fleetline}}}]
    - ports: [{port: peers}]
      from:
        - podSelector:
            matchLabels: {{- include "fleetline.labels" "nats" | nindent 14 }}
    - ports: [{port: web}, {port: api}]
      {{- with $policy.webFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- if .Values.global.fleetHost }}
    - ports: [{port: fleet}]
      {{- with $policy.fleetFrom }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{port: metrics}]
      from: {{ toJson . }}
    {{- end }}
  {{- with $policy.egress }}
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: fleetline}}}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
