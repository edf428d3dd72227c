// Lists what was dropped or chosen. The page decides which folders to go into, and which files to read.

export interface Entry {
  /** From the top of what was dropped. */
  path: string;
  isFolder: boolean;
  children(): Promise<Entry[]>;
  file(): Promise<File>;
}

const byPath = (entries: Entry[]): Entry[] => entries.sort((first, second) => first.path.localeCompare(second.path));

function ofFile(file: File, path: string): Entry {
  return { path, isFolder: false, children: async () => [], file: async () => file };
}

async function childrenOf(folder: FileSystemDirectoryEntry): Promise<Entry[]> {
  const reader = folder.createReader();
  const entries: Entry[] = [];
  // The reader gives a batch at a time, and an empty one at the end.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return byPath(entries);
    entries.push(...batch.map(ofEntry));
  }
}

function ofEntry(entry: FileSystemEntry): Entry {
  return {
    path: entry.fullPath.slice(1),
    isFolder: entry.isDirectory,
    children: () => childrenOf(entry as FileSystemDirectoryEntry),
    file: () => new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
  };
}

/** Call it during the drop event: the browser empties the transfer afterwards. */
export function droppedEntries(transfer: DataTransfer): Entry[] {
  return [...transfer.items].flatMap((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return [ofEntry(entry)];
    return file ? [ofFile(file, file.name)] : [];
  });
}

/** A file input lists the files of a folder all at once, each with its path. These are the ones under `prefix`. */
function entriesUnder(prefix: string, files: File[]): Entry[] {
  const entries: Entry[] = [];
  const folders = new Map<string, File[]>();
  for (const file of files) {
    const path = file.webkitRelativePath || file.name;
    const end = path.indexOf("/", prefix.length);
    if (end < 0) {
      entries.push(ofFile(file, path));
      continue;
    }
    const inside = folders.get(path.slice(0, end)) ?? [];
    inside.push(file);
    folders.set(path.slice(0, end), inside);
  }
  for (const [path, inside] of folders) {
    const children = async () => byPath(entriesUnder(`${path}/`, inside));
    entries.push({ path, isFolder: true, children, file: () => Promise.reject(new Error("it is a folder")) });
  }
  return entries;
}

/** Takes the files of a file input, and empties it so that the same ones can be chosen again. */
export function chosenEntries(input: HTMLInputElement): Entry[] {
  const entries = entriesUnder("", [...(input.files ?? [])]);
  input.value = "";
  return entries;
}
