package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vapi/library"
	"github.com/vmware/govmomi/vapi/rest"
	vapi "github.com/vmware/govmomi/vapi/simulator"
	"github.com/vmware/govmomi/vapi/tags"
	vmtx "github.com/vmware/govmomi/vapi/vcenter"
	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// startREST serves govmomi's tags and content libraries, and adds what they leave out.
func (v *vcenter) startREST() {
	patterns, stock := vapi.New(v.service.Listen, v.registry)
	strict := func(w http.ResponseWriter, r *http.Request) {
		body := get(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		switch action := r.URL.Query().Get("~action"); {
		case action == "attach" || action == "detach":
			var request struct {
				Object struct{ Type, ID string } `json:"object_id"`
			}
			must(json.Unmarshal(body, &request))
			if !v.allows(need{types.ManagedObjectReference{Type: request.Object.Type, Value: request.Object.ID}, "InventoryService.Tagging.ObjectAttachable"}) {
				http.Error(w, `{"type":"com.vmware.vapi.std.errors.unauthorized","value":{"messages":[]}}`, http.StatusForbidden)
				return
			}
		case action == "filter":
			vapi.OK(w, map[string]any{"networks": []string{"R&D net"}}) // That of ova.js.
			return
		case r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/vm-template/library-items/"):
			vapi.OK(w, map[string]any{"vm_template": v.libraryTemplates[path.Base(r.URL.Path)]})
			return
		}
		stock.ServeHTTP(w, r)
	}
	for _, pattern := range patterns {
		v.service.ServeMux.HandleFunc(pattern, strict)
	}
}

func (v *vcenter) withREST(work func(*rest.Client)) {
	address := &url.URL{Scheme: "https", Host: v.service.Listen.Host, Path: "/sdk"}
	client := rest.NewClient(&vim25.Client{Client: soap.NewClient(address, true)})
	must(client.Login(background, v.service.Listen.User))
	defer func() { must(client.Logout(background)) }()
	work(client)
}

// stock fills the content library "images", and makes tags.
func (v *vcenter) stock(name string, o order) bool {
	switch name {
	case "addLibraryItem":
		v.withREST(func(client *rest.Client) { v.addLibraryItem(library.NewManager(client), o) })
	case "addTags":
		v.withREST(func(client *rest.Client) {
			manager := tags.NewManager(client)
			category := get(manager.CreateCategory(background, &tags.Category{Name: o.Name, Cardinality: "SINGLE", AssociableTypes: []string{o.Kind}}))
			for tag := range o.Options {
				get(manager.CreateTag(background, &tags.Tag{Name: tag, CategoryID: category}))
			}
		})
	default:
		return false
	}
	return true
}

// With an ID it stands for that template. Otherwise Path is the folder of an unpacked OVA.
func (v *vcenter) addLibraryItem(manager *library.Manager, o order) {
	storage := []library.StorageBacking{{DatastoreID: v.registry.Any("Datastore").Reference().Value, Type: "DATASTORE"}}
	item := library.Item{Name: o.Name, Type: o.Kind}
	item.LibraryID = get(manager.CreateLibrary(background, library.Library{Name: "images", Type: "LOCAL", Storage: storage}))
	if o.ID != "" {
		// The simulator makes items of this type only by cloning.
		id := get(vmtx.NewManager(manager.Client).CreateTemplate(background, vmtx.Template{
			Name: o.Name, Library: item.LibraryID, SourceVM: o.ID,
			Placement: &library.Placement{Folder: v.find("/DC0/vm").Reference().Value, ResourcePool: v.pool().Reference().Value},
		}))
		v.libraryTemplates[id] = v.find("/DC0/vm/" + o.Name).Reference().Value
		return
	}
	id := get(manager.CreateLibraryItem(background, item))
	session := get(manager.CreateLibraryItemUpdateSession(background, library.Session{LibraryItemID: id}))
	// The simulator deploys from the descriptor alone, and would refuse our disk of noise.
	for _, name := range []string{"image.ovf"} {
		content := get(os.ReadFile(filepath.Join(o.Path, name)))
		file := get(manager.AddLibraryItemFile(background, session, library.UpdateFile{Name: name, SourceType: "PUSH", Size: int64(len(content))}))
		upload := soap.DefaultUpload
		upload.ContentLength = int64(len(content))
		must(manager.Upload(background, bytes.NewReader(content), get(url.Parse(file.UploadEndpoint.URI)), &upload))
	}
	must(manager.CompleteLibraryItemUpdateSession(background, session))
}

// tagsOf lists the names of a VM's tags.
func (v *vcenter) tagsOf(id string) []string {
	names := []string{}
	v.withREST(func(client *rest.Client) {
		for _, tag := range get(tags.NewManager(client).GetAttachedTags(background, types.ManagedObjectReference{Type: "VirtualMachine", Value: id})) {
			names = append(names, tag.Name)
		}
	})
	slices.Sort(names)
	return names
}
