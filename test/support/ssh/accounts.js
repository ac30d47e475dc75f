import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Runs a script on a guest, behind the product's back. Returns its output. */
export async function onGuest(net, guest, script, ...args) {
  const { exitCode, stdout, stderr } = await net.exec(guest, ["sh", "-euc", script, "sh", ...args]);
  if (exitCode !== 0) throw new Error(`On ${guest.name}, exit code ${exitCode} from:\n${script}\n${stdout}${stderr}`);
  return stdout.trim();
}

/** `sudo` is the rest of the user's line in sudoers, and `keyOptions` comes before the key in authorized_keys. */
export function addAccount(
  net,
  guest,
  { user, publicKey, shell = "/bin/sh", sudo = "NOPASSWD: ALL", keyOptions = "" },
) {
  const script = `
    useradd --create-home --password '*' --shell "$2" "$1"
    mkdir "/home/$1/.ssh"
    echo "$3" >"/home/$1/.ssh/authorized_keys"
    echo "$1 ALL=(ALL) $4" >"/etc/sudoers.d/$1"`;
  return onGuest(net, guest, script, user, shell, `${keyOptions} ${publicKey}`.trim(), sudo);
}

/** The `bastion` of a lab file, for a test network. Its host key is left to be pinned. */
export function bastionSettings({ bastion, loginKey }, folder) {
  const keyFile = join(folder, "bastion-key");
  writeFileSync(keyFile, loginKey.privateKey, { mode: 0o600 });
  return { address: bastion.host, port: bastion.port, user: bastion.user, keyFile };
}

/** Makes a guest look freshly installed, and returns its new host key. */
export async function reinstall(net, guest) {
  const script = `
    rm /etc/ssh/ssh_host_*
    ssh-keygen -q -t ed25519 -N '' -C '' -f /etc/ssh/ssh_host_ed25519_key
    systemd-id128 new >/etc/machine-id
    cat /etc/ssh/ssh_host_ed25519_key.pub`;
  const hostKey = await onGuest(net, guest, script);
  await net.reboot(guest);
  return hostKey;
}
