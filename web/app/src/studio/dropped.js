/**
 * Every file that was dropped, within folders too, with its path. Call it while the drop is being handled.
 * @param {DataTransfer} transfer
 * @returns {Promise<[string, File][]>}
 */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  /** @type {[string, File][]} */
  const files = [];
  /** @param {FileSystemEntry} entry */
  async function walk(entry) {
    if (entry.isFile) {
      const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
      return void files.push([entry.fullPath.slice(1), file]);
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @returns {Promise<FileSystemEntry[]>} */
    const next = () => new Promise((done, fail) => reader.readEntries(done, fail));
    for (let some = await next(); some.length > 0; some = await next()) await Promise.all(some.map(walk));
  }
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry);
    else if (file) files.push([file.name, file]);
  }
  return files;
}
