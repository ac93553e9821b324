"use strict";
// Adds sorting, searching and folding to tables that are whole without them.

const FOLDED_ROWS = 10;

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function compareCells(a, b) {
  if ("value" in a.dataset) return Number(a.dataset.value) - Number(b.dataset.value);
  return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

function addSorting(table, afterSort) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    if (heading.classList.contains("chart")) return;
    const button = element("button", { type: "button", textContent: heading.textContent });
    // Chromium leaves buttons out of the headings that it repeats on each printed page, so print gets plain text.
    heading.replaceChildren(button, element("span", { className: "printed", textContent: heading.textContent }));
    button.addEventListener("click", () => {
      // Numbers start from the largest, and text from A.
      const before = heading.getAttribute("aria-sort");
      const descending = before ? before === "ascending" : heading.classList.contains("n");
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
      const sign = descending ? -1 : 1;
      body.append(...[...body.rows].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])));
      afterSort();
    });
  });
}

// explainCommand returns the command that looks up a site, whether or not the report lists it.
// A site with no scheme stays so, since explain then finds whichever scheme the audit has.
function explainCommand(site) {
  return `robotsaudit explain OUT '${site.replace(/^-+/, "").replaceAll("'", "'\\''")}'`;
}

// addSearch returns a function that works out afresh which rows show.
function addSearch(table) {
  const rows = table.tBodies[0].rows;
  const unlisted = Number(table.dataset.total ?? rows.length) - rows.length;
  const search = element("input", { type: "search", placeholder: "Search this list", ariaLabel: "Search this list" });
  const status = element("span", { role: "status" });
  const command = element("code", { className: "command" });
  const unfold = element("button", { type: "button", className: "unfold" });
  const tools = element("p", { className: "tools" });
  tools.append(search, status, command);
  table.before(tools);
  table.after(unfold);

  const foldedLimit = table.classList.contains("long") ? FOLDED_ROWS : Infinity;
  let isFolded = true;

  function describeSearch(wanted, found) {
    const mayBeSite = found === 0 || unlisted > 0 || wanted.includes(".");
    command.hidden = !wanted || !mayBeSite || !("ofSites" in table.dataset);
    command.textContent = command.hidden ? "" : explainCommand(wanted);
    const sentences = [`Found in ${found} of ${rows.length} listed rows.`];
    if (unlisted > 0) sentences.push(`Not searched: ${unlisted.toLocaleString("en")} more that this report does not list.`);
    if (!command.hidden) sentences.push("For any site’s counts and rules, run this with the report’s folder for OUT:");
    status.textContent = wanted ? sentences.join(" ") : "";
  }

  function refresh() {
    const wanted = search.value.trim();
    let found = 0;
    for (const row of rows) {
      row.hidden = !row.textContent.toLowerCase().includes(wanted.toLowerCase());
      if (!row.hidden) found++;
      row.classList.toggle("folded", isFolded && found > foldedLimit);
    }
    tools.classList.toggle("in-use", wanted !== "");
    describeSearch(wanted, found);
    unfold.hidden = found <= foldedLimit;
    unfold.ariaExpanded = String(!isFolded);
    unfold.textContent = isFolded ? `Show ${found - FOLDED_ROWS} more` : "Show fewer";
  }
  search.addEventListener("input", refresh);
  unfold.addEventListener("click", () => {
    isFolded = !isFolded;
    refresh();
    if (isFolded) return unfold.scrollIntoView({ block: "nearest" });
    // The button is now far below the rows that it showed, so the keyboard goes on from the first of them.
    const firstNew = [...rows].filter((row) => !row.hidden)[FOLDED_ROWS];
    firstNew.tabIndex = -1;
    firstNew.focus();
  });
  refresh();
  return refresh;
}

for (const table of document.querySelectorAll("table.sortable")) {
  if (table.tBodies[0].rows.length > 1 || "ofSites" in table.dataset) addSorting(table, addSearch(table));
}
