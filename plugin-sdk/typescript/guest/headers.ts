export type HeadersInit = Iterable<readonly string[]> | Record<string, string>;

function keyOf(name: string): string {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) throw new TypeError(`"${name}" is no header's name`);
  return String(name).toLowerCase();
}

export class Headers {
  #values = new Map<string, string[]>();

  constructor(init: HeadersInit = []) {
    const pairs = Symbol.iterator in init ? (init as Iterable<string[]>) : Object.entries(init);
    for (const [name, value] of pairs) this.append(name as string, value as string);
  }

  append(name: string, value: string): void {
    const [key, text] = [keyOf(name), String(value).replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "")];
    if (/[\0\r\n\u0100-\uffff]/.test(text)) throw new TypeError(`${name} has an invalid value`);
    this.#values.set(key, [...(this.#values.get(key) ?? []), text]);
  }

  set(name: string, value: string): void {
    this.delete(name);
    this.append(name, value);
  }

  delete(name: string): void {
    this.#values.delete(keyOf(name));
  }

  has(name: string): boolean {
    return this.#values.has(keyOf(name));
  }

  get(name: string): string | null {
    return this.#values.get(keyOf(name))?.join(", ") ?? null;
  }

  getSetCookie(): string[] {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  keys() {
    return [...this.#values.keys()].sort().values();
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  entries() {
    return this.keys().map((name): [string, string] => [name, this.get(name) as string]);
  }

  forEach(visit: (value: string, name: string, headers: Headers) => void, self?: unknown): void {
    for (const [name, value] of this.entries()) visit.call(self, value, name, this);
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}
