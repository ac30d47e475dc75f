#!/bin/bash
kubectl create namespace stray
