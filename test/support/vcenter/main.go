// A vCenter for tests: govmomi's simulator, made stricter, on loopback. It writes one JSON event a line to standard
// output, takes orders at /control, and ends when its standard input closes.
package main

import (
	"bufio"
	"crypto/tls"
	"encoding/json"
	"flag"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"sync"

	"github.com/vmware/govmomi/simulator"
)

// vcenter holds what the tests have asked for, and what they may want to know.
type vcenter struct {
	service  *simulator.Service
	registry *simulator.Registry

	sync.Mutex
	calls                       map[string]int
	rejected                    []string
	uploads                     []string
	faults                      []*injection
	granted                     []grant // nil grants everything
	used                        map[string]bool
	esx, free, noThumbprints    bool
	hosts                       *http.Server
	hostAddress, hostThumbprint string
	libraryTemplates            map[string]string
	cloning                     map[string]bool

	mostLogins int
}

var output = struct {
	sync.Mutex
	*json.Encoder
}{Encoder: json.NewEncoder(os.Stdout)}

func announce(event map[string]any) {
	output.Lock()
	defer output.Unlock()
	must(output.Encode(event))
}

var (
	asking  sync.Mutex
	answers = make(chan struct{})
)

// announceAndWait returns once the tests have answered with a line on standard input.
func announceAndWait(event map[string]any) {
	asking.Lock()
	defer asking.Unlock()
	event["waiting"] = true
	announce(event)
	<-answers
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func main() {
	esx := flag.Bool("esx", false, "be a standalone ESXi host")
	user := flag.String("user", "", "the only account")
	flag.Parse()

	model := simulator.ESX()
	if !*esx {
		model = simulator.VPX()
		model.Host, model.PortgroupNSX, model.OpaqueNetwork = 0, 1, 1
	}
	model.ServiceContent.About.ApiVersion = "8.0.3.0"
	simulator.TaskDelay.MethodDelay = taskDelays(0)
	must(model.Create())
	defer model.Remove()

	certificate, authority := newCertificate()
	v := &vcenter{
		service:          model.Service,
		registry:         model.Map(),
		calls:            map[string]int{},
		cloning:          map[string]bool{},
		used:             map[string]bool{},
		esx:              *esx,
		libraryTemplates: map[string]string{},
	}
	v.service.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	v.service.Listen = &url.URL{Host: "127.0.0.1:0", User: url.UserPassword(*user, os.Getenv("VCENTER_PASSWORD"))}
	v.registry.Handler = v.intercept
	v.registry.AddHandler(powerWatcher{})
	v.furnish()
	server := v.service.NewServer()
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	v.service.ServeMux.HandleFunc("POST /sdk", v.serveSDK)
	v.service.ServeMux.HandleFunc("GET /sdk/vimServiceVersions.xml", serveVersions)
	if *esx {
		v.service.ServeMux.HandleFunc("POST /nfc/", v.serveUpload)
	} else {
		v.startHosts()
		v.startREST()
	}
	v.service.ServeMux.HandleFunc("PUT /folder/", v.serveFile)
	v.service.ServeMux.HandleFunc("POST /control/{order}", v.serveControl)

	announce(map[string]any{
		"event":      "ready",
		"server":     server.URL.Host,
		"thumbprint": server.CertificateInfo().ThumbprintSHA256,
		"ca":         authority,
	})
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		answers <- struct{}{}
	}
}
