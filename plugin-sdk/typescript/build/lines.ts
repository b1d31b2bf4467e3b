import { decode } from "@jridgewell/sourcemap-codec";
import type { LineTable } from "../guest/trace.ts";

/** Keeps only the files and lines of a source map. Hidden files get no name. */
export function lineTable(sourceMap: string, isHidden: (file: string) => boolean): LineTable {
  const { sources, mappings } = JSON.parse(sourceMap) as { sources: string[]; mappings: string };
  const files = sources.map(decodeURI).map((file) => (isHidden(file) ? "" : file));
  const lines = decode(mappings).map((segments) => {
    const marks: string[] = [];
    let last = "";
    for (const [column, file = -1, line = 0] of segments) {
      const place = files[file] ? `${file},${line + 1}` : "-1";
      if (place !== last) marks.push(`${column},${place}`);
      last = place;
    }
    return marks.join(" ");
  });
  return { files, lines: lines.join("\n") };
}
