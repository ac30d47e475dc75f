#!/bin/bash
# Stands in for kube-vip in ARP mode: one node holds the address in each Service's annotation. It is always the first.
set -eu
[ "$1 $vip_arp $svc_enable" = "manager true true" ]
account=/var/run/secrets/kubernetes.io/serviceaccount
list() {
  curl -fsS --cacert $account/ca.crt -H @<(echo "Authorization: Bearer $(cat $account/token)") \
    "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1/$1"
}
card=$(ip route show default | cut -d' ' -f5)
release() { ip address flush label "$card:vip" 2>/dev/null; }
trap 'release; exit' TERM
held=
while sleep 0.5; do
  [ "$(list nodes | jq -r '.items[0].metadata.name')" = "$vip_nodename" ] || continue
  wanted=$(list services | jq -r '.items[].metadata.annotations["kube-vip.io/loadbalancerIPs"] // empty')
  [ "$wanted" != "$held" ] || continue
  release || true
  for address in $wanted; do ip address add "$address/32" dev "$card" label "$card:vip"; done
  held=$wanted
done
