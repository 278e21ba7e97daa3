# What looks like a loop, and is not.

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
