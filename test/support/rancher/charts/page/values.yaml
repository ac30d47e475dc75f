image: images.invalid/labwright/busybox:1
settings: {}
