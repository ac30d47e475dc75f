apiVersion: v2
name: cert-manager
description: Stands in for cert-manager's chart, with the one kind that Rancher's needs and no controller.
version: 0.0.0
