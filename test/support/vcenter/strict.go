package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// standIn answers a call in place of the simulator's own object, and takes that object's lock.
type standIn struct{ self types.ManagedObjectReference }

func (s standIn) Reference() types.ManagedObjectReference { return s.self }

// divert hides the real object from the login session's lookup, which would win over the stand-in.
func divert(method *simulator.Method) standIn {
	self := method.This
	method.This.Value = "diverted"
	return standIn{self}
}

// vCenter takes the one in Ubuntu's descriptor, and the simulator refuses it.
var optionalSerialPort = regexp.MustCompile(`<Item ovf:required="false">(<rasd:\w+>[^<]*</rasd:\w+>)*<rasd:ResourceType>21</rasd:ResourceType></Item>`)

var unescape = strings.NewReplacer("%25", "%", "%2f", "/", "%5c", `\`)

// intercept sees every call first, and applies the documented rules that the stock simulator lets pass.
func (v *vcenter) intercept(ctx *simulator.Context, method *simulator.Method) (mo.Reference, types.BaseMethodFault) {
	if ctx.Session == nil {
		return nil, nil
	}
	target := ctx.Session.Get(method.This)
	if target == nil {
		return nil, nil
	}
	if ctx.Session.UserName != "" { // Not the simulator's own session, which plays the administrator.
		needs := v.required(target, method.Body)
		for _, n := range needs {
			if !v.allows(n) {
				return nil, &types.NoPermission{Object: &n.on, PrivilegeId: n.privilege}
			}
		}
		if v.free && len(needs) > 0 {
			return nil, &types.RestrictedVersion{}
		}
		if v.esx && slices.Contains([]string{"CreateFolder", "CloneVM_Task", "MarkAsTemplate"}, method.Name) {
			return nil, &types.NotSupported{}
		}
	}

	vm, _ := target.(*simulator.VirtualMachine)
	switch request := method.Body.(type) {
	case *types.HasPrivilegeOnEntities:
		return &authorizer{divert(method), v}, nil
	case *types.CloneVM_Task:
		return &cloner{divert(method), v}, nil
	case *types.CreateVM_Task:
		if ctx.Session.UserName != "" {
			return &creator{divert(method), v}, nil
		}
	case *types.PowerOnVM_Task:
		var fault types.BaseMethodFault
		ctx.WithLock(vm, func() { fault = checkISOExists(ctx, vm) })
		return nil, fault
	case *types.DeleteDatastoreFile_Task:
		return nil, checkUnlocked(ctx, request.Name)
	case *types.MoveDatastoreFile_Task:
		return nil, checkUnlocked(ctx, request.SourceName, request.DestinationName)
	case *types.CreateImportSpec:
		request.OvfDescriptor = optionalSerialPort.ReplaceAllString(request.OvfDescriptor, "")
	case *types.CopyVirtualDisk_Task:
		if exists(localPath(ctx.Map, request.DestName)) {
			return nil, &types.FileAlreadyExists{}
		}
		request.DestSpec = nil // The simulator would read the empty data file as a descriptor.
	case *types.CreateFolder:
		request.Name = unescape.Replace(request.Name) // The simulator would escape it twice.
	case *types.ReconfigVM_Task:
		var fault types.BaseMethodFault
		ctx.WithLock(vm, func() { fault = reconfigure(ctx, vm, &request.Spec) })
		return nil, fault
	case *types.CreateSnapshot_Task:
		if vm.Config.Template {
			return nil, &types.NotSupported{}
		}
		announceSnapshot(ctx, "snapshotTaken", vm, request.Name)
	case *types.RemoveSnapshot_Task:
		leave(ctx, target.(*simulator.VirtualMachineSnapshot))
	case *types.RevertToSnapshot_Task:
		revert(ctx, v, target.(*simulator.VirtualMachineSnapshot))
	case *types.ShutdownGuest:
		if isOn(vm) && vm.Guest.ToolsRunningStatus != "guestToolsRunning" {
			return nil, &types.ToolsUnavailable{}
		}
	case *types.HttpNfcLeaseAbort:
		if info := target.(*simulator.HttpNfcLease).Info; info != nil {
			await(object.NewVirtualMachine(v.client(), info.Entity).Destroy(background))
		}
	}
	return nil, nil
}

func reconfigure(ctx *simulator.Context, vm *simulator.VirtualMachine, spec *types.VirtualMachineConfigSpec) types.BaseMethodFault {
	if isOn(vm) && (spec.NumCPUs != 0 || spec.MemoryMB != 0) {
		return &types.CpuHotPlugNotSupported{}
	}
	if spec.MemoryMB%4 != 0 {
		return &types.InvalidArgument{InvalidProperty: "configSpec.memoryMB"}
	}
	if cores := spec.NumCoresPerSocket; spec.NumCPUs != 0 && cores != nil && spec.NumCPUs%*cores != 0 {
		return &types.InvalidArgument{InvalidProperty: "configSpec.numCoresPerSocket"}
	}
	for _, option := range spec.ExtraConfig {
		if text, _ := option.GetOptionValue().Value.(string); len(text) > 64<<10 {
			return &types.InvalidArgument{InvalidProperty: "configSpec.extraConfig"}
		}
	}
	for index, item := range spec.DeviceChange {
		change := item.GetVirtualDeviceConfigSpec()
		if disk, ok := change.Device.(*types.VirtualDisk); ok {
			isStuck := change.Operation == "edit" && (vm.Snapshot != nil || parentOf(disk) != nil)
			isTaken := change.Operation == "add" && (*disk.UnitNumber == 7 || slices.ContainsFunc(vm.Config.Hardware.Device, func(other types.BaseVirtualDevice) bool {
				device := other.GetVirtualDevice()
				return device.ControllerKey == disk.ControllerKey && device.UnitNumber != nil && *device.UnitNumber == *disk.UnitNumber
			}))
			if isStuck || isTaken || disk.CapacityInKB*1024 != disk.CapacityInBytes {
				return &types.InvalidDeviceOperation{InvalidDeviceSpec: types.InvalidDeviceSpec{DeviceIndex: int32(index)}}
			}
		}
	}
	if fault := checkNetworks(ctx, spec); fault != nil {
		return fault
	}
	if fault := checkDoor(vm, spec); fault != nil {
		return fault
	}
	if slices.Contains(bootOrder(vm, spec.BootOptions), "unknown") {
		return &types.InvalidArgument{InvalidProperty: "configSpec.bootOptions.bootOrder"}
	}
	if removed := spec.VAppConfigRemoved; removed != nil && *removed {
		vm.Config.VAppConfig = nil
	}
	return nil
}

// checkNetworks stops an unknown network, on which the simulator would panic.
func checkNetworks(ctx *simulator.Context, spec *types.VirtualMachineConfigSpec) types.BaseMethodFault {
	for index, item := range spec.DeviceChange {
		change := item.GetVirtualDeviceConfigSpec()
		backing, ok := change.Device.GetVirtualDevice().Backing.(*types.VirtualEthernetCardNetworkBackingInfo)
		named := func(network mo.Entity) bool { return nameOf(network) == backing.DeviceName }
		if ok && change.Operation != "remove" && !slices.ContainsFunc(ctx.Map.All("Network"), named) {
			return &types.InvalidDeviceBacking{InvalidDeviceSpec: types.InvalidDeviceSpec{DeviceIndex: int32(index)}}
		}
	}
	return nil
}

func isOn(vm *simulator.VirtualMachine) bool {
	return vm.Runtime.PowerState == types.VirtualMachinePowerStatePoweredOn
}

func rootDisk(vm *simulator.VirtualMachine) *types.VirtualDisk {
	for _, device := range vm.Config.Hardware.Device {
		if disk, ok := device.(*types.VirtualDisk); ok {
			return disk
		}
	}
	return nil
}

func parentOf(disk *types.VirtualDisk) *types.VirtualDiskFlatVer2BackingInfo {
	return disk.Backing.(*types.VirtualDiskFlatVer2BackingInfo).Parent
}
