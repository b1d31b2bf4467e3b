// The engine knows no locales, and would ignore one in silence.

type Method = (this: unknown, ...values: unknown[]) => unknown;

function unknown(name: string): RangeError {
  const fix = "use a library that brings its own locale data";
  return new RangeError(`${name} cannot follow a locale or options, as there is no Intl; ${fix}`);
}

function refuseWhen(isIgnored: (given: unknown) => boolean, owner: object, ...names: string[]) {
  for (const name of names) {
    const original: Method = Reflect.get(owner, name);
    Reflect.set(owner, name, function (this: unknown, ...values: unknown[]) {
      if (values.some(isIgnored)) throw unknown(name);
      return original.call(this);
    });
  }
}

const isGiven = (given: unknown) => given !== undefined;
const typedArrays = Object.getPrototypeOf(Uint8Array.prototype);
for (const owner of [Number.prototype, Array.prototype, typedArrays, Date.prototype]) {
  refuseWhen(isGiven, owner, "toLocaleString");
}
refuseWhen(isGiven, Date.prototype, "toLocaleDateString", "toLocaleTimeString");
// The engine's has none of its own.
Object.defineProperty(BigInt.prototype, "toLocaleString", {
  value: Object.prototype.toLocaleString,
  writable: true,
  configurable: true,
});
refuseWhen(isGiven, BigInt.prototype, "toLocaleString");

// Only these languages change case in a way of their own.
const hasOwnCasing = (locale: unknown) => /^(az|el|lt|tr)\b/i.test(String(locale));
refuseWhen(hasOwnCasing, String.prototype, "toLocaleLowerCase", "toLocaleUpperCase");

/** Letters count first, then accents, then case. The engine's would put "Z" before "a". */
function sortKeys(text: string): string[] {
  const decomposed = text.normalize("NFD");
  const lower = decomposed.toLowerCase();
  const cases = decomposed.replace(/./gsu, (letter) =>
    letter === letter.toLowerCase() ? "0" : "1",
  );
  return [lower.replace(/\p{M}/gu, ""), lower, cases];
}

String.prototype.localeCompare = function (other: string, ...rest: unknown[]) {
  if (rest.some(isGiven)) throw unknown("localeCompare");
  const theirs = sortKeys(String(other));
  for (const [level, key] of sortKeys(String(this)).entries()) {
    if (key !== theirs[level]) return key < (theirs[level] as string) ? -1 : 1;
  }
  return 0;
};
