// With the flag `v`, the engine wrongly refuses `-` and `/` outside a class, and `\-` in `\q{}`.
// The build turns such literals into calls of `RegExp`, where those characters can be escaped.

function escaped(pattern: string): string {
  let depth = 0;
  return pattern.replace(/\\.|[[\]/-]/gs, (token) => {
    if (token === "[") depth++;
    if (token === "]") depth--;
    if (token === (depth > 0 ? "\\-" : "-")) return "\\x2d";
    return token === "/" && depth === 0 ? "\\/" : token;
  });
}

function mended([pattern, flags]: unknown[]): unknown[] {
  if (typeof flags !== "string" || !flags.includes("v")) return [pattern, flags];
  return [escaped(pattern instanceof RegExp ? pattern.source : String(pattern ?? "")), flags];
}

globalThis.RegExp = new Proxy(RegExp, {
  apply: (original, self, values) => Reflect.apply(original, self, mended(values)),
  construct: (original, values, kind) => Reflect.construct(original, mended(values), kind),
});
RegExp.prototype.constructor = RegExp;
