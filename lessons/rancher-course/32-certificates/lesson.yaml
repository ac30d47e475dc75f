lab: { course: 32, nodes: 1 }
steps:
  - checks:
      - { object: secret/secure, namespace: secure, field: .type, equals: kubernetes.io/tls }
    hints:
      - "`openssl req -x509` makes both files. Put the name into `subjectAltName`."
      - See `kubectl create secret tls --help`.
    solution: |
      openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=secure.test -addext subjectAltName=DNS:secure.test
      kubectl -n secure create secret tls secure --cert=cert.pem --key=key.pem
  - points: 2
    checks:
      - run: |
          kubectl -n secure get secret secure -o jsonpath='{.data.tls\.crt}' | base64 -d >/tmp/secure.pem
          curl -fsS -m 5 --noproxy '*' --cacert /tmp/secure.pem --resolve secure.test:443:{{ADDRESS}} https://secure.test/
        contains: web-
        message: https://secure.test must answer, with that certificate.
    hints:
      - A rule of `kubectl create ingress` can end in `,tls=SECRET`.
    solution: kubectl -n secure create ingress web --rule='secure.test/*=web:80,tls=secure'
