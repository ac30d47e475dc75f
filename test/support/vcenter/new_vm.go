package main

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/types"
)

// newVM is a task that makes a VM, by cloning or from nothing.
type newVM struct {
	method, taskID, event string
	entity                mo.Reference
	folder                types.ManagedObjectReference
	name                  string
	build                 func() (types.AnyType, types.BaseMethodFault)
}

// startNewVM reserves the name for as long as the task runs, and applies any injected fault.
func (v *vcenter) startNewVM(ctx *simulator.Context, vm newVM) types.ManagedObjectReference {
	place := vm.folder.Value + "/" + vm.name
	v.Lock()
	reserved := v.cloning[place]
	v.cloning[place] = true
	v.Unlock()
	injected := v.injected(vm.method, "fail", "fail-late")

	task := simulator.CreateTask(vm.entity, vm.taskID, func(*simulator.Task) (types.AnyType, types.BaseMethodFault) {
		if reserved {
			return nil, &types.DuplicateName{Name: vm.name, Object: vm.folder}
		}
		defer func() {
			v.Lock()
			defer v.Unlock()
			delete(v.cloning, place)
		}()
		if injected == "fail" {
			return nil, withMessage(&types.NoDiskSpace{}, "Insufficient disk space on datastore.")
		}
		result, fault := vm.build()
		if fault == nil && injected == "fail-late" {
			return nil, withMessage(&types.HostCommunication{}, "An error occurred while communicating with the remote host.")
		}
		return result, fault
	})
	if !reserved {
		task.Info.Name = vm.method
	}
	started := task.Run(ctx)
	announce(map[string]any{"event": vm.event, "name": vm.name})
	return started
}
