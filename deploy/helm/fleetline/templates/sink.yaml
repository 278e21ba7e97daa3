{{- if eq .Values.mode "scaled" }}
apiVersion: apps/v1
kind: Deployment
{{ include "fleetline.metadata" (list . "fleetline-sink" "sink") }}
spec:
  replicas: {{ .Values.sink.replicas }}
  {{- include "fleetline.selector" "sink" | nindent 2 }}
  template:
    metadata:
      labels: {{- include "fleetline.labels" "sink" | nindent 8 }}
    spec:
      {{- include "fleetline.pod" (list . "sink") | nindent 6 }}
      containers:
        - name: sink
          image: {{ include "fleetline.image" . }}
          args:
            - sink
            {{- include "fleetline.servers" . | nindent 12 }}
            - --stream-replicas=3
            {{- if .Values.clickhouse.replicated }}
            - --replicated
            {{- end }}
            - --listen=:7471
            {{- include "fleetline.extraArgs" .Values.sink.extraArgs | nindent 12 }}
          ports: [{name: metrics, containerPort: 7471}]
          {{- include "fleetline.probes" . | nindent 10 }}
          {{- include "fleetline.confined" .Values.sink.resources | nindent 10 }}
          volumeMounts:
            - {name: authority, mountPath: /authority, readOnly: true}
            - {name: clickhouse, mountPath: /clickhouse, readOnly: true}
      volumes:
        {{- include "fleetline.authority" (list "service/nats.creds") | nindent 8 }}
        - {name: clickhouse, secret: {secretName: {{ quote .Values.clickhouse.secret }}, defaultMode: 288}}
{{- end }}
