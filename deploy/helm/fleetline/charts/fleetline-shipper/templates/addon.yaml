{{- if .Values.ocm.enabled }}
{{- $ocm := .Values.ocm }}
{{- $manifests := list }}
{{- range include "shipper.manifests" . | splitList "\n---\n" }}
{{- $manifests = append $manifests (fromYaml .) }}
{{- end }}
{{- /* A change makes a new template, which the hub then rolls out by the strategy. */}}
{{- $template := print $ocm.name "-" (toJson $manifests | sha256sum | trunc 10) }}
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: AddOnTemplate
metadata:
  name: {{ $template }}
spec:
  addonName: {{ $ocm.name }}
  # The sign-in to the hub. It is given no rights here: the registrar lets it read one Secret.
  registration: [{type: KubeClient}]
  agentSpec:
    workload:
      manifests: {{- toYaml $manifests | nindent 8 }}
---
apiVersion: addon.open-cluster-management.io/v1alpha1
kind: ClusterManagementAddOn
metadata:
  name: {{ $ocm.name }}
  annotations:
    addon.open-cluster-management.io/lifecycle: addon-manager
spec:
  addOnMeta:
    displayName: Fleetline
    description: Records the cluster's changes. It only lists and watches.
  supportedConfigs:
    - {group: addon.open-cluster-management.io, resource: addontemplates, defaultConfig: {name: {{ $template }}}}
    - {group: addon.open-cluster-management.io, resource: addondeploymentconfigs}
  installStrategy:
    type: Placements
    placements:
      - name: {{ $ocm.name }}
        namespace: {{ quote .Release.Namespace }}
        rolloutStrategy: {{ toJson $ocm.rolloutStrategy }}
---
apiVersion: cluster.open-cluster-management.io/v1beta2
kind: ManagedClusterSetBinding
metadata:
  name: {{ quote $ocm.clusterSet }}
  namespace: {{ quote .Release.Namespace }}
spec:
  clusterSet: {{ quote $ocm.clusterSet }}
---
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata:
  name: {{ $ocm.name }}
  namespace: {{ quote .Release.Namespace }}
spec:
  clusterSets: [{{ quote $ocm.clusterSet }}]
  predicates:
    - requiredClusterSelector:
        labelSelector: {{ toJson $ocm.selector }}
  # Otherwise a cluster would lose its shipper whenever it was offline.
  tolerations:
    - {key: cluster.open-cluster-management.io/unreachable, operator: Exists}
    - {key: cluster.open-cluster-management.io/unavailable, operator: Exists}
{{- end }}
