// The table of sites.
/* exported SiteTable */

class SiteTable {
  static PAGE = 15;

  /**
   * @param {Profile} profile
   * @param {(label: string) => void} onPick
   */
  constructor(profile, onPick) {
    this.profile = profile;
    this.onPick = onPick;
    this.heads = ["Site", ...profile.measures.flatMap(({ name }) => [`${name} B`, "blocks"])];
    /** @type {Map<number, number[]>} A site's label, and then its bytes and blocks by each measure. */
    const rows = new Map();
    profile.measures.forEach(({ nodes, bytes, blocks }, measure) => {
      nodes.forEach((node, stack) => {
        const label = profile.nodeLabels[node];
        const row = rows.get(label) ?? this.heads.map((_, column) => (column ? 0 : label));
        row[1 + 2 * measure] += bytes[stack];
        row[2 + 2 * measure] += blocks[stack];
        rows.set(label, row);
      });
    });
    this.rows = [...rows.values()];
    /** @type {boolean[] | null} By label. */
    this.matches = null;
    this.column = 1;
    this.ascending = false;
    this.shown = SiteTable.PAGE;
    byId("more").onclick = () => {
      this.shown *= 4;
      this.draw();
    };
  }

  /**
   * @param {number} column
   * @param {boolean} ascending
   */
  sort(column, ascending) {
    const { labels } = this.profile;
    const { compare } = new Intl.Collator("en", { numeric: true });
    const sign = ascending ? 1 : -1;
    this.column = column;
    this.ascending = ascending;
    this.rows.sort(
      (a, b) => sign * (column ? a[column] - b[column] : compare(labels[a[0]], labels[b[0]])),
    );
    this.draw();
  }

  /** @param {number} column */
  head(column) {
    const button = element("button", "", this.heads[column]);
    const head = element("th", "", button);
    const isSorted = column === this.column;
    button.onclick = () => this.sort(column, isSorted ? !this.ascending : column === 0);
    if (isSorted) head.ariaSort = this.ascending ? "ascending" : "descending";
    return head;
  }

  /** @param {number[]} row */
  line([label, ...amounts]) {
    const texts = [this.profile.labels[label], ...amounts.map((amount) => formatNumber(amount))];
    const line = element("tr", "", ...texts.map((text) => element("td", "", text)));
    line.onclick = () => this.onPick(texts[0]);
    return line;
  }

  draw() {
    const [head, body] = byId("sites").children;
    const rows = this.rows.filter(([label]) => this.matches?.[label] ?? true);
    head.replaceChildren(element("tr", "", ...this.heads.map((_, column) => this.head(column))));
    body.replaceChildren(...rows.slice(0, this.shown).map((row) => this.line(row)));
    byId("more").hidden = rows.length <= this.shown;
    byId("more").textContent = `Show more of ${formatNumber(rows.length)} sites`;
  }
}
