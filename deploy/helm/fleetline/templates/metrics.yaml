{{- $components := list "server" "registrar" }}
{{- if eq .Values.mode "scaled" }}{{ $components = append $components "sink" }}{{ end }}
{{- range $components }}
---
apiVersion: v1
kind: Service
{{ include "fleetline.metadata" (list $ (print "fleetline-" . "-metrics") .) }}
    fleetline/metrics: "true"
spec:
  clusterIP: None
  selector: {{- include "fleetline.labels" . | nindent 4 }}
  ports: [{name: metrics, port: {{ eq . "registrar" | ternary 7474 7471 }}, targetPort: metrics}]
{{- end }}
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: fleetline
  namespace: {{ quote .Release.Namespace }}
  labels: {{ merge (dict "app.kubernetes.io/name" "fleetline") .Values.serviceMonitor.labels | toJson }}
spec:
  selector:
    matchLabels: {fleetline/metrics: "true"}
  endpoints: [{port: metrics}]
{{- end }}
