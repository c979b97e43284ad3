// Drafts, in this browser's IndexedDB. What is stored here must stay readable: add fields, but change none.

import type { Settings } from "splinter-ir";

/** A draft without its text, which may be large and so has a store of its own. */
export interface Draft {
  id: string;
  /** In milliseconds since 1970. */
  savedAt: number;
  /** Empty if the text is. */
  title: string;
  fileName: string;
  settings: Settings;
}

const STORES = ["drafts", "sources"];

export class Drafts {
  readonly #opened = this.#open();

  /** The newest first. A browser that refuses storage has none. */
  async list(): Promise<Draft[]> {
    const drafts = await this.#read<Draft[]>("drafts", (store) => store.getAll()).catch(() => []);
    return drafts.sort((a, b) => b.savedAt - a.savedAt);
  }

  source(id: string): Promise<string | Uint8Array | undefined> {
    return this.#read("sources", (store) => store.get(id));
  }

  async save(draft: Draft, source: string | Uint8Array): Promise<void> {
    await this.#write((store, name) => store.put(name === "drafts" ? draft : source, draft.id));
  }

  async remove(ids: string[]): Promise<void> {
    await this.#write((store) => {
      for (const id of ids) store.delete(id);
    });
  }

  async #open(): Promise<IDBDatabase> {
    const request = indexedDB.open("splinter", 1);
    request.onupgradeneeded = () => {
      for (const name of STORES) request.result.createObjectStore(name);
    };
    return resultOf(request);
  }

  async #read<T>(name: string, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
    return resultOf(ask((await this.#opened).transaction(name).objectStore(name)));
  }

  async #write(change: (store: IDBObjectStore, name: string) => void): Promise<void> {
    const transaction = (await this.#opened).transaction(STORES, "readwrite");
    for (const name of STORES) change(transaction.objectStore(name), name);
    // From here the write needs nothing more of this page, which may be closing.
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
