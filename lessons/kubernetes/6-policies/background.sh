#!/bin/bash
kubectl create namespace sixth
kubectl -n sixth create deployment web --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
kubectl -n sixth expose deployment web --port=80 --target-port=8080
until kubectl -n sixth get serviceaccount default; do sleep 1; done
for name in friend stranger; do kubectl -n sixth run $name --image={{LAB_IMAGE}} -- sleep 1d; done
kubectl -n sixth wait --for=condition=Ready pods --all --timeout=120s
