import { readFileSync, writeFileSync } from "node:fs";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import type { AddressSpace } from "../../src/inspect/memory/memory.js";

const PAGE = 4096;
const FILE = new URL("images/every-kind.br", import.meta.url);

const order = { group: "shop.test", resource: "orders", kind: "Order" };

/** What the recorded memory can be asked. */
export const QUESTIONS = {
  typed: { group: "", resource: "secrets", kind: "Secret", name: "hush-hush-3" },
  unstructured: { ...order, name: "hush-hush-0" },
  inProcess: { ...order, namespace: "shop", name: "s1" },
  waiting: { ...order, namespace: "shop", name: "hush-hush-waits" },
  failing: { ...order, namespace: "shop", name: "hush-hush-fails" },
};

/** Pages of a process's memory. On disk: a line of JSON that lists their addresses, and then the pages. */
export class MemoryImage implements AddressSpace {
  constructor(
    readonly programHeaders: AddressSpace["programHeaders"],
    readonly pages = new Map<number, Buffer>(),
    /** Where the pages come from while it is being recorded. */
    private readonly live?: AddressSpace,
  ) {}

  /** The lab's specimen in its shape `every-kind`, as test/lab/inspect-record.ts recorded it. */
  static load(): MemoryImage {
    const bytes = brotliDecompressSync(readFileSync(FILE));
    const start = bytes.indexOf("\n") + 1;
    const { programHeaders, addresses } = JSON.parse(bytes.toString("utf8", 0, start));
    const pageAt = (index: number): Buffer => bytes.subarray(start + index * PAGE, start + (index + 1) * PAGE);
    return new MemoryImage(programHeaders, new Map(addresses.map((address, index) => [address, pageAt(index)])));
  }

  save(): void {
    const pages = [...this.pages].sort(([a], [b]) => a - b);
    const index = JSON.stringify({ programHeaders: this.programHeaders, addresses: pages.map(([address]) => address) });
    writeFileSync(
      FILE,
      brotliCompressSync(Buffer.concat([Buffer.from(`${index}\n`), ...pages.map(([, page]) => page)])),
    );
  }

  fill(into: Buffer, address: number): boolean {
    for (let done = 0; done < into.length; ) {
      const offset = (address + done) % PAGE;
      const page = this.page(address + done - offset);
      if (!page) return false;
      done += page.copy(into, done, offset);
    }
    return true;
  }

  copy(): MemoryImage {
    return new MemoryImage(this.programHeaders, new Map(this.pages));
  }

  /** Leaves the image that this one was copied from as it was. */
  write(address: number, bytes: Uint8Array): void {
    const offset = address % PAGE;
    const page = Buffer.from(this.pages.get(address - offset) ?? Buffer.alloc(PAGE));
    Buffer.from(bytes).copy(page, offset);
    this.pages.set(address - offset, page);
  }

  find(text: string): number[] {
    return [...this.pages].flatMap(([address, page]) =>
      [...page.toString("latin1").matchAll(new RegExp(text, "g"))].map(({ index }) => address + index),
    );
  }

  private page(address: number): Buffer | undefined {
    if (this.live && !this.pages.has(address)) {
      const page = Buffer.alloc(PAGE);
      if (this.live.fill(page, address)) this.pages.set(address, page);
    }
    return this.pages.get(address);
  }
}
