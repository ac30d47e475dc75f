package main

import (
	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// meddle does to one VM what a person in the vSphere Client might, or what its guest does.
func (v *vcenter) meddle(name string, o order) bool {
	ref := types.ManagedObjectReference{Type: "VirtualMachine", Value: o.ID}
	vm := object.NewVirtualMachine(v.client(), ref)
	adapter := func() types.BaseVirtualDevice {
		return get(vm.Device(background)).SelectByType(&types.VirtualEthernetCard{})[0]
	}
	switch name {
	case "powerOn":
		await(vm.PowerOn(background))
	case "powerOff":
		await(vm.PowerOff(background))
	case "suspend":
		await(vm.Suspend(background))
	case "destroy":
		await(vm.Destroy(background))
	case "markAsTemplate":
		must(vm.MarkAsTemplate(background))
	case "resize":
		await(vm.Reconfigure(background, types.VirtualMachineConfigSpec{NumCPUs: o.Cpus, MemoryMB: o.MemoryMiB}))
	case "move":
		await(v.find(o.Folder).(*object.Folder).MoveInto(background, []types.ManagedObjectReference{ref}))
	case "copy":
		await(vm.Clone(background, v.find(o.Folder).(*object.Folder), o.Name, types.VirtualMachineCloneSpec{}))
	case "plug":
		card := adapter()
		card.GetVirtualDevice().Backing = get(v.find(o.Network).(object.NetworkReference).EthernetCardBackingInfo(background))
		must(vm.EditDevice(background, card))
	case "unplug":
		card := adapter()
		card.GetVirtualDevice().Connectable.Connected = false
		must(vm.EditDevice(background, card))
	case "removeAdapter":
		must(vm.RemoveDevice(background, false, adapter()))
	case "guest":
		if machine, ok := v.registry.Get(ref).(*simulator.VirtualMachine); ok {
			v.registry.WithLock(v.context(), machine, func() { report(machine, o) })
		}
	default:
		return false
	}
	return true
}

// report records what a running guest says through VMware Tools.
func report(vm *simulator.VirtualMachine, o order) {
	if !isOn(vm) {
		return
	}
	options := optionsOf(vm.Config.ExtraConfig)
	for key, value := range o.Options {
		options[key] = value
	}
	vm.Config.ExtraConfig = asOptions(options)
	vm.Guest.ToolsRunningStatus = "guestToolsRunning"
	if o.Address != "" {
		vm.Guest.HostName, vm.Guest.IpAddress, vm.Guest.Net[0].IpAddress = o.HostName, o.Address, []string{o.Address}
	}
}
