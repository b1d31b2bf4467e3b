import folders from "prompthost:plugin/folders@1.0.0";
import type { Grant } from "../../src/files.ts";
import { needCall } from "../loop.ts";

export function grantOf(name: string): Grant {
  needCall("asking for a grant");
  return folders.stateOf(name.toWellFormed());
}
