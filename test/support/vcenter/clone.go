package main

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

const cloneTask = "CloneVM_Task"

// taskDelays slows clones and new VMs down. Without the hand-off of its lock, the template stays readable meanwhile.
func taskDelays(cloneMilliseconds int) map[string]int {
	return map[string]int{"LockHandoff": 0, cloneTask: cloneMilliseconds, createTask: cloneMilliseconds}
}

// cloner reserves the name for as long as the task runs, and copies what the stock simulator forgets to.
type cloner struct {
	standIn
	v *vcenter
}

func (c cloner) CloneVMTask(ctx *simulator.Context, request *types.CloneVM_Task) soap.HasFault {
	source := ctx.Map.Get(c.self).(*simulator.VirtualMachine)
	started := c.v.startNewVM(ctx, newVM{
		method: cloneTask, taskID: "clone", event: "cloning",
		entity: source, folder: request.Folder, name: request.Name,
		build: func() (types.AnyType, types.BaseMethodFault) { return clone(ctx, source, request) },
	})
	return &methods.CloneVM_TaskBody{Res: &types.CloneVM_TaskResponse{Returnval: started}}
}

func clone(ctx *simulator.Context, source *simulator.VirtualMachine, request *types.CloneVM_Task) (types.AnyType, types.BaseMethodFault) {
	spec := &request.Spec
	linked := spec.Location.DiskMoveType == string(types.VirtualMachineRelocateDiskMoveOptionsCreateNewChildDiskBacking)
	if linked && (spec.Snapshot == nil || ctx.Map.Get(*spec.Snapshot) == nil) {
		return nil, &types.InvalidArgument{InvalidProperty: "spec.snapshot"}
	}
	if ctx.Map.Get(request.Folder) == nil {
		return nil, &types.ManagedObjectNotFound{Obj: request.Folder}
	}
	if spec.Config == nil {
		spec.Config = &types.VirtualMachineConfigSpec{}
	}
	if fault := checkNetworks(ctx, spec.Config); fault != nil {
		return nil, fault
	}
	spec.Config.ExtraConfig = append(asOptions(optionsOf(source.Config.ExtraConfig)), spec.Config.ExtraConfig...)

	started := source.CloneVMTask(ctx, request).(*methods.CloneVM_TaskBody).Res.Returnval
	task := ctx.Map.Get(started).(*simulator.Task)
	if task.Wait(); task.Info.Error != nil {
		return nil, task.Info.Error.Fault
	}
	vm := ctx.Map.Get(task.Info.Result.(types.ManagedObjectReference)).(*simulator.VirtualMachine)
	ctx.WithLock(vm, func() {
		vm.Config.VAppConfig = source.Config.VAppConfig
		if linked {
			parent := *rootDisk(source).Backing.(*types.VirtualDiskFlatVer2BackingInfo)
			rootDisk(vm).Backing.(*types.VirtualDiskFlatVer2BackingInfo).Parent = &parent
		}
	})
	return vm.Self, nil
}

func withMessage(fault types.BaseMethodFault, text string) types.BaseMethodFault {
	fault.GetMethodFault().FaultMessage = []types.LocalizableMessage{{Key: "injected", Message: text}}
	return fault
}

// optionsOf leaves out empty values, which vCenter takes as removals.
func optionsOf(options []types.BaseOptionValue) map[string]string {
	values := map[string]string{}
	for _, option := range options {
		if text, _ := option.GetOptionValue().Value.(string); text != "" {
			values[option.GetOptionValue().Key] = text
		}
	}
	return values
}

func asOptions(values map[string]string) (options []types.BaseOptionValue) {
	for key, value := range values {
		options = append(options, &types.OptionValue{Key: key, Value: value})
	}
	return options
}
