// What people type after a command, and text that a client might act on.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const CODE = [
  "def load(path):",
  '    # it\'s "read"  once',
  '\tif path == "D:\\\\data\\n":',
  "",
  "        return re.sub(r'\\s+', \"$2 $ARGUMENTS\", path)  # --dry-run=no",
].join("\n");

export const INPUTS: Record<string, string> = {
  nothing: "",
  apostrophes: "it's the user's fault",
  code: CODE,
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the hook must not fill this in
  shell: 'a"; touch ran; "$(touch ran) `touch ran` \' ; !`touch ran` !{touch ran} ${command_name}',
  chinese: "这段“代码”有问题，　请看一下",
  long: Array.from({ length: 1500 }, (_, line) => `line ${line}, of many`).join("\n"),
};

const more = process.env.CLIENT_INPUTS;
for (const name of more ? readdirSync(more) : []) {
  INPUTS[`the file ${name}`] = readFileSync(join(more ?? "", name), "utf8");
}

/** The syntax of all six clients for a command and for a file. */
export const ACTIVE_TEXT = [
  "@notes.txt first, then @./notes.txt (@notes.txt) 见@notes.txt @$9notes.txt @{notes.txt}",
  "#file:notes.txt !`touch ran` !$9`touch ran` !{touch ran} $(touch ran)",
  "```!",
  "touch ran",
  "```",
  "It costs $5, or $10.",
].join("\n");

export function withoutZeroWidth(text: string): string {
  return text.replace(/[\u2060\ufeff]/g, "");
}
