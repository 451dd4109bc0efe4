// A click on a heading sorts by its column: numbers from the greatest, text from A, empty cells last.
function sort(table, heading) {
  const cell = (row) => row.cells[heading.cellIndex];
  const rows = [...table.tBodies[0].rows];
  const isNumeric = rows.some((row) => cell(row).dataset.key);
  const key = (row) => Number(cell(row).dataset.key);
  const isEmpty = (row) => (isNumeric ? Number.isNaN(key(row)) : !cell(row).textContent);
  const compare = isNumeric
    ? (a, b) => key(a) - key(b)
    : (a, b) => cell(a).textContent.localeCompare(cell(b).textContent, "en", { numeric: true });
  const before = heading.getAttribute("aria-sort");
  const ascends = before ? before === "descending" : !isNumeric || heading.cellIndex === 0;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascends ? "ascending" : "descending");
  rows.sort((a, b) => isEmpty(a) - isEmpty(b) || (ascends ? compare(a, b) : compare(b, a)) || 0);
  table.tBodies[0].append(...rows);
}

for (const heading of document.querySelectorAll("th[scope=col]")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sort(heading.closest("table"), heading));
}

// A figure's file is the figure itself.
for (const link of document.querySelectorAll(".figures a[download]")) {
  const svg = new XMLSerializer().serializeToString(link.closest("figure").querySelector("svg"));
  link.href = `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});
