# What looks like a loop, and is not.

# Writes that come by design, at any rate. Every path of the write must match.
heartbeats:
  - kind: Lease.coordination.k8s.io
  - kind: Node
    path: status.conditions[*].lastHeartbeatTime
  - kind: ConfigMap
    path: metadata.annotations["control-plane.alpha.kubernetes.io/leader"]
  - kind: Endpoints
    path: metadata.annotations["control-plane.alpha.kubernetes.io/leader"]
  - kind: ConfigMap
    name: cluster-autoscaler-status
  - kind: HorizontalPodAutoscaler.autoscaling
    path: status.*

# Controllers that advance a field of each of their objects on a timer. Their silence is a finding.
regularWriters:
  - controller: the Argo CD application controller
    kind: Application.argoproj.io
    path: status.reconciledAt
    every: 2m
    workloads: "*-application-controller"
    unless:
      metadata.annotations["argocd.argoproj.io/skip-reconcile"]: "true"
      status.conditions[type=InvalidSpecError].type: "*"
  - controller: the Kubernetes controller manager
    kind: Lease.coordination.k8s.io
    path: spec.renewTime
    manager: kube-controller-manager
    every: 2s
  - controller: the Kubernetes scheduler
    kind: Lease.coordination.k8s.io
    path: spec.renewTime
    manager: kube-scheduler
    every: 2s

# Objects that follow Pods, nodes, clusters or steps as those come and go. Neither their growth nor a spike is a finding.
busyObjects:
  - kind: Endpoints
  - kind: EndpointSlice.discovery.k8s.io
  - kind: ResourceQuota
  - kind: ClusterResourceQuota.quota.openshift.io
  - kind: PodDisruptionBudget.policy
  - kind: "*.apps"
  - kind: Job.batch
  - kind: Workflow.argoproj.io
  - kind: ApplicationSet.argoproj.io
  - kind: "*Run.tekton.dev"
  - kind: Backup.velero.io
  - kind: Restore.velero.io
  - kind: MachineConfigPool.machineconfiguration.openshift.io
  - kind: "Placement*.cluster.open-cluster-management.io"

# Owners that are meant to have any number of children.
fanOuts:
  - owner: CronJob.batch
  - owner: Job.batch
  - owner: DaemonSet.apps
  - owner: Node
  - owner: ApplicationSet.argoproj.io
  - owner: "*Workflow.argoproj.io"
  - owner: "*.tekton.dev"
  - kind: "*Run.tekton.dev"
  - owner: BuildConfig.build.openshift.io
  - owner: "*.actions.github.com"
  - owner: ScaledJob.keda.sh
  - owner: NodePool.karpenter.sh

# Objects that a controller copies into other namespaces. The label holds the original's namespace.
namespaceCopies:
  - kind: ClusterServiceVersion.operators.coreos.com
    label: olm.copiedFrom
