#!/bin/bash
kubectl create namespace backend
kubectl -n backend create deployment web --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
kubectl -n backend expose deployment web --port=80 --target-port=8080
kubectl create namespace frontend
kubectl -n frontend create deployment app --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
