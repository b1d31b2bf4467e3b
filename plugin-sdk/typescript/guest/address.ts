// The URL of a request, in its normal form. The whole `URL` class would double a small plugin's
// size, and it takes seconds over a long value.

const PARTS = /^([a-z][a-z\d+.-]*):\/\/([^/?#]+)([^?#]*)(\?[^#]*)?(#.*)?$/is;

export function normalUrl(text: string): string {
  const [, scheme, host, path = "", query = "", fragment = ""] = PARTS.exec(text.trim()) ?? [];
  if (!scheme || !host) throw new TypeError("a request needs an absolute URL");
  const rest = (withoutDots(path || "/") + query + fragment).toWellFormed();
  const encoded = rest.replace(/[^!#-;=?-_a-z|~]+/g, encodeURIComponent);
  return `${scheme.toLowerCase()}://${host.toLowerCase()}${encoded}`;
}

function withoutDots(path: string): string {
  const kept: string[] = [];
  const segments = path.split("/").slice(1);
  for (const [index, segment] of segments.entries()) {
    if (/^(\.|%2e){2}$/i.test(segment)) kept.pop();
    if (!/^(\.|%2e){1,2}$/i.test(segment)) kept.push(segment);
    else if (index === segments.length - 1) kept.push("");
  }
  return `/${kept.join("/")}`;
}
