package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// newCertificate returns a certificate for 127.0.0.1 from a CA of its own, as a new vCenter has, and that CA as PEM.
func newCertificate() (tls.Certificate, string) {
	template := func(name string) *x509.Certificate {
		return &x509.Certificate{
			Subject:   pkix.Name{CommonName: name},
			NotBefore: time.Now().Add(-time.Hour),
			NotAfter:  time.Now().Add(24 * time.Hour),
		}
	}
	ca, leaf := template("Test CA"), template("Test vCenter")
	ca.IsCA, ca.BasicConstraintsValid, ca.KeyUsage = true, true, x509.KeyUsageCertSign
	leaf.IPAddresses = []net.IP{net.IPv4(127, 0, 0, 1)}

	caKey := get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	leafKey := get(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	caBytes := get(x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey))
	leafBytes := get(x509.CreateCertificate(rand.Reader, leaf, ca, leafKey.Public(), caKey))
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: caBytes})
	return tls.Certificate{Certificate: [][]byte{leafBytes}, PrivateKey: leafKey}, string(authority)
}
