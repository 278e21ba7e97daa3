apiVersion: apps/v1
kind: DeploymentList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    creationTimestamp: "2026-02-01T12:00:00Z"
    generation: 1
    name: database-operator
    namespace: database-operator
    resourceVersion: "4980"
    uid: 5b0e6f0c-1d0a-4c55-8a41-000000000003
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: database-operator
    template:
      metadata:
        labels:
          app: database-operator
      spec:
        containers:
        - image: registry.example.com/database-operator:v2
          name: manager
  status:
    observedGeneration: 1
    readyReplicas: 1
    replicas: 1
