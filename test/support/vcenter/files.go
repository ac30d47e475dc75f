package main

import (
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/soap"
)

// localPath is where a datastore path such as "[LocalDS_0] a/b.iso" is on this machine, or "" if it is nowhere.
func localPath(registry *simulator.Registry, name string) string {
	var parsed object.DatastorePath
	if !parsed.FromString(name) || !filepath.IsLocal(parsed.Path) {
		return ""
	}
	for _, entity := range registry.All("Datastore") {
		if store := entity.(*simulator.Datastore); store.Name == parsed.Datastore {
			return filepath.Join(store.Summary.Url, parsed.Path)
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// looseFiles lists what the datastores hold outside the VMs' own directories, as datastore paths.
func (v *vcenter) looseFiles() (files, directories []string) {
	files, directories = []string{}, []string{}
	for _, entity := range v.registry.All("Datastore") {
		store := entity.(*simulator.Datastore)
		root := os.DirFS(store.Summary.Url)
		_ = fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
			name := "[" + store.Name + "] " + path
			switch {
			case err != nil || path == ".":
			case !entry.IsDir():
				files = append(files, name)
			case isVMDirectory(root, path):
				return fs.SkipDir
			default:
				directories = append(directories, name)
			}
			return nil
		})
	}
	slices.Sort(files)
	slices.Sort(directories)
	return files, directories
}

// A destroyed VM's files go a moment after it, in any order.
func isVMDirectory(root fs.FS, path string) bool {
	entries, err := fs.ReadDir(root, path)
	return err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		return slices.Contains([]string{".vmx", ".vmdk", ".nvram", ".log"}, filepath.Ext(entry.Name()))
	})
}

// serveFile takes the place of the stock handler, which asks for no login and makes missing directories.
func (v *vcenter) serveFile(w http.ResponseWriter, r *http.Request) {
	injected := v.injected("upload", "refuse", "cut", "short", "drop", "unavailable", "expire")
	if injected == "expire" {
		v.expireLogins()
	}
	v.Lock()
	v.calls["upload"]++
	v.Unlock()
	query := r.URL.Query()
	path := localPath(v.registry, "["+query.Get("dsName")+"] "+strings.TrimPrefix(r.URL.Path, "/folder/"))
	datacenter := get(object.NewSearchIndex(v.client()).FindByInventoryPath(background, query.Get("dcPath")))
	cookie, err := r.Cookie(soap.SessionCookieName)
	status := 0
	switch {
	case injected == "unavailable":
		status = http.StatusServiceUnavailable
	case err != nil || !slices.Contains(v.logins(), cookie.Value):
		status = http.StatusUnauthorized
	case datacenter != nil && !v.allows(need{datacenter.Reference(), "Datastore.FileManagement"}):
		status = http.StatusUnauthorized
	case slices.ContainsFunc(v.onDatastoreOf("["+query.Get("dsName")+"]", "Datastore.FileManagement"), func(n need) bool { return !v.allows(n) }):
		status = http.StatusForbidden
	case r.Header.Get("Content-Length") == "":
		status = http.StatusLengthRequired
	case datacenter == nil || datacenter.Reference().Type != "Datacenter" || path == "" || !exists(filepath.Dir(path)):
		status = http.StatusNotFound
	case isLocked(v.context(), path):
		status = http.StatusInternalServerError
	}
	if status != 0 {
		http.Error(w, http.StatusText(status), status)
		return
	}

	file := get(os.Create(path))
	defer file.Close()
	kept := r.ContentLength
	if injected == "refuse" || injected == "cut" || injected == "short" {
		kept /= 2
	}
	if _, err := io.CopyN(file, r.Body, kept); err != nil || injected == "cut" || injected == "drop" {
		panic(http.ErrAbortHandler)
	}
	_, _ = io.Copy(io.Discard, r.Body)
	if injected == "refuse" {
		http.Error(w, "no space left", http.StatusInternalServerError)
		return
	}
	w.WriteHeader(http.StatusCreated)
}
