package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

var versions = []string{"8.0.3.0", "8.0.0.0", "7.0.3.0", "7.0.0.0", "6.7", "6.5"}

// An injection spoils the next Count calls of Method, after letting Skip of them pass.
type injection struct {
	Method string
	// On the wire: "drop" (done, but the reply is lost), "unavailable" (HTTP 503), "expire" (all logins end first).
	// In a clone or create task: "fail" (no VM), "fail-late" (the VM stays behind). In an "upload": "refuse".
	// An upload to a datastore also takes the wire's kinds, "cut" (broken off halfway) and "short" (half is kept, unsaid).
	Kind  string
	Skip  int
	Count int
}

func (v *vcenter) injected(method string, kinds ...string) string {
	v.Lock()
	defer v.Unlock()
	for _, fault := range v.faults {
		if fault.Method != method || fault.Count == 0 || !slices.Contains(kinds, fault.Kind) {
			continue
		}
		if fault.Skip > 0 {
			fault.Skip--
			continue
		}
		fault.Count--
		return fault.Kind
	}
	return ""
}

func serveVersions(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `<namespaces version="1.0"><namespace><name>urn:vim25</name><version>%s</version>`, versions[0])
	fmt.Fprintf(w, `<priorVersions><version>%s</version></priorVersions>`, strings.Join(versions[1:], "</version><version>"))
	fmt.Fprint(w, `</namespace></namespaces>`)
}

func (v *vcenter) serveSDK(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if failure := recover(); failure == http.ErrAbortHandler {
			panic(failure)
		} else if failure != nil {
			v.reject(w, fmt.Errorf("the simulator panicked: %v\n%s", failure, debug.Stack()))
		}
	}()
	body := get(io.ReadAll(r.Body))
	r.Body = io.NopCloser(bytes.NewReader(body))
	method, err := simulator.UnmarshalBody(types.TypeFunc(), body)
	if err == nil {
		err = checkOrder(body, method)
	}
	if action := r.Header.Get("SOAPAction"); r.UserAgent() == "labwright" && !slices.Contains(versions, strings.TrimPrefix(action, "urn:vim25/")) {
		err = fmt.Errorf("unsupported version URI %q", action)
	}
	if err != nil {
		v.reject(w, err)
		return
	}

	v.Lock()
	v.calls[method.Name]++
	v.Unlock()
	injected := v.injected(method.Name, "drop", "unavailable", "expire")
	if injected == "unavailable" {
		http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
		return
	}
	if injected == "expire" {
		v.expireLogins()
	}
	reply := httptest.NewRecorder()
	v.service.ServeSDK(reply, r)
	if method.Name == "Login" {
		open := len(v.logins())
		v.Lock()
		v.mostLogins = max(v.mostLogins, open)
		v.Unlock()
	}
	if injected == "drop" {
		panic(http.ErrAbortHandler)
	}
	for name, values := range reply.Header() {
		w.Header()[name] = values
	}
	w.Header().Del("Content-Length")
	w.WriteHeader(reply.Code)
	_, _ = w.Write(v.pointAtHosts(reply.Body.Bytes()))
}

func (v *vcenter) reject(w http.ResponseWriter, reason error) {
	v.Lock()
	v.rejected = append(v.rejected, reason.Error())
	v.Unlock()
	w.WriteHeader(http.StatusInternalServerError)
	fmt.Fprintf(w, `<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/" `+
		`xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><s:Body><s:Fault><faultcode>ServerFaultCode</faultcode>`+
		`<faultstring>%s</faultstring><detail><InvalidRequestFault xmlns="urn:vim25" xsi:type="InvalidRequest"/></detail>`+
		`</s:Fault></s:Body></s:Envelope>`, html.EscapeString(reason.Error()))
}

// serveUpload records the SHA-256 of each disk that arrives.
func (v *vcenter) serveUpload(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength < 0 || r.Header.Get("Content-Type") != "application/x-vnd.vmware-streamVmdk" {
		http.Error(w, "not a stream-optimised disk of known length", http.StatusBadRequest)
		return
	}
	sum := sha256.New()
	r.Body = io.NopCloser(io.TeeReader(r.Body, sum))
	if v.injected("upload", "refuse") != "" {
		_, _ = io.Copy(io.Discard, r.Body)
		http.Error(w, "no space left", http.StatusInternalServerError)
		return
	}
	simulator.ServeNFC(httptest.NewRecorder(), r)
	v.Lock()
	defer v.Unlock()
	v.uploads = append(v.uploads, hex.EncodeToString(sum.Sum(nil)))
}
