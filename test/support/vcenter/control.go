package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/session"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

var background = context.Background()

// order holds the arguments of all control requests. Paths are inventory paths, with names escaped as vCenter does.
type order struct {
	injection
	Path, Name, Folder, ID, GuestID, Network, Address, HostName, EvcMode string
	Milliseconds, MemoryMiB, DiskGiB, FreeGiB                            int64
	Cpus                                                                 int32
	Plain, NoSnapshot, VApp, NoTools, Maintenance                        bool
	Privileges                                                           []string
	Options                                                              map[string]string
	Grants                                                               []grant
}

// client acts as an administrator, through govmomi's own client code. Its calls are not counted.
func (v *vcenter) client() *vim25.Client { return get(vim25.NewClient(background, v.service)) }

func (v *vcenter) context() *simulator.Context {
	return &simulator.Context{Context: background, Map: v.registry}
}

func await(task *object.Task, err error) types.AnyType {
	return get(get(task, err).WaitForResult(background)).Result
}

func (v *vcenter) serveControl(w http.ResponseWriter, r *http.Request) {
	defer func() {
		if failure := recover(); failure != nil {
			http.Error(w, fmt.Sprint(failure), http.StatusBadRequest)
		}
	}()
	var o order
	must(json.NewDecoder(r.Body).Decode(&o))
	var answer any
	if name := r.PathValue("order"); name == "state" {
		answer = v.state()
	} else if name == "tagsOf" {
		answer = v.tagsOf(o.ID)
	} else if !v.steer(name, o) && !v.administer(name, o) && !v.meddle(name, o) && !v.stock(name, o) {
		panic("no such order: " + name)
	}
	must(json.NewEncoder(w).Encode(answer))
}

// steer changes how the simulator itself behaves.
func (v *vcenter) steer(name string, o order) bool {
	// Looking an object up is a call, which takes the lock too.
	for index, g := range o.Grants {
		o.Grants[index].on = v.find(g.Path).Reference()
	}
	content := v.client().ServiceContent
	v.Lock()
	defer v.Unlock()
	switch name {
	case "inject":
		o.Count = max(o.Count, 1)
		v.faults = append(v.faults, &o.injection)
	case "slowClones":
		simulator.TaskDelay.MethodDelay = taskDelays(int(o.Milliseconds))
	case "grant":
		v.granted = o.Grants
		if o.Privileges != nil {
			v.granted = append(v.granted, grant{Privileges: o.Privileges, on: content.RootFolder})
		}
		clear(v.used)
	case "closeHosts":
		must(v.hosts.Close())
	case "noThumbprints":
		v.noThumbprints = true
	case "freeLicence":
		v.free = true
		v.registry.Get(*content.LicenseManager).(*simulator.LicenseManager).Licenses[0].EditionKey = "esx.hypervisor.cpuPackageCoreLimited"
	case "resetCalls":
		clear(v.calls)
	default:
		return false
	}
	return true
}

func (v *vcenter) logins() (keys []string) {
	client := v.client()
	var manager mo.SessionManager
	must(property.DefaultCollector(client).RetrieveOne(background, *client.ServiceContent.SessionManager, []string{"sessionList"}, &manager))
	for _, login := range manager.SessionList {
		keys = append(keys, login.Key)
	}
	return keys
}

func (v *vcenter) expireLogins() {
	must(session.NewManager(v.client()).TerminateSession(background, v.logins()))
}
