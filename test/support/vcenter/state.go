package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// powerWatcher announces each VM that powers on or off or is destroyed, so that the tests can run its guest.
type powerWatcher struct{}

func (powerWatcher) Reference() types.ManagedObjectReference {
	return types.ManagedObjectReference{Type: "PowerWatcher", Value: "power-watcher"}
}

func (powerWatcher) PutObject(*simulator.Context, mo.Reference) {}

func (powerWatcher) UpdateObject(ctx *simulator.Context, changed mo.Reference, changes []types.PropertyChange) {
	if slices.ContainsFunc(changes, func(change types.PropertyChange) bool { return change.Name == "runtime.powerState" }) {
		vm := ctx.Map.Get(changed.Reference()).(*simulator.VirtualMachine)
		vm.Guest.ToolsRunningStatus = "guestToolsNotRunning"
		event := map[string]any{"event": vm.Runtime.PowerState, "vm": describe(ctx.Map, vm)}
		if isOn(vm) {
			announce(event)
		} else {
			announceAndWait(event) // No guest may answer once vCenter says that it is off.
		}
	}
}

func (powerWatcher) RemoveObject(_ *simulator.Context, removed types.ManagedObjectReference) {
	if removed.Type == "VirtualMachine" {
		announce(map[string]any{"event": "destroyed", "vm": map[string]string{"id": removed.Value}})
	}
}

func (v *vcenter) state() map[string]any {
	inventory, vms := []string{}, []map[string]any{}
	for _, entity := range append(v.registry.All("Folder"), v.registry.All("VirtualMachine")...) {
		path := pathOf(v.registry, entity)
		if strings.HasPrefix(path, "?") {
			continue
		}
		inventory = append(inventory, path)
		if vm, ok := entity.(*simulator.VirtualMachine); ok {
			v.registry.WithLock(v.context(), vm, func() { vms = append(vms, describe(v.registry, vm)) })
		}
	}
	slices.Sort(inventory)
	files, directories := v.looseFiles()
	logins := len(v.logins())
	rules := map[string][]string{}
	for _, cluster := range v.registry.All("ClusterComputeResource") {
		for _, info := range cluster.(*simulator.ClusterComputeResource).ConfigurationEx.(*types.ClusterConfigInfoEx).Rule {
			rule := info.(*types.ClusterAntiAffinityRuleSpec)
			rules[rule.Name] = []string{}
			for _, vm := range rule.Vm {
				rules[rule.Name] = append(rules[rule.Name], vm.Value)
			}
		}
	}
	v.Lock()
	defer v.Unlock()
	unspent := 0
	for _, fault := range v.faults {
		unspent += fault.Count
	}
	return map[string]any{
		"unspent":     unspent,
		"rules":       rules,
		"used":        slices.Sorted(maps.Keys(v.used)),
		"inventory":   inventory,
		"vms":         vms,
		"files":       files,
		"directories": directories,
		"logins":      logins,
		"mostLogins":  v.mostLogins,
		"cloning":     len(v.cloning),
		"calls":       maps.Clone(v.calls),
		"rejected":    append([]string{}, v.rejected...),
		"uploads":     append([]string{}, v.uploads...),
	}
}

func describe(registry *simulator.Registry, vm *simulator.VirtualMachine) map[string]any {
	adapters := []map[string]any{}
	for _, device := range object.VirtualDeviceList(vm.Config.Hardware.Device).SelectByType(&types.VirtualEthernetCard{}) {
		card := device.(types.BaseVirtualEthernetCard).GetVirtualEthernetCard()
		network := ""
		switch backing := card.Backing.(type) {
		case *types.VirtualEthernetCardNetworkBackingInfo:
			network = backing.DeviceName
		case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
			group := types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey}
			network = nameOf(registry.Get(group).(mo.Entity))
		}
		adapters = append(adapters, map[string]any{"network": network, "mac": card.MacAddress, "connected": card.Connectable.Connected})
	}
	description := map[string]any{
		"id":         vm.Self.Value,
		"name":       vm.Name,
		"path":       pathOf(registry, vm),
		"uuid":       vm.Config.InstanceUuid,
		"host":       vm.Runtime.Host.Value,
		"power":      vm.Runtime.PowerState,
		"cpus":       vm.Config.Hardware.NumCPU,
		"memoryMiB":  vm.Config.Hardware.MemoryMB,
		"template":   vm.Config.Template,
		"snapshot":   vm.Snapshot != nil,
		"snapshots":  snapshotNames(vm),
		"vApp":       vm.Config.VAppConfig != nil,
		"annotation": vm.Config.Annotation,
		"options":    optionsOf(vm.Config.ExtraConfig),
		"adapters":   adapters,
		"firmware":   vm.Config.Firmware,
		"version":    vm.Config.Version,
		"diskUuid":   vm.Config.Flags.DiskUuidEnabled != nil && *vm.Config.Flags.DiskUuidEnabled,
		"bootOrder":  bootOrder(vm, vm.Config.BootOptions),
	}
	disks := []int64{}
	attached := object.VirtualDeviceList(vm.Config.Hardware.Device).SelectByType(&types.VirtualDisk{})
	slices.SortFunc(attached, func(one, other types.BaseVirtualDevice) int {
		return int(*one.GetVirtualDevice().UnitNumber - *other.GetVirtualDevice().UnitNumber)
	})
	for _, disk := range attached {
		disks = append(disks, disk.(*types.VirtualDisk).CapacityInKB>>20)
	}
	description["disksGiB"] = disks
	if iso := connectedISO(vm); iso != "" {
		description["iso"] = localPath(registry, iso)
	}
	if vm.ResourcePool != nil {
		description["pool"] = nameOf(registry.Get(*vm.ResourcePool).(mo.Entity))
	}
	if disk := rootDisk(vm); disk != nil {
		description["diskGiB"], description["linked"] = disk.CapacityInKB>>20, parentOf(disk) != nil
	}
	return description
}

// pathOf starts with "?" for an entity whose folder was destroyed: the simulator keeps it, but vCenter would not.
func pathOf(registry *simulator.Registry, entity mo.Entity) string {
	if entity.Entity().Parent == nil {
		return ""
	}
	parent, ok := registry.Get(*entity.Entity().Parent).(mo.Entity)
	if !ok {
		return "?/" + nameOf(entity)
	}
	return pathOf(registry, parent) + "/" + nameOf(entity)
}

// A network has a name of its own, beside that of every entity.
func nameOf(entity mo.Entity) string {
	switch network := entity.(type) {
	case *mo.Network:
		return network.Name
	case *mo.OpaqueNetwork:
		return network.Name
	case *simulator.DistributedVirtualPortgroup:
		return network.Name
	}
	return entity.Entity().Name
}
