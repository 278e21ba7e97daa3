# How objects hang together where no ownerReference says so.
relations:
  # Kubernetes
  - name: pods-using-claim
    from: PersistentVolumeClaim
    to: Pod
    namespace: "{metadata.namespace}"
    where: {spec.volumes.#.persistentVolumeClaim.claimName: "{metadata.name}"}
  - name: bound-claim
    from: PersistentVolume
    to: PersistentVolumeClaim
    namespace: "{spec.claimRef.namespace}"
    named: "{spec.claimRef.name}"
    where: {spec.volumeName: "{metadata.name}"}
  - name: node
    from: Pod
    to: Node
    named: "{spec.nodeName}"

  # Open Cluster Management, on the hub
  - name: cluster-works
    from: &cluster ManagedCluster.cluster.open-cluster-management.io
    to: &work ManifestWork.work.open-cluster-management.io
    namespace: "{metadata.name}"
  - name: cluster-works
    from: *cluster
    to: *work
    labels: {import.open-cluster-management.io/hosted-cluster: "{metadata.name}"}
  - name: cluster-addons
    from: *cluster
    to: &addon ManagedClusterAddOn.addon.open-cluster-management.io
    namespace: "{metadata.name}"
  - name: cluster-namespace
    from: *cluster
    to: Namespace
    named: "{metadata.name}"
    owns: true
  - name: cluster-lease
    from: *cluster
    to: Lease.coordination.k8s.io
    namespace: "{metadata.name}"
    named: managed-cluster-lease
  - name: lease-permission
    from: *cluster
    to: &binding RoleBinding.rbac.authorization.k8s.io
    namespace: "{metadata.name}"
    named: "open-cluster-management:managedcluster:{metadata.name}:registration"
    owns: true
  - name: cluster-rbac
    from: *cluster
    to: &clusterRBAC [ClusterRole.rbac.authorization.k8s.io, ClusterRoleBinding.rbac.authorization.k8s.io]
    named: "open-cluster-management:managedcluster:{metadata.name}"
    owns: true
  - name: cluster-bootstrap
    from: *cluster
    to: *clusterRBAC
    named: "system:open-cluster-management:managedcluster:bootstrap:{metadata.name}"
    owns: true
  - name: cluster-bootstrap
    from: *cluster
    to: ServiceAccount
    namespace: "{metadata.name}"
    named: "*-bootstrap-sa"
    owns: true
  - name: cluster-bootstrap
    from: *cluster
    to: Secret
    namespace: "{metadata.name}"
    named: "{metadata.name}-import"
    owns: true
  - name: works-beside
    from: *binding
    to: *work
    namespace: "{metadata.namespace}"
  - name: work-permission
    from: *work
    to: *binding
    namespace: "{metadata.namespace}"
    named: "open-cluster-management:managedcluster:{metadata.namespace}:work"
  - name: addon-works
    from: *addon
    to: *work
    namespace: "{metadata.namespace}"
    labels: {open-cluster-management.io/addon-name: "{metadata.name}"}

  # Open Cluster Management, from the hub to a managed cluster
  - name: applied-work
    from: *work
    to: &applied AppliedManifestWork.work.open-cluster-management.io
    cluster: "{metadata.namespace}"
    named: "*-{metadata.name}"
    where: {spec.manifestWorkName: "{metadata.name}"}
  - name: applied-resources
    from: *applied
    listed: status.appliedResources
  - name: subscription-works
    from: &subscription Subscription.apps.open-cluster-management.io
    to: *work
    labels: {apps.open-cluster-management.io/hosting-subscription: "{metadata.namespace}.{metadata.name}"}
    owns: true
  - name: policy-replicas
    from: &policy Policy.policy.open-cluster-management.io
    to: *policy
    labels: {policy.open-cluster-management.io/root-policy: "{metadata.namespace}.{metadata.name}"}
    owns: true

  # Argo CD
  - name: cluster-secret
    from: &application Application.argoproj.io
    to: Secret
    labels: &clusterSecret {argocd.argoproj.io/secret-type: cluster}
    where: {data.server.@base64.@url: "{spec.destination.server.@url}"}
  - name: cluster-secret
    from: *application
    to: Secret
    labels: *clusterSecret
    where: {data.name.@base64: "{spec.destination.name}"}
  - name: project
    from: *application
    to: AppProject.argoproj.io
    named: "{spec.project}"
  - name: tracked-resources
    from: *application
    when: {spec.destination.server: "https://kubernetes.default.svc*"}
    listed: status.resources
  - name: tracked-resources
    from: *application
    when: {spec.destination.name: in-cluster}
    listed: status.resources
  - name: tracked-resources
    from: *application
    listed: status.resources
    through: cluster-secret
    cluster: "{data.name.@base64}"

  # Operator Lifecycle Manager
  - name: csv-cluster-resources
    from: &csv ClusterServiceVersion.operators.coreos.com
    to:
      - ClusterRole.rbac.authorization.k8s.io
      - ClusterRoleBinding.rbac.authorization.k8s.io
      - ValidatingWebhookConfiguration.admissionregistration.k8s.io
      - MutatingWebhookConfiguration.admissionregistration.k8s.io
    labels: {olm.owner: "{metadata.name}", olm.owner.namespace: "{metadata.namespace}"}
    owns: true
  - name: csv-copies
    from: *csv
    to: *csv
    named: "{metadata.name}"
    labels: {olm.copiedFrom: "{metadata.namespace}"}
    owns: true
