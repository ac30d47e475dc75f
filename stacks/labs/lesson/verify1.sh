#!/bin/bash
# Exit code 0 passes the step. The student sees what it prints when it fails.
kubectl get namespace notes
