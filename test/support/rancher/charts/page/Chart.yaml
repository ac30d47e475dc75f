apiVersion: v2
name: page
description: A user's own chart.
version: 0.0.0
