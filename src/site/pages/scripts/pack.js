/* exported droppedFiles, pack, withoutClutter */

// Makes one upload of the files that a person has chosen: the file itself, or a zip of several.

/**
 * @typedef {{path: string, file: File}} Chosen
 * @typedef {{extensions: string, sourceBytes: number, archiveBytes: number, files: number, bytes: number,
 *   clutter: string[], clutterMarks: string[]}} Packing the server's rules
 */

/**
 * @param {string} name
 * @param {Packing} packing
 */
function isClutter(name, packing) {
  return packing.clutter.includes(name.toLowerCase()) || name.startsWith("._");
}

/**
 * @param {Chosen[]} all
 * @param {Packing} packing
 */
function withoutClutter(all, packing) {
  const marks = all.filter(({ file }) => packing.clutterMarks.includes(file.name));
  const marked = marks.map(({ path, file }) => path.slice(0, -file.name.length)).filter((folder) => folder !== "");
  const isKept = (/** @type {Chosen} */ { path }) =>
    !path.split("/").some((name) => isClutter(name, packing)) && !marked.some((folder) => path.startsWith(folder));
  return all.filter(isKept);
}

/**
 * All files in what was dropped.
 * @param {DataTransfer} dropped
 * @param {Packing} packing
 * @returns {Promise<Chosen[]>}
 */
async function droppedFiles(dropped, packing) {
  /** @type {(entry: FileSystemEntry) => Promise<Chosen[]>} */
  const filesIn = async (entry) => {
    if (isClutter(entry.name, packing)) return [];
    if (entry.isFile) {
      const file = await new Promise((give, fail) => /** @type {FileSystemFileEntry} */ (entry).file(give, fail));
      return [{ path: entry.fullPath.slice(1), file }];
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    const found = [];
    // Each call gives only some of a folder's entries.
    for (let some; (some = await new Promise((give, fail) => reader.readEntries(give, fail))).length > 0; ) found.push(...some);
    return (await Promise.all(found.map(filesIn))).flat();
  };
  const entries = [...dropped.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  return (await Promise.all(entries.map(filesIn))).flat();
}

const CRC_TABLE = Array.from({ length: 256 }, (_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xedb88320 ^ (crc >>> 1) : crc >>> 1;
  return crc;
});

/** Little-endian numbers of 16 bits. @param {...number} values */
function words(...values) {
  return new Uint8Array(values.flatMap((value) => [value & 0xff, (value >>> 8) & 0xff]));
}

/** @param {{path: string, bytes: ArrayBuffer}[]} files */
async function zip(files) {
  const [VERSION, UTF_8, DEFLATED, FIRST_DAY] = [20, 0x800, 8, 0x21];
  const long = (/** @type {number} */ value) => [value, value >>> 16];
  const [members, directory] = [/** @type {Blob[]} */ ([]), /** @type {Blob[]} */ ([])];
  let offset = 0;
  for (const { path, bytes } of files) {
    const name = new TextEncoder().encode(path);
    const packed = await new Response(new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate-raw"))).blob();
    const crc = ~new Uint8Array(bytes).reduce((crc, byte) => CRC_TABLE[(crc ^ byte) & 0xff] ^ (crc >>> 8), -1);
    const sizes = [crc, packed.size, bytes.byteLength].flatMap(long);
    const header = [VERSION, UTF_8, DEFLATED, 0, FIRST_DAY, ...sizes, name.length, 0];
    const member = new Blob(["PK\x03\x04", words(...header), name, packed]);
    members.push(member);
    directory.push(new Blob(["PK\x01\x02", words(VERSION, ...header, 0, 0, 0, ...long(0), ...long(offset)), name]));
    offset += member.size;
  }
  const end = words(0, 0, files.length, files.length, ...long(new Blob(directory).size), ...long(offset), 0);
  return new Blob([...members, ...directory, "PK\x05\x06", end]);
}

/**
 * Gives the name and the content to upload, or an `error`.
 * @param {Chosen[]} chosen
 * @param {Packing} packing
 * @returns {Promise<{name: string, content: Blob} | {error: string}>}
 */
async function pack(chosen, packing) {
  const mib = (/** @type {number} */ bytes) => `${bytes >> 20} MiB`;
  const total = chosen.reduce((total, { file }) => total + file.size, 0);
  if (chosen.length > packing.files || total > packing.bytes) {
    return { error: `that is too large: a bot has at most ${packing.files} files and ${mib(packing.bytes)}` };
  }
  // A browser refuses to read a file that has changed since it was chosen.
  const read = async (/** @type {Chosen} */ { path, file }) => ({ path, bytes: await file.arrayBuffer() });
  const files = await Promise.all(chosen.map(read)).catch(() => null);
  if (!files) return { error: "a file has changed since you chose it; choose it again" };
  const [{ path, bytes }] = files;
  const isSingle = files.length === 1 && !path.includes("/");
  const name = isSingle ? path : `${path.includes("/") ? path.split("/")[0] : "files"}.zip`;
  const content = isSingle ? new Blob([bytes]) : await zip(files);
  const [what, most] = /\.(zip|tar\.gz|tgz)$/i.test(name) ? ["a packed project", packing.archiveBytes] : ["a single file", packing.sourceBytes];
  return content.size > most ? { error: `that is too large: ${what} has at most ${mib(most)}` } : { name, content };
}
