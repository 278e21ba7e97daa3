# Who removes each finalizer, what it waits for, and what is left if it is removed by hand.
finalizers:
  # Kubernetes
  - name: kubernetes
    kind: Namespace
    holder: {name: the namespace controller, controlPlane: true}
    leaks: its content, which stays in etcd and returns with the name
  - name: foregroundDeletion
    holder: &collector {name: the garbage collector, controlPlane: true}
    leaks: nothing, but its dependents go after it
  - name: orphan
    holder: *collector
    leaks: nothing, but the dependents that were meant to stay are deleted
  - name: customresourcecleanup.apiextensions.k8s.io
    holder: {name: the API server, controlPlane: true}
    leaks: its instances, which stay in etcd and return with the CRD
  - name: kubernetes.io/pvc-protection
    holder: &controllerManager {name: kube-controller-manager, controlPlane: true}
    waitsFor: pods-using-claim
    leaks: nothing, but any Pod that still uses the volume loses it
  - name: kubernetes.io/pv-protection
    holder: *controllerManager
    waitsFor: bound-claim
    leaks: a claim without its volume
  - name: batch.kubernetes.io/job-tracking
    holder: *controllerManager
    leaks: a Job whose counts miss this Pod
  - name: service.kubernetes.io/load-balancer-cleanup
    holder: {name: the cloud controller manager, workloads: "*cloud-controller-manager"}
    leaks: a billed load balancer and its address

  # Storage
  - name: external-attacher/*
    holder: {name: the CSI driver's attacher}
    leaks: a disk that is still attached
  - name: external-provisioner.volume.kubernetes.io/finalizer
    holder: {name: the CSI driver's provisioner}
    leaks: a billed disk
  - name: snapshot.storage.kubernetes.io/*
    holder: {name: the snapshot controller, workloads: [snapshot-controller, csi-snapshot-controller]}
    leaks: the snapshot in the storage system

  # Open Cluster Management
  - name: cluster.open-cluster-management.io/api-resource-cleanup
    holder: &registration {name: the registration controller, workloads: cluster-manager-registration-controller}
    waitsFor: cluster-works
    leaks: the agent's RBAC on the hub
  - name: cluster.open-cluster-management.io/resource-cleanup
    holder: *registration
    waitsFor: [cluster-addons, cluster-works]
    leaks: little, since the clean-up goes on after the cluster is gone
  - name: managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup
    holder: &import {name: the import controller, workloads: [managedcluster-import-controller-v2, managedcluster-import-controller]}
    waitsFor: [cluster-works, cluster-addons]
    forcedByLease: true
    leaks: the klusterlet, the add-ons and the workloads on the managed cluster
  - name: managedcluster-import-controller.open-cluster-management.io/cleanup
    holder: *import
    last: true
    leaks: the cluster's add-ons and its namespace on the hub
  - name: cluster.open-cluster-management.io/manifest-work-cleanup
    kind: RoleBinding.rbac.authorization.k8s.io
    holder: *registration
    waitsFor: works-beside
    leaks: ManifestWorks that can never finish, since their agent loses its access
  - name: cluster.open-cluster-management.io/manifest-work-cleanup
    kind: ManifestWork.work.open-cluster-management.io
    holder: {name: the work agent, workloads: &workAgent [klusterlet-agent, klusterlet-work-agent], cluster: "{metadata.namespace}"}
    waitsFor: applied-work
    needs: work-permission
    leaks: what it applied on the managed cluster, until the agent evicts that
  - name: cluster.open-cluster-management.io/applied-manifest-work-cleanup
    holder: {name: the work agent, workloads: *workAgent}
    waitsFor: [owned, applied-resources]
    leaks: the resources that it applied
  - name: "*.open-cluster-management.io/*addon-pre-delete"
    holder: &addonManager {name: the add-on's manager on the hub}
    waitsFor: addon-works
    leaks: whatever the add-on's pre-delete hook cleans up
  - name: "*.open-cluster-management.io/hosting-manifests-cleanup"
    holder: *addonManager
    leaks: the add-on's resources on the hosting cluster
  - name: operator.open-cluster-management.io/klusterlet-*cleanup
    holder: {name: the klusterlet operator, workloads: klusterlet}
    forcedAfter: 5m
    forcedIf: the managed cluster's API is out of its reach
    leaks: the agent's namespaces, CRDs and RBAC
  - name: policy.open-cluster-management.io/delete-related-objects
    holder: {name: the configuration policy controller, workloads: config-policy-controller}
    leaks: the objects that the policy manages

  # Argo CD and Flux
  - name: resources-finalizer.argocd.argoproj.io*
    kind: Application.argoproj.io
    holder: &argo {name: the Argo CD application controller, workloads: "*-application-controller", managers: argocd-controller}
    waitsFor: tracked-resources
    needs: [cluster-secret, project]
    leaks: every resource that the Application tracks
  - name: "*-delete-finalizer.argocd.argoproj.io*"
    holder: *argo
    needs: [cluster-secret, project]
    leaks: whatever the Application's delete hooks clean up
  - name: finalizers.fluxcd.io
    kind: Kustomization.kustomize.toolkit.fluxcd.io
    holder: {name: Flux's kustomize controller, workloads: kustomize-controller}
    leaks: everything in its inventory

  # OpenShift
  - name: operators.coreos.com/csv-cleanup
    holder: {name: OLM, workloads: olm-operator}
    waitsFor: csv-cluster-resources
    leaks: the operator's cluster-wide RBAC, and webhooks that then refuse writes
  - name: agent.agent-install.openshift.io/ai-deprovision
    holder: &assisted {name: assisted-service, workloads: assisted-service}
    leaks: the host's record and its Node on the managed cluster
  - name: "*.agent-install.openshift.io/ai-deprovision"
    holder: *assisted
    leaks: the service's database records, and Agents that stay bound
  - name: bmac.agent-install.openshift.io/deprovision
    holder: *assisted
    leaks: a Node that was not drained
  - name: hive.openshift.io/deprovision
    holder: {name: Hive, workloads: hive-controllers}
    leaks: a whole cluster that goes on being billed
  - name: baremetalhost.metal3.io*
    holder: {name: the bare-metal operator, workloads: "*baremetal-operator"}
    leaks: a running host with unwiped disks

  # Others
  - name: "*.k8s.aws/resources"
    holder: {name: the AWS load balancer controller, workloads: aws-load-balancer-controller}
    leaks: a billed load balancer, with its target and security groups
  - name: finalizer.managedresource.crossplane.io
    holder: {name: the resource's Crossplane provider}
    leaks: the resource in the cloud
  - name: cluster.cluster.x-k8s.io
    holder: &clusterAPI {name: Cluster API, workloads: capi-controller-manager}
    waitsFor: owned
    leaks: the cluster's machines and networks
  - name: machine.cluster.x-k8s.io
    holder: *clusterAPI
    waitsFor: owned
    leaks: a virtual machine
  - name: "*acme.cert-manager.io*"
    holder: {name: cert-manager, workloads: cert-manager}
    leaks: a DNS record or a solver Pod

# Field managers that many programs share, or that only apply what others wrote.
anonymousManagers:
  - manager
  - controller
  - operator
  - main
  - unknown
  - kubectl*
  - oc
  - helm*
  - argocd-*
  - kustomize-controller
  - work
  - work-agent
  - Go-http-client
  - OpenAPI-Generator
  - Mozilla
  - Terraform
