#!/bin/bash
kubectl create namespace third
kubectl -n third create deployment web --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
