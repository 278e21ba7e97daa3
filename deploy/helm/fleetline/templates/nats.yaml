{{- if eq .Values.mode "scaled" }}
apiVersion: v1
kind: ConfigMap
{{ include "fleetline.metadata" (list . "fleetline-nats" "nats") }}
data:
  nats.conf: | {{- include "fleetline.natsConfig" . | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "fleetline.metadata" (list . "fleetline-nats-peers" "nats") }}
spec:
  clusterIP: None
  # A server is ready only once it has found the others.
  publishNotReadyAddresses: true
  selector: {{- include "fleetline.labels" "nats" | nindent 4 }}
  ports: [{name: peers, port: 6222, targetPort: peers}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "fleetline.metadata" (list . "fleetline-nats" "nats") }}
spec:
  maxUnavailable: 1
  {{- include "fleetline.selector" "nats" | nindent 2 }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "fleetline.metadata" (list . "fleetline-nats" "nats") }}
spec:
  replicas: {{ .Values.nats.replicas }}
  serviceName: fleetline-nats-peers
  podManagementPolicy: Parallel
  {{- include "fleetline.selector" "nats" | nindent 2 }}
  {{- include "fleetline.claim" .Values.nats.storage | nindent 2 }}
  template:
    metadata:
      labels: {{- include "fleetline.labels" "nats" | nindent 8 }}
      annotations: {fleetline/config: {{ include "fleetline.natsConfig" . | sha256sum | quote }}}
    spec:
      {{- include "fleetline.pod" (list . "nats") | nindent 6 }}
      terminationGracePeriodSeconds: 60
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          args: [--config=/config/nats.conf]
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: PEER_ADDRESS, value: '"$(POD_NAME).fleetline-nats-peers:6222"'}
          ports:
            - {name: nats, containerPort: 4222}
            - {name: fleet, containerPort: 8443}
            - {name: peers, containerPort: 6222}
            - {name: health, containerPort: 8222}
          # The first holds a rolling update back until this server's copy of the stream has caught up.
          startupProbe: {httpGet: {path: /healthz, port: health}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 360}
          livenessProbe: {httpGet: {path: "/healthz?js-enabled-only=true", port: health}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: "/healthz?js-server-only=true", port: health}, timeoutSeconds: 5}
          {{- include "fleetline.confined" .Values.nats.resources | nindent 10 }}
          volumeMounts:
            - {name: config, mountPath: /config, readOnly: true}
            - {name: authority, mountPath: /authority, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - {name: config, configMap: {name: fleetline-nats}}
        {{- include "fleetline.authority" (list "server/trust.conf" "server/ca.crt" "server/tls.crt" "server/tls.key") | nindent 8 }}
{{- end }}
