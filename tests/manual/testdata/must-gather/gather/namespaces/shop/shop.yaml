apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-02-10T08:00:00Z"
  deletionTimestamp: "2026-03-02T09:30:00Z"
  name: shop
  resourceVersion: "5120"
  uid: 5b0e6f0c-1d0a-4c55-8a41-000000000001
spec:
  finalizers:
  - kubernetes
status:
  conditions:
  - lastTransitionTime: "2026-03-02T09:30:06Z"
    message: 'Some resources are remaining: databases.example.com has 1 resource instances'
    reason: SomeResourcesRemain
    status: "True"
    type: NamespaceContentRemaining
  - lastTransitionTime: "2026-03-02T09:30:06Z"
    message: 'Some content in the namespace has finalizers remaining: example.com/deprovision in 1 resource instances'
    reason: SomeFinalizersRemain
    status: "True"
    type: NamespaceFinalizersRemaining
  phase: Terminating
