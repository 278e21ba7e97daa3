apiVersion: example.com/v1
kind: Database
metadata:
  creationTimestamp: "2026-02-10T08:05:00Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2026-03-02T09:30:05Z"
  finalizers:
  - example.com/deprovision
  generation: 2
  managedFields:
  - apiVersion: example.com/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"example.com/deprovision": {}
    manager: database-operator
    operation: Update
    time: "2026-02-10T08:05:01Z"
  name: orders
  namespace: shop
  resourceVersion: "5117"
  uid: 5b0e6f0c-1d0a-4c55-8a41-000000000002
spec:
  size: 10Gi
