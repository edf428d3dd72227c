// Lists what was dropped or chosen. A file from a folder is named by its path, and is read by the page later.

/** What a folder holds that argscope can read. A file that is dropped by itself may have any name. */
const READABLE = /\.(h|hpp|hh|hxx|h\+\+|inl|inc|ipp|tpp|tcc|cuh|c|cpp|cc|cxx|c\+\+|cu|hip|cl|ocl|opencl|clh|py|pyw|ipynb|rs|ptx|ll|layout|cubin|fatbin|hsaco|co|hipfb)(\.in)?$/i;
const SKIPPED_FOLDER = /^(\..*|node_modules|target|__pycache__)$/;

const renamed = (file: File, path: string): File => new File([file], path);

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  // The reader gives a batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return entries.sort((first, second) => first.name.localeCompare(second.name));
    entries.push(...batch);
  }
}

async function filesUnder(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const files: File[] = [];
  for (const entry of await entriesOf(folder)) {
    if (entry.isDirectory && !SKIPPED_FOLDER.test(entry.name)) {
      files.push(...(await filesUnder(entry as FileSystemDirectoryEntry)));
    } else if (entry.isFile && READABLE.test(entry.name)) {
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      files.push(renamed(file, entry.fullPath.slice(1)));
    }
  }
  return files;
}

/** Call it during the drop event: the browser empties the transfer afterwards. */
export async function droppedFiles(transfer: DataTransfer): Promise<File[]> {
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const files: File[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) files.push(...(await filesUnder(entry as FileSystemDirectoryEntry)));
    else if (file) files.push(file);
  }
  return files;
}

/** Takes the files of a file input, and empties it so that the same ones can be chosen again. */
export async function chosenFiles(input: HTMLInputElement): Promise<File[]> {
  const files: File[] = [];
  for (const file of input.files ?? []) {
    const path = file.webkitRelativePath;
    const folders = path.split("/").slice(1, -1);
    if (!path) files.push(file);
    else if (READABLE.test(path) && !folders.some((name) => SKIPPED_FOLDER.test(name))) files.push(renamed(file, path));
  }
  input.value = "";
  return files;
}
