// Lets the reader sort and filter each table of table.html, and keeps long ones short until asked.

// As text.py writes them.
const UNITS = new Map([
  ...["s", "ms", "us", "ns"].map((unit, power) => [unit, 1000 ** -power]),
  ...["kB", "MB", "GB", "TB", "PB", "EB"].map((unit, power) => [unit, 1000 ** (power + 1)]),
  ...["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"].map((unit, power) => [unit, 1024 ** (power + 1)]),
]);
const FEWEST_TO_FILTER = 4;
const alphabet = new Intl.Collator("en", {numeric: true});

// Of a cell's first figure, such as "1,200", "900 ms (rank 3)" or "4-8 KiB". Null if it has none.
function valueOf(text) {
  const [, digits, unit] = text.match(/(-?\d[\d,.]*(?:e[+-]\d+)?)(?:-\d+)? ?(\w*)/) ?? [];
  return digits ? Number(digits.replaceAll(",", "")) * (UNITS.get(unit) ?? 1) : null;
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

class Listing {
  constructor(box) {
    this.box = box;
    this.body = box.querySelector("tbody");
    this.rows = [...this.body.rows];
    this.headings = [...box.querySelectorAll("thead th")];
    this.filter = element("input", {type: "search", placeholder: "Filter", oninput: () => this.show()});
    this.filter.setAttribute("aria-label", `Filter: ${box.querySelector("caption").textContent}`);
    this.more = element("button", {type: "button", className: "more", onclick: () => this.open()});
    this.matches = element("span", {className: "note matches", role: "status"});
    box.querySelector("table").after(this.more, this.matches);
    if (this.rows.length >= FEWEST_TO_FILTER)
      box.querySelector("caption").append(this.filter);
    for (const heading of this.rows.length > 1 ? this.headings : []) {
      const sort = {type: "button", textContent: heading.textContent, onclick: () => this.sort(heading)};
      heading.replaceChildren(element("button", sort));
    }
    this.show();
  }

  // Figures start with the largest, and text with A. A third click brings back the first order.
  sort(heading) {
    const hasFigures = heading.style.textAlign === "right";
    const turns = hasFigures ? ["descending", "ascending"] : ["ascending", "descending"];
    const order = turns[turns.indexOf(heading.getAttribute("aria-sort")) + 1];
    const sign = order === "ascending" ? 1 : -1;
    const compare = hasFigures ? (a, b) => a - b : alphabet.compare;
    const keyed = this.rows.map(row => {
      const text = row.cells[heading.cellIndex].textContent.trim();
      return {row, key: hasFigures ? valueOf(text) : text || null};
    });
    for (const other of this.headings)
      other.removeAttribute("aria-sort");
    if (order) {
      heading.setAttribute("aria-sort", order);
      // What is unknown comes last either way.
      keyed.sort(({key: a}, {key: b}) => a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b));
    }
    this.isSorted = Boolean(order);
    this.body.replaceChildren(...keyed.map(({row}) => row));
    this.show();
  }

  open() {
    this.isOpen = true;
    this.show();
  }

  // Makes sure that these rows are seen.
  reveal(rows) {
    this.filter.value = "";
    this.show();
    if (rows.some(row => row.hidden))
      this.open();
  }

  show() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const first = this.rows.filter(row => !row.classList.contains("extra")).length;
    [...this.body.rows].forEach((row, place) => {
      const text = [row.title, ...[...row.cells].map(cell => cell.textContent)].join("\n").toLowerCase();
      const isExtra = this.isSorted ? place >= first : row.classList.contains("extra");
      row.hidden = words.length ? !words.every(word => text.includes(word)) : isExtra && !this.isOpen;
    });
    const hidden = this.rows.filter(row => row.hidden).length;
    this.more.hidden = words.length > 0 || hidden === 0;
    this.more.textContent = `Show ${hidden} more`;
    this.matches.textContent = words.length ? `${this.rows.length - hidden} of ${this.rows.length} rows match.` : "";
  }
}

const listings = [...document.querySelectorAll(".listing")].map(box => new Listing(box));
