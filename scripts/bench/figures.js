// Arithmetic on measurements, and tables of them in Markdown.

/** How often each file is compiled. */
export const RUNS = 10;

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @type {[label: string, figure: (times: number[]) => number][]} */
export const SUMMARIES = [
  ["All shaders", sum],
  ["Median shader", (times) => times.toSorted((a, b) => a - b)[times.length >> 1] ?? 0],
  ["Slowest shader", (times) => Math.max(...times)],
];

/**
 * Its folder and its name.
 * @param {string} file
 */
export const shortName = (file) => file.split(/[\\/]/).slice(-2).join("/");

/**
 * Numbers get three significant digits, or all that they have before the point.
 * @param {string} title
 * @param {string[]} head
 * @param {(string | number)[][]} body
 */
export function printTable(title, head, body) {
  /** @param {string | number} cell */
  const show = (cell) =>
    typeof cell === "string" ? cell : cell >= 999.5 ? Math.round(cell).toLocaleString("en") : cell.toPrecision(3);
  const rows = [head, ...body.map((row) => row.map(show))];
  const widths = head.map((_, column) => Math.max(3, ...rows.map((row) => row[column]?.length ?? 0)));
  rows.splice(
    1,
    0,
    widths.map((width, column) => "-".repeat(width - 1) + (column > 0 ? ":" : "-")),
  );
  console.log(`\n${title}\n`);
  for (const row of rows) {
    const cells = row.map((cell, column) => cell[column > 0 ? "padStart" : "padEnd"](widths[column] ?? 0));
    console.log(`| ${cells.join(" | ")} |`);
  }
}
