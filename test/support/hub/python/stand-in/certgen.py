# kube-webhook-certgen: one job makes the webhook's certificate, and the other, which fails until then, names it as the CA.
import base64, sys
from common import FLAGS, api, make_certificate

secrets = f"/api/v1/namespaces/{FLAGS['namespace']}/secrets"
if sys.argv[1] == "create":
    cert, key = (base64.b64encode(open(file, "rb").read()).decode() for file in make_certificate(FLAGS["host"].split(",")))
    api(secrets, "POST", {"metadata": {"name": FLAGS["secret-name"]}, "data": {"ca": cert, "cert": cert, "key": key}})
else:
    ca = api(f"{secrets}/{FLAGS['secret-name']}")["data"]["ca"]
    path = f"/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/{FLAGS['webhook-name']}"
    configuration = api(path)
    for webhook in configuration["webhooks"]:
        webhook["clientConfig"]["caBundle"], webhook["failurePolicy"] = ca, FLAGS["patch-failure-policy"]
    api(path, "PUT", configuration)
