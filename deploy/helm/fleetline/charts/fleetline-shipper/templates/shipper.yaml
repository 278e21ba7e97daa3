{{- if not .Values.ocm.enabled }}
{{ include "shipper.manifests" . }}
{{- end }}
