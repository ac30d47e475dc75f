package main

import (
	"slices"

	"github.com/vmware/govmomi/object"
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/simulator/esx"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/mo"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// A grant is a permission of the user's on one object.
type grant struct {
	Path       string
	Privileges []string
	Alone      bool // It is not propagated.
	on         types.ManagedObjectReference
}

type need struct {
	on        types.ManagedObjectReference
	privilege string
}

// ESXi's roles, which the simulator has, lack these.
var onlyInVcenter = []string{"Host.Inventory.EditCluster", "InventoryService.Tagging.ObjectAttachable"}

// holds is false for a privilege that vSphere does not have.
func (v *vcenter) holds(n need) bool {
	exists := slices.Contains(onlyInVcenter, n.privilege) || slices.ContainsFunc(esx.RoleList, func(role types.AuthorizationRole) bool {
		return slices.Contains(role.Privilege, n.privilege)
	})
	above := v.above(n.on)
	v.Lock()
	defer v.Unlock()
	return exists && (v.granted == nil || slices.ContainsFunc(v.granted, func(g grant) bool {
		return slices.Contains(g.Privileges, n.privilege) && (g.on == n.on || (!g.Alone && slices.Contains(above, g.on)))
	}))
}

// above lists the objects whose permissions this one inherits. A VM has them from its folder and from its pool.
func (v *vcenter) above(ref types.ManagedObjectReference) (all []types.ManagedObjectReference) {
	var parents []*types.ManagedObjectReference
	switch object := v.registry.Get(ref).(type) {
	case *simulator.VirtualMachineSnapshot:
		parents = append(parents, &object.Vm)
	case *simulator.VirtualMachine:
		parents = append(parents, object.Parent, object.ResourcePool)
	case mo.Entity:
		parents = append(parents, object.Entity().Parent)
	}
	for _, parent := range parents {
		if parent != nil {
			all = append(append(all, *parent), v.above(*parent)...)
		}
	}
	return all
}

// allows also notes that the privilege has been used.
func (v *vcenter) allows(n need) bool {
	v.Lock()
	v.used[n.privilege] = true
	v.Unlock()
	return v.holds(n)
}

func on(object types.ManagedObjectReference, privileges ...string) (needs []need) {
	for _, privilege := range privileges {
		needs = append(needs, need{object, privilege})
	}
	return needs
}

func (v *vcenter) onDatastoreOf(path string, privilege string) []need {
	var parsed object.DatastorePath
	parsed.FromString(path)
	for _, store := range v.registry.All("Datastore") {
		if store.Entity().Name == parsed.Datastore {
			return on(store.Reference(), privilege)
		}
	}
	return nil
}

// required follows the "Required privileges" of each method, and of each of its arguments, in the API reference.
func (v *vcenter) required(target mo.Reference, body any) []need {
	const vm, files, space = "VirtualMachine.", "Datastore.FileManagement", "Datastore.AllocateSpace"
	this := target.Reference()
	machine, _ := target.(*simulator.VirtualMachine)
	switch request := body.(type) {
	case *types.CreateFolder:
		return on(this, "Folder.Create")
	case *types.Destroy_Task:
		if machine == nil {
			return on(this, "Folder.Delete")
		}
		return on(this, vm+"Inventory.Delete")
	case *types.CloneVM_Task:
		source := vm + "Provisioning.Clone"
		if machine.Config.Template {
			source = vm + "Provisioning.DeployTemplate"
		}
		place := request.Spec.Location
		return slices.Concat(on(this, source), on(request.Folder, vm+"Inventory.CreateFromExisting"),
			on(*place.Pool, "Resource.AssignVMToPool"), on(*place.Datastore, space), v.toApply(request.Folder, request.Spec.Config))
	case *types.CreateVM_Task:
		return slices.Concat(on(this, vm+"Inventory.Create"), on(request.Pool, "Resource.AssignVMToPool"),
			v.onDatastoreOf(request.Config.Files.VmPathName, space), v.toApply(this, &request.Config))
	case *types.SearchDatastore_Task:
		return v.onDatastoreOf(request.DatastorePath, "Datastore.Browse")
	case *types.MakeDirectory:
		return v.onDatastoreOf(request.Name, files)
	case *types.MoveDatastoreFile_Task:
		return v.onDatastoreOf(request.DestinationName, files)
	case *types.DeleteDatastoreFile_Task:
		return v.onDatastoreOf(request.Name, files)
	case *types.CopyVirtualDisk_Task:
		return v.onDatastoreOf(request.DestName, files)
	case *types.DeleteVirtualDisk_Task:
		return v.onDatastoreOf(request.Name, files)
	case *types.ReconfigVM_Task:
		return v.toApply(this, &request.Spec)
	case *types.ReconfigureComputeResource_Task:
		return on(this, "Host.Inventory.EditCluster")
	case *types.PowerOnVM_Task:
		return on(this, vm+"Interact.PowerOn")
	case *types.SuspendVM_Task:
		return on(this, vm+"Interact.Suspend")
	case *types.PowerOffVM_Task, *types.ShutdownGuest:
		return on(this, vm+"Interact.PowerOff")
	case *types.CreateSnapshot_Task:
		return on(this, vm+"State.CreateSnapshot")
	case *types.RevertToSnapshot_Task:
		return on(this, vm+"State.RevertToSnapshot")
	case *types.RemoveSnapshot_Task:
		return on(this, vm+"State.RemoveSnapshot")
	case *types.MarkAsTemplate:
		return on(this, vm+"Provisioning.MarkAsTemplate")
	case *types.ImportVApp:
		spec := &request.Spec.(*types.VirtualMachineImportSpec).ConfigSpec
		both := []string{"VApp.Import", vm + "Config.AddNewDisk", vm + "Config.AdvancedConfig"}
		return slices.Concat(on(this, both...), on(*request.Folder, both...), v.onDatastoreOf(spec.Files.VmPathName, space), v.toAttach(spec))
	}
	return nil
}

func (v *vcenter) toApply(object types.ManagedObjectReference, spec *types.VirtualMachineConfigSpec) []need {
	if spec == nil {
		return nil
	}
	return append(on(object, toConfigure(spec)...), v.toAttach(spec)...)
}

func (v *vcenter) toAttach(spec *types.VirtualMachineConfigSpec) (needs []need) {
	for _, item := range spec.DeviceChange {
		change := item.GetVirtualDeviceConfigSpec()
		if change.Operation == types.VirtualDeviceConfigSpecOperationRemove {
			continue
		}
		switch backing := change.Device.GetVirtualDevice().Backing.(type) {
		case *types.VirtualEthernetCardNetworkBackingInfo:
			for _, network := range v.registry.All("Network") {
				if nameOf(network) == backing.DeviceName {
					needs = append(needs, need{network.Reference(), "Network.Assign"})
				}
			}
		case *types.VirtualEthernetCardDistributedVirtualPortBackingInfo:
			group := types.ManagedObjectReference{Type: "DistributedVirtualPortgroup", Value: backing.Port.PortgroupKey}
			needs = append(needs, need{group, "Network.Assign"})
		}
	}
	return needs
}

func toConfigure(spec *types.VirtualMachineConfigSpec) (privileges []string) {
	need := func(changed bool, privilege string) {
		if changed {
			privileges = append(privileges, privilege)
		}
	}
	const config = "VirtualMachine.Config."
	need(spec.NumCPUs != 0, config+"CPUCount")
	need(spec.MemoryMB != 0, config+"Memory")
	need(spec.Annotation != "", config+"Annotation")
	need(spec.Flags != nil || spec.BootOptions != nil, config+"Settings")
	need(len(spec.ExtraConfig) > 0, config+"AdvancedConfig")
	need(spec.VAppConfigRemoved != nil, "VApp.ApplicationConfig")
	for _, item := range spec.DeviceChange {
		change := item.GetVirtualDeviceConfigSpec()
		edit := change.Operation == types.VirtualDeviceConfigSpecOperationEdit
		_, disk := change.Device.(*types.VirtualDisk)
		_, adapter := change.Device.(types.BaseVirtualEthernetCard)
		_, drive := change.Device.(*types.VirtualCdrom)
		need(disk && change.FileOperation == types.VirtualDeviceConfigSpecFileOperationCreate, config+"AddNewDisk")
		need(drive && edit, "VirtualMachine.Interact.SetCDMedia")
		need(disk && edit, config+"DiskExtend")
		need(!disk && edit, config+"EditDevice")
		need(!disk && !edit, config+"AddRemoveDevice")
		need((adapter || drive) && edit, "VirtualMachine.Interact.DeviceConnection")
		need(disk && !edit && change.FileOperation == "", config+"AddExistingDisk")
	}
	return privileges
}

type authorizer struct {
	standIn
	v *vcenter
}

func (a authorizer) HasPrivilegeOnEntities(ctx *simulator.Context, request *types.HasPrivilegeOnEntities) soap.HasFault {
	response := &types.HasPrivilegeOnEntitiesResponse{}
	for _, entity := range request.Entity {
		answer := types.EntityPrivilege{Entity: entity}
		for _, id := range request.PrivId {
			granted := request.SessionId == ctx.Session.Key && a.v.holds(need{entity, id})
			answer.PrivAvailability = append(answer.PrivAvailability, types.PrivilegeAvailability{PrivId: id, IsGranted: granted})
		}
		response.Returnval = append(response.Returnval, answer)
	}
	return &methods.HasPrivilegeOnEntitiesBody{Res: response}
}
