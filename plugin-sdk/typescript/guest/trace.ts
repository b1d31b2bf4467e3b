// Leads the engine's stack traces from the bundle back to the files that went into it.

/** The build makes this from the source map. Text takes less room in a snapshot than arrays do. */
export interface LineTable {
  files: string[];
  /** A line for each of the bundle's. In it, `COLUMN,FILE,LINE` wherever the source line changes. */
  lines: string;
}

export interface Place {
  /** Relative to the project. */
  file: string;
  line: number;
}

export interface Frame extends Place {
  name: string;
}

/** Where a place in the bundle came from, unless that is the SDK. Both count from 1. */
export function locator(table: LineTable) {
  const lines = table.lines.split("\n");
  return (row: number, column: number): Place | undefined => {
    const marks = (lines[row - 1] ?? "").split(" ").map((it) => it.split(",").map(Number));
    const [, index = -1, line = 0] = marks.findLast(([at = 0]) => at < column) ?? [];
    const file = table.files[index];
    return file ? { file, line } : undefined;
  };
}

/** Leaves out the frames of the engine and of the SDK. */
export function frames(stack: unknown, table: LineTable): Frame[] {
  const locate = locator(table);
  const pattern = /^ *at (?:(.*) \()?componentize-qjs:user\.js:(\d+):(\d+)/gm;
  return [...String(stack).matchAll(pattern)].flatMap(([, name = "", row, column]) => {
    const place = locate(Number(row), Number(column));
    return place ? [{ name, ...place }] : [];
  });
}

export function isAuthors({ file }: Place): boolean {
  return !file.split("/").includes("node_modules");
}

export function printed({ name, file, line }: Frame): string {
  return /^(<.*>)?$/.test(name) ? `  at ${file}:${line}` : `  at ${name} (${file}:${line})`;
}
