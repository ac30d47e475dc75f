#!/bin/bash
kubectl create namespace secure
kubectl -n secure create deployment web --image={{LAB_IMAGE}} --port=8080 -- sh -c 'hostname >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'
kubectl -n secure expose deployment web --port=80 --target-port=8080
