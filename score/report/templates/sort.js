// A click on a column's heading sorts by it, and a second reverses the order. Cells with no figure stay last.
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[table.tHead.rows.length - 1].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });
  headings.forEach((heading, column) => {
    const isText = heading.classList.contains("text");
    const value = (row) => {
      const cell = row.cells[column];
      return isText ? cell.textContent.trim() : parseFloat(cell.dataset.v ?? cell.textContent.replaceAll(",", ""));
    };
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      const ascending = now ? now === "descending" : isText || heading.classList.contains("rank");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      const rows = [...table.tBodies[0].rows].sort((first, second) => {
        const [a, b] = [value(first), value(second)];
        if (Number.isNaN(a) || Number.isNaN(b)) return Number.isNaN(a) - Number.isNaN(b);
        return (isText ? collator.compare(a, b) : a - b) * (ascending ? 1 : -1);
      });
      table.tBodies[0].append(...rows);
    });
  });
}
