apiVersion: v2
name: fleetline
description: A flight recorder for Kubernetes fleets. This is its centre, with the hub's shipper and the fleet's add-on.
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.25.0-0"
dependencies:
  - {name: fleetline-shipper, version: 0.1.0, alias: hub, condition: hub.enabled}
  - {name: fleetline-shipper, version: 0.1.0, alias: addon, condition: addon.enabled}
