/** Text from the project or a library, without what a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{C}\n\t]/gu, (it) => `\\u{${it.codePointAt(0)?.toString(16)}}`);
}

/** Why the project cannot be built, in words for its author. */
export class Refusal extends Error {
  constructor(message: string) {
    super(printable(message));
  }
}
