package main

import (
	"strings"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

// connectedISO is the datastore path of the ISO that the VM reads, or will read once it is on; "" if there is none.
func connectedISO(vm *simulator.VirtualMachine) string {
	for _, device := range vm.Config.Hardware.Device {
		if name := isoIn(device.GetVirtualDevice(), isOn(vm)); name != "" {
			return name
		}
	}
	return ""
}

func isoIn(device *types.VirtualDevice, running bool) string {
	backing, ok := device.Backing.(*types.VirtualCdromIsoBackingInfo)
	state := device.Connectable
	if !ok || state == nil || (running && !state.Connected) || (!running && !state.StartConnected) {
		return ""
	}
	return backing.FileName
}

// isLocked tells whether a running VM has this file connected, or one in this directory.
func isLocked(ctx *simulator.Context, path string) (locked bool) {
	for _, entity := range ctx.Map.All("VirtualMachine") {
		vm := entity.(*simulator.VirtualMachine)
		ctx.WithLock(vm, func() {
			if iso := localPath(ctx.Map, connectedISO(vm)); isOn(vm) && iso != "" && path != "" {
				locked = locked || strings.HasPrefix(iso+"/", path+"/")
			}
		})
	}
	return locked
}

func checkUnlocked(ctx *simulator.Context, names ...string) types.BaseMethodFault {
	for _, name := range names {
		if isLocked(ctx, localPath(ctx.Map, name)) {
			return &types.FileLocked{FileFault: types.FileFault{File: name}}
		}
	}
	return nil
}

func checkISOExists(ctx *simulator.Context, vm *simulator.VirtualMachine) types.BaseMethodFault {
	if name := connectedISO(vm); name != "" && !exists(localPath(ctx.Map, name)) {
		return &types.FileNotFound{FileFault: types.FileFault{File: name}}
	}
	return nil
}

// checkDoor refuses an eject on which vCenter would wait for a person, since a Linux guest locks the drive's door.
func checkDoor(vm *simulator.VirtualMachine, spec *types.VirtualMachineConfigSpec) types.BaseMethodFault {
	options := optionsOf(vm.Config.ExtraConfig)
	unasked := strings.EqualFold(options["cdrom.showIsoLockWarning"], "false") && strings.EqualFold(options["msg.autoanswer"], "true")
	if !isOn(vm) || connectedISO(vm) == "" || unasked {
		return nil
	}
	for _, item := range spec.DeviceChange {
		if drive, ok := item.GetVirtualDeviceConfigSpec().Device.(*types.VirtualCdrom); ok && isoIn(&drive.VirtualDevice, true) != connectedISO(vm) {
			return &types.QuestionPending{Text: "The guest operating system has locked the CD-ROM door."}
		}
	}
	return nil
}
