{{- $namespace := .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
{{ include "fleetline.metadata" (list . "fleetline-registrar" "registrar") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "fleetline.metadata" (list . "fleetline-registrar" "registrar") }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch, create, update, patch, delete]
  # Without escalate and bind, it can grant no more than the above.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [list, watch, create, patch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "fleetline.metadata" (list . "fleetline-registrar" "registrar") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleetline-registrar}
subjects: [{kind: ServiceAccount, name: fleetline-registrar, namespace: {{ quote $namespace }}}]
{{- if .Values.addon.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetline-registrar-{{ $namespace }}
rules:
  - apiGroups: [addon.open-cluster-management.io]
    resources: [managedclusteraddons]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: fleetline-registrar-{{ $namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: fleetline-registrar-{{ $namespace }}}
subjects: [{kind: ServiceAccount, name: fleetline-registrar, namespace: {{ quote $namespace }}}]
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "fleetline.metadata" (list . "fleetline-registrar" "registrar") }}
spec:
  replicas: 1
  strategy: {type: Recreate}
  {{- include "fleetline.selector" "registrar" | nindent 2 }}
  template:
    metadata:
      labels: {{- include "fleetline.labels" "registrar" | nindent 8 }}
    spec:
      serviceAccountName: fleetline-registrar
      {{- include "fleetline.pod" (list . "registrar") | nindent 6 }}
      containers:
        - name: registrar
          image: {{ include "fleetline.image" . }}
          args:
            - registrar
            - --authority=secret:{{ $namespace }}/fleetline-authority
            - --nats=tls://fleetline-nats:4222
            {{- $hosts := list "*.fleetline-nats-peers" .Values.global.fleetHost .Values.web.host }}
            {{- range list "fleetline" "fleetline-nats" }}
            {{- $hosts = concat $hosts (list . (print . "." $namespace) (print . "." $namespace ".svc")) }}
            {{- end }}
            - {{ print "--host=" (compact $hosts | join ",") | quote }}
            {{- if .Values.hub.enabled }}
            - {{ print "--cluster=" .Values.hub.cluster | quote }}
            {{- end }}
            {{- if .Values.addon.enabled }}
            - --addon={{ .Values.addon.ocm.name }}
            {{- end }}
            - --listen=:7474
            {{- include "fleetline.extraArgs" .Values.registrar.extraArgs | nindent 12 }}
          ports: [{name: metrics, containerPort: 7474}]
          {{- include "fleetline.probes" . | nindent 10 }}
          {{- include "fleetline.confined" .Values.registrar.resources | nindent 10 }}
