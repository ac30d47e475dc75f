package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"regexp"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
)

// startHosts gives the ESXi hosts a port and a certificate that are not vCenter's. An import's disks go there.
func (v *vcenter) startHosts() {
	certificate, _ := newCertificate()
	listener := get(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}}))
	v.hosts = &http.Server{Handler: http.HandlerFunc(v.serveUpload), ErrorLog: log.New(io.Discard, "", 0)}
	v.hostAddress = listener.Addr().String()
	v.hostThumbprint = soap.ThumbprintSHA1(get(x509.ParseCertificate(certificate.Certificate[0])))
	for _, entity := range v.registry.All("HostSystem") {
		host := entity.(*simulator.HostSystem)
		host.Name = "127.0.0.1"
		host.Summary.Config.Port = int32(listener.Addr().(*net.TCPAddr).Port)
		host.Summary.Config.SslThumbprint = v.hostThumbprint
		host.Config.Certificate = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]})
	}
	go func() { _ = v.hosts.Serve(listener) }()
}

var leaseURL, thumbprint = regexp.MustCompile(`<url>https://[^/]+/nfc/`), regexp.MustCompile(`<sslThumbprint>[^<]*`)

// pointAtHosts rewrites a reply's leases. With SHA-1 turned off, vCenter has no thumbprints.
func (v *vcenter) pointAtHosts(reply []byte) []byte {
	v.Lock()
	defer v.Unlock()
	if v.esx {
		return thumbprint.ReplaceAllLiteral(reply, []byte("<sslThumbprint>"))
	}
	known := v.hostThumbprint
	if v.noThumbprints {
		known = ""
	}
	reply = leaseURL.ReplaceAllLiteral(reply, []byte("<url>https://"+v.hostAddress+"/nfc/"))
	return thumbprint.ReplaceAllLiteral(reply, []byte("<sslThumbprint>"+known))
}
