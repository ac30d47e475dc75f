# Stands in for a VM's firmware, in cloud-init's processes only. cloud-init reads guestinfo only where DMI names VMware,
# and in a container it does not read DMI at all.
from cloudinit import dmi

dmi.read_dmi_data = {"system-product-name": "VMware Virtual Platform"}.get
