apiVersion: v2
name: rancher
description: Stands in for Rancher's chart. Its values and objects have upstream's names.
version: 0.0.0
kubeVersion: < 1.33.0-0
