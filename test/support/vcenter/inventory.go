package main

import (
	"cmp"
	"fmt"
	"os"
	"path"

	"github.com/google/uuid"
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// furnish gives the stock inventory room for a lab, and attaches every network to every host.
func (v *vcenter) furnish() {
	v.administer("hosts", order{MemoryMiB: 64 << 10, Cpus: 16, EvcMode: "intel-skylake"})
	v.administer("datastore", order{FreeGiB: 4096})
	var networks []types.ManagedObjectReference
	for _, kind := range []string{"Network", "DistributedVirtualPortgroup", "OpaqueNetwork"} {
		for _, network := range v.registry.All(kind) {
			networks = append(networks, network.Reference())
		}
	}
	for _, host := range v.registry.All("HostSystem") {
		host.(*simulator.HostSystem).Network = networks
	}
}

func (v *vcenter) find(inventoryPath string) object.Reference {
	found := get(object.NewSearchIndex(v.client()).FindByInventoryPath(background, inventoryPath))
	if found == nil {
		panic("nothing at " + inventoryPath)
	}
	return found
}

func (v *vcenter) pool() *object.ResourcePool {
	if v.esx {
		return object.NewResourcePool(v.client(), v.registry.Any("ResourcePool").Reference())
	}
	cluster := v.registry.Any("ClusterComputeResource").(*simulator.ClusterComputeResource)
	return object.NewResourcePool(v.client(), *cluster.ResourcePool)
}

// administer sets the scene, as a vCenter's administrator would have.
func (v *vcenter) administer(name string, o order) bool {
	switch name {
	case "addFolder":
		get(v.find(path.Dir(o.Path)).(*object.Folder).CreateFolder(background, path.Base(o.Path)))
	case "addPool":
		spec := types.DefaultResourceConfigSpec()
		if o.MemoryMiB > 0 {
			spec.MemoryAllocation.Limit = &o.MemoryMiB
		}
		get(v.pool().Create(background, o.Name, spec))
	case "addTemplate":
		v.addTemplate(o)
	case "addCrowd":
		v.addCrowd(o.Count)
	case "rename":
		entity := v.registry.Get(v.find(o.Path).Reference()).(mo.Entity)
		v.registry.AtomicUpdate(v.context(), entity, []types.PropertyChange{{Name: "name", Val: o.Name}})
		entity.Entity().Name = o.Name
		if network, ok := entity.(*mo.Network); ok {
			network.Name = o.Name
		}
	case "hosts":
		for _, entity := range v.registry.All("HostSystem") {
			host := entity.(*simulator.HostSystem)
			host.Runtime.InMaintenanceMode = o.Maintenance
			host.Summary.MaxEVCModeKey = o.EvcMode
			host.Summary.Hardware.MemorySize, host.Summary.Hardware.NumCpuThreads = o.MemoryMiB<<20, int16(o.Cpus)
			host.Summary.QuickStats.OverallMemoryUsage = 1024
		}
	case "evc":
		cluster := v.registry.Any("ClusterComputeResource").(*simulator.ClusterComputeResource)
		cluster.Summary.(*types.ClusterComputeResourceSummary).CurrentEVCModeKey = o.EvcMode
	case "drs":
		cluster := v.registry.Any("ClusterComputeResource").(*simulator.ClusterComputeResource)
		cluster.ConfigurationEx.(*types.ClusterConfigInfoEx).DrsConfig.Enabled = types.NewBool(o.Count > 0)
	case "datastore":
		for _, entity := range v.registry.All("Datastore") {
			if store := entity.(*simulator.Datastore); o.Name == "" || o.Name == store.Name {
				store.Summary.FreeSpace = o.FreeGiB << 30
			}
		}
	case "addDatastoreCluster":
		v.addDatastoreCluster(o.Name)
	case "deleteFile":
		datacenter := object.NewDatacenter(v.client(), v.registry.Any("Datacenter").Reference())
		await(object.NewFileManager(v.client()).DeleteDatastoreFile(background, o.Path, datacenter))
	case "expireLogins":
		v.expireLogins()
	default:
		return false
	}
	return true
}

func (v *vcenter) addTemplate(o order) {
	store := v.registry.Any("Datastore").(*simulator.Datastore)
	var devices object.VirtualDeviceList
	controller := get(devices.CreateSCSIController("pvscsi"))
	devices = append(devices, controller)
	disk := devices.CreateDisk(controller.(types.BaseVirtualController), store.Self, "")
	disk.CapacityInKB = o.DiskGiB << 20
	network := &types.VirtualEthernetCardNetworkBackingInfo{}
	network.DeviceName = nameOf(v.registry.Any("Network"))
	devices = append(devices, disk)
	devices = append(devices, get(devices.CreateEthernetCard("e1000", network)))

	spec := types.VirtualMachineConfigSpec{
		Name:         path.Base(o.Path),
		GuestId:      o.GuestID,
		Files:        &types.VirtualMachineFileInfo{VmPathName: fmt.Sprintf("[%s]", store.Name)},
		Tools:        &types.ToolsConfigInfo{ToolsVersion: 12416},
		DeviceChange: get(devices.ConfigSpec(types.VirtualDeviceConfigSpecOperationAdd)),
		ExtraConfig:  asOptions(o.Options),
	}
	if o.NoTools {
		spec.Tools = nil
	}
	folder := v.find(path.Dir(o.Path)).(*object.Folder)
	ref := await(folder.CreateVM(background, spec, v.pool(), nil)).(types.ManagedObjectReference)
	if o.VApp {
		v.registry.Get(ref).(*simulator.VirtualMachine).Config.VAppConfig = &types.VmConfigInfo{}
	}
	vm := object.NewVirtualMachine(v.client(), ref)
	if !o.NoSnapshot {
		await(vm.CreateSnapshot(background, "base", "", false, false))
	}
	if !o.Plain {
		must(vm.MarkAsTemplate(background))
	}
}

// addDatastoreCluster gives it two new members, NAME-a and NAME-b, which every host reaches.
func (v *vcenter) addDatastoreCluster(name string) {
	beside := path.Dir(v.registry.Any("Datastore").(*simulator.Datastore).Summary.Url)
	folder := v.registry.Get(v.registry.Any("Datacenter").(*simulator.Datacenter).DatastoreFolder).(*simulator.Folder)
	created := get(object.NewFolder(v.client(), folder.Self).CreateStoragePod(background, name))
	pod := v.registry.Get(created.Reference()).(*simulator.StoragePod)
	for _, member := range []string{name + "-a", name + "-b"} {
		directory := get(os.MkdirTemp(beside, "member"))
		var ref types.ManagedObjectReference
		for _, host := range v.registry.All("HostSystem") {
			system := get(object.NewHostSystem(v.client(), host.Reference()).ConfigManager().DatastoreSystem(background))
			// Only the first host's answer names the datastore.
			ref = cmp.Or(ref, get(system.CreateLocalDatastore(background, member, directory)).Reference())
		}
		simulator.RemoveReference(&folder.ChildEntity, ref)
		pod.ChildEntity = append(pod.ChildEntity, ref)
		v.registry.Get(ref).(*simulator.Datastore).Parent = &pod.Self
		v.administer("datastore", order{Name: member, FreeGiB: 4096})
	}
}

// addCrowd registers VMs that have no files, which is many times quicker than creating them.
func (v *vcenter) addCrowd(count int) {
	folder := v.registry.Get(v.registry.Any("Datacenter").(*simulator.Datacenter).VmFolder).(*simulator.Folder)
	host := v.registry.Any("HostSystem").Reference()
	for index := range count {
		vm := &simulator.VirtualMachine{}
		vm.Name = fmt.Sprintf("other-%d", index)
		vm.Config = &types.VirtualMachineConfigInfo{InstanceUuid: uuid.NewString()}
		vm.Guest, vm.Runtime.Host, vm.Runtime.PowerState = &types.GuestInfo{}, &host, "poweredOff"
		v.registry.PutEntity(folder, vm)
		folder.ChildEntity = append(folder.ChildEntity, vm.Self)
	}
}
