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

// The theme follows the system's until the button is pressed.
const root = document.documentElement;
const theme = document.getElementById("theme");
theme.hidden = false;
theme.addEventListener("click", () => {
  root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});

// The bar at the top marks the section in view, and keeps its link in sight.
const bar = document.querySelector("nav div");
addEventListener("scroll", () => {
  const links = [...bar.children];
  const passed = links.filter((link) => document.querySelector(link.hash).getBoundingClientRect().top < 120);
  const current = passed.at(-1) ?? links[0];
  if (current.hasAttribute("aria-current")) return;
  links.forEach((link) => link.removeAttribute("aria-current"));
  current.setAttribute("aria-current", "true");
  bar.scrollLeft = current.offsetLeft - (bar.clientWidth - current.offsetWidth) / 2;
}, { passive: true });
