{{- define "shipper.network" -}}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "shipper.ownMetadata" . }}
spec:
  podSelector:
    matchLabels: {{- include "shipper.labels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  {{- with .Values.networkPolicy.metricsFrom }}
  ingress: [{ports: [{port: metrics}], from: {{ toJson . }}}]
  {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress: {{ toJson . }}
  {{- end }}
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: v1
kind: Service
{{ include "shipper.ownMetadata" . }}
spec:
  clusterIP: None
  selector: {{- include "shipper.labels" . | nindent 4 }}
  ports: [{name: metrics, port: 7472, targetPort: metrics}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: fleetline-shipper
  namespace: {{ include "shipper.namespace" . | quote }}
  labels: {{ merge (include "shipper.labels" . | fromYaml) .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {{- include "shipper.labels" . | nindent 6 }}
  endpoints: [{port: metrics, honorLabels: true}]
{{- end }}
{{- end }}
