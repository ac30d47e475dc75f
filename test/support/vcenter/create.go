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
	name := request.Config.Name
	place := c.self.Value + "/" + name
	c.v.Lock()
	reserved := c.v.cloning[place]
	c.v.cloning[place] = true
	c.v.Unlock()
	injected := c.v.injected(createTask, "fail", "fail-late")

	task := simulator.CreateTask(folder, "createVm", func(*simulator.Task) (types.AnyType, types.BaseMethodFault) {
		if reserved {
			return nil, &types.DuplicateName{Name: name, Object: c.self}
		}
		defer func() {
			c.v.Lock()
			defer c.v.Unlock()
			delete(c.v.cloning, place)
		}()
		if injected == "fail" {
			return nil, withMessage(&types.NoDiskSpace{}, "Insufficient disk space on datastore.")
		}
		result, fault := create(ctx, folder, request)
		if fault == nil && injected == "fail-late" {
			return nil, withMessage(&types.HostCommunication{}, "An error occurred while communicating with the remote host.")
		}
		return result, fault
	})
	if !reserved {
		task.Info.Name = createTask
	}
	started := task.Run(ctx)
	announce(map[string]any{"event": "creating", "name": name})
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
