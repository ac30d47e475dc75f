import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import { progress } from "../../../contracts/events.js";
import { ignoring, persist, vsphereError } from "../client/faults.js";
import { escapeName } from "../client/names.js";
import { read, type Vcenter } from "../client/properties.js";
import { runTask, taskResult } from "../client/tasks.js";
import type { Datacenter } from "../inventory/datacenter.js";
import type { Datastore } from "../inventory/datastore.js";

const CHECK_ROOM = "Check that the datastore has room and that vCenter reaches its hosts, and run the command again.";

type Place = Vcenter & { datacenter: Datacenter };

/** A file or directory on a datastore. */
export interface Location {
  datastore: Datastore;
  path: string;
}

export interface StoredFile extends Location {
  bytes: number;
}

export function datastorePath({ datastore, path }: Location): string {
  return `[${escapeName(datastore.name)}] ${path}`;
}

/** Undefined if there is no such directory. */
export async function listFiles(place: Place, directory: Location): Promise<StoredFile[] | undefined> {
  const { datastore, path } = directory;
  const details = { fileType: false, fileSize: true, modification: false, fileOwner: false };
  const args = { datastorePath: datastorePath(directory), searchSpec: { details, matchPattern: ["*"] } };
  const result = await persist(place.context, () =>
    taskResult(place, `list ${args.datastorePath}`, "SearchDatastore_Task", datastore.browser, args),
  ).catch(ignoring("FileNotFound"));
  return result
    ?.all("file")
    .map((file) => ({ datastore, path: `${path}/${file.text("path")}`, bytes: file.number("fileSize") }));
}

export function deletePath(place: Place, location: Location): Promise<void> {
  const args = { name: datastorePath(location), datacenter: place.datacenter.ref };
  return persist(place.context, async () => {
    const manager = await place.session.service("fileManager");
    const removal = runTask(place, `delete ${args.name}`, "DeleteDatastoreFile_Task", manager, args);
    await removal.catch(ignoring("FileNotFound"));
  });
}

export async function moveFile(place: Place, from: Location, to: Location): Promise<void> {
  const args = {
    sourceName: datastorePath(from),
    sourceDatacenter: place.datacenter.ref,
    destinationName: datastorePath(to),
    destinationDatacenter: place.datacenter.ref,
    force: false,
  };
  const manager = await place.session.service("fileManager");
  await runTask(place, `rename ${args.sourceName}`, "MoveDatastoreFile_Task", manager, args);
}

/** Overwrites, and makes the directory if it is missing. A failure can leave part of the file behind. */
export async function uploadFile(place: Place, file: string, to: Location): Promise<void> {
  const { session, context, datacenter } = place;
  const { size } = await stat(file);
  const directory = { ...to, path: to.path.slice(0, to.path.lastIndexOf("/")) };
  await persist(context, async () => {
    // Asked for on each try, since a SOAP call is also what renews an expired login.
    const args = { name: datastorePath(directory), datacenter: datacenter.ref };
    const manager = await session.service("fileManager");
    await session.call("MakeDirectory", manager, args, context.signal).catch(ignoring("FileAlreadyExists"));
    const login = await session.loginKey();
    const status = await send(place, file, size, to);
    if (status >= 300) throw await refusal(place, { status, login }, to);
    const arrived = (await listFiles(place, directory))?.find(({ path }) => path === to.path)?.bytes ?? 0;
    if (arrived === size) return;
    throw vsphereError("upload", `Only ${arrived} of ${size} bytes reached ${datastorePath(to)}.`, CHECK_ROOM, true);
  });
}

async function send(
  { session, context, datacenter }: Place,
  file: string,
  size: number,
  to: Location,
): Promise<number> {
  async function* counted(): AsyncGenerator<Buffer> {
    let sent = 0;
    let shown = -1;
    for await (const chunk of createReadStream(file, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
      yield chunk;
      const percent = Math.floor(((sent += chunk.length) * 100) / size);
      if (percent !== shown) progress(context, `upload to ${to.datastore.name}: ${percent}%`);
      shown = percent;
    }
  }
  const names = { dcPath: datacenter.path.map(escapeName).join("/"), dsName: escapeName(to.datastore.name) };
  const query = Object.entries(names).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  const address = `/folder/${to.path.split("/").map(encodeURIComponent).join("/")}?${query.join("&")}`;
  const body = Readable.from(counted(), { objectMode: false });
  try {
    return await session.put(address, body, size, context.signal);
  } finally {
    body.destroy();
  }
}

/** vCenter answers 401 both to an expired login and to a user without the privilege. */
async function refusal(
  place: Place,
  { status, login }: { status: number; login: string },
  to: Location,
): Promise<Error> {
  const message = `vCenter refused the upload of ${datastorePath(to)} with HTTP ${status}.`;
  if (status !== 401 && status !== 403)
    return vsphereError("upload", message, CHECK_ROOM, status >= 502 && status <= 504);
  // Any call renews a login that has expired.
  await read(place, place.datacenter.ref, ["name"]);
  const fix = `Have Datastore.FileManagement granted on that datastore, and on the datacenter "${place.datacenter.name}".`;
  return vsphereError("privileges", message, fix, login !== (await place.session.loginKey()));
}
