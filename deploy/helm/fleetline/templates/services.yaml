{{- $broker := include "fleetline.broker" . }}
apiVersion: v1
kind: Service
{{ include "fleetline.metadata" (list . "fleetline-nats" $broker) }}
spec:
  selector: {{- include "fleetline.labels" $broker | nindent 4 }}
  ports: [{name: nats, port: 4222, targetPort: nats}]
{{- if .Values.global.fleetHost }}
---
apiVersion: v1
kind: Service
{{ include "fleetline.metadata" (list . "fleetline-fleet" $broker) }}
  annotations: {{ toJson .Values.fleetService.annotations }}
spec:
  type: {{ .Values.fleetService.type }}
  selector: {{- include "fleetline.labels" $broker | nindent 4 }}
  ports: [{name: fleet, port: 443, targetPort: fleet}]
{{- end }}
{{- if or .Values.signIn.tokensSecret .Values.signIn.oidc.enabled }}
---
apiVersion: v1
kind: Service
{{ include "fleetline.metadata" (list . "fleetline" "server") }}
  annotations: {{ toJson .Values.web.annotations }}
spec:
  type: {{ .Values.web.type }}
  selector: {{- include "fleetline.labels" "server" | nindent 4 }}
  ports:
    - {name: web, port: 443, targetPort: {{ ternary "web" "api" .Values.signIn.oidc.enabled }}}
    {{- if and .Values.signIn.tokensSecret .Values.signIn.oidc.enabled }}
    - {name: api, port: 7470, targetPort: api}
    {{- end }}
{{- end }}
