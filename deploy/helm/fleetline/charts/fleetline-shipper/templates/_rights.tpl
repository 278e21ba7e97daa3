{{- define "shipper.rights" -}}
{{- $name := include "shipper.wideName" . -}}
apiVersion: v1
kind: ServiceAccount
{{ include "shipper.ownMetadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "shipper.metadata" (list . $name "") }}
rules:
  {{- if .Values.watch.everything }}
  {{- if ne .Values.watch.secrets "all" }}
  {{- fail "watch.everything also reads every Secret; say so with watch.secrets=all, or add groups to watch.kinds instead" }}
  {{- end }}
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [get, list, watch]
  {{- else }}
  {{- range $group, $resources := include "shipper.kinds" . | fromJson }}
  {{- if $resources }}
  - apiGroups: [{{ eq $group "core" | ternary "" $group | quote }}]
    resources: {{ toJson $resources }}
    verbs: [get, list, watch]
  {{- end }}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "shipper.metadata" (list . $name "") }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: fleetline-shipper, namespace: {{ include "shipper.namespace" . | quote }}}]
{{- if eq .Values.watch.secrets "namespace" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "shipper.metadata" (list . $name .Values.watch.secretsNamespace) }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "shipper.metadata" (list . $name .Values.watch.secretsNamespace) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects: [{kind: ServiceAccount, name: fleetline-shipper, namespace: {{ include "shipper.namespace" . | quote }}}]
{{- end }}
{{- end }}
