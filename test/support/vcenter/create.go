package main

import (
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

const createTask = "CreateVM_Task"

// creator refuses a name that the folder holds, or that a task under way has reserved.
type creator struct {
	standIn
	v *vcenter
}

func (c creator) CreateVMTask(ctx *simulator.Context, request *types.CreateVM_Task) soap.HasFault {
	folder := ctx.Map.Get(c.self).(*simulator.Folder)
	started := c.v.startNewVM(ctx, newVM{
		method: createTask, taskID: "createVm", event: "creating",
		entity: folder, folder: c.self, name: request.Config.Name,
		build: func() (types.AnyType, types.BaseMethodFault) { return create(ctx, folder, request) },
	})
	return &methods.CreateVM_TaskBody{Res: &types.CreateVM_TaskResponse{Returnval: started}}
}

func create(ctx *simulator.Context, folder *simulator.Folder, request *types.CreateVM_Task) (types.AnyType, types.BaseMethodFault) {
	spec := &request.Config
	if ctx.Map.Get(folder.Self) == nil {
		return nil, &types.ManagedObjectNotFound{Obj: folder.Self}
	}
	var children []types.ManagedObjectReference
	ctx.WithLock(folder, func() { children = slices.Clone(folder.ChildEntity) })
	if namesake := ctx.Map.FindByName(spec.Name, children); namesake != nil {
		return nil, &types.DuplicateName{Name: spec.Name, Object: namesake.Reference()}
	}
	if spec.MemoryMB%4 != 0 {
		return nil, &types.InvalidArgument{InvalidProperty: "configSpec.memoryMB"}
	}
	if fault := checkNetworks(ctx, spec); fault != nil {
		return nil, fault
	}
	started := folder.CreateVMTask(ctx, request).(*methods.CreateVM_TaskBody).Res.Returnval
	task := ctx.Map.Get(started).(*simulator.Task)
	if task.Wait(); task.Info.Error != nil {
		return nil, task.Info.Error.Fault
	}
	return task.Info.Result, nil
}

// bootOrder names the kind of each device, and a disk that the VM lacks "unknown".
func bootOrder(vm *simulator.VirtualMachine, options *types.VirtualMachineBootOptions) []string {
	kinds := []string{}
	if options == nil {
		return kinds
	}
	for _, entry := range options.BootOrder {
		kind := "unknown"
		switch entry := entry.(type) {
		case *types.VirtualMachineBootOptionsBootableCdromDevice:
			kind = "cdrom"
		case *types.VirtualMachineBootOptionsBootableEthernetDevice:
			kind = "ethernet"
		case *types.VirtualMachineBootOptionsBootableDiskDevice:
			if _, ok := object.VirtualDeviceList(vm.Config.Hardware.Device).FindByKey(entry.DeviceKey).(*types.VirtualDisk); ok {
				kind = "disk"
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
}
