apiVersion: v2
name: fleetline-shipper
description: Records one cluster for Fleetline. It only lists and watches.
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.25.0-0"
