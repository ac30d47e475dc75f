# From [RouteList, EndpointsList] to Traefik's settings. As on OpenShift, whatever no Route serves gets a 503.
.[1].items as $endpoints |

# targetPort is the name or number of a port of the endpoints, not the number of the Service's.
def servers: . as $route | .spec.port.targetPort as $wanted | [
  $endpoints[] | select(.metadata | .namespace == $route.metadata.namespace and .name == $route.spec.to.name) |
  .subsets[]? | first(.ports[]? | select($wanted == null or .name == $wanted or .port == $wanted)).port as $port |
  .addresses[]? | {url: "http://\(.ip):\($port)"}
];

def id: "\(.metadata.namespace)_\(.metadata.name)";

def routers: {service: id, rule: "Host(`\(.spec.host)`) && PathPrefix(`\(.spec.path // "/")`)"} as $router |
  .spec.tls as $tls | $tls.insecureEdgeTerminationPolicy as $insecure |
  (select($tls == null or $insecure == "Allow") | {"\(id)_http": ($router + {entryPoints: ["http"]})}),
  (select($insecure == "Redirect") | {"\(id)_http": ($router + {entryPoints: ["http"], middlewares: ["secure"]})}),
  (select($tls.termination == "edge") | {"\(id)_https": ($router + {entryPoints: ["https"], tls: {}})});

{rule: "PathPrefix(`/`)", priority: 1, service: "none"} as $unknown |
[.[0].items[] | select(.spec.host)] | {
  tls: {stores: {default: {defaultCertificate: {certFile: "/certificate/tls.crt", keyFile: "/certificate/tls.key"}}}},
  http: {
    middlewares: {secure: {redirectScheme: {scheme: "https"}}},
    services: (map({(id): {loadBalancer: {servers: servers}}}) + [{none: {loadBalancer: {servers: []}}}] | add),
    routers: (map(routers) + [{
      health: {entryPoints: ["stats"], rule: "Path(`/healthz`)", service: "ping@internal"},
      unknown_http: ($unknown + {entryPoints: ["http"]}),
      unknown_https: ($unknown + {entryPoints: ["https"], tls: {}})
    }] | add)
  }
}
