# What looks like a loop or a race, and is not.
# A field that is left out matches anything; * stands for any text.

# Writes that only move a timestamp by design. Every path of the write must match.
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

# Objects whose controllers are meant to use the name again.
reusedNames:
  - kind: Job.batch
  - kind: Pod
    owner: StatefulSet*
  - kind: Pod
    owner: Node
  - kind: Lease.coordination.k8s.io

# Objects that are made for an owner on its way out, in order to clean up after it.
cleanupWork:
  - kind: Pod
  - name: "*pre-delete*"
  - name: "*post-delete*"
  - kind: ClusterDeprovision.hive.openshift.io
