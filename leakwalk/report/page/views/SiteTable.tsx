// A row for each site. Its own choice only marks a row, so the others stay where they are.
import {
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  sortFn_basic,
  tableFeatures,
  useTable,
} from "@tanstack/preact-table";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { SiteColumns } from "../model/sites";
import type { Explorer } from "./explorer";
import { capital, exact, percent, roundIn, signed } from "./format";
import { barStyle, changeClass, colourOf, FrameName, Swatch } from "./parts";

const ROWS_AT_ONCE = 50;
const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });
const helper = createColumnHelper<typeof features, { site: number }>();

interface Props {
  explorer: Explorer;
  columns: SiteColumns;
  sites: number[];
  coloured: number[];
}

function headingOf({ scope: { unit, amounts } }: Explorer, key: string) {
  const items = `${unit.item}s`;
  const name = { bytes: unit.hasBytes ? "bytes" : items, blocks: items }[key];
  return name && amounts.before ? `± ${name}` : capital(name ?? key);
}

/** Changes sort by their size, whichever way they go. */
function useSorted({ explorer, columns, sites }: Props) {
  const { profile, selection, scope } = explorer;
  const keys = [...columns.keys()].filter((key) => scope.unit.hasBytes || key !== "blocks");
  const wanted = selection.sort.replace(/^-/, "");
  const isKnown = wanted === "site" || keys.includes(wanted);
  const sorting = useMemo(
    () => [{ id: isKnown ? wanted : "bytes", desc: !isKnown || wanted !== selection.sort }],
    [selection.sort, isKnown],
  );
  const definitions = useMemo(() => {
    const column = (id: string, value: (site: number) => string | number) =>
      helper.accessor(({ site }) => value(site), { id, sortFn: sortFn_basic });
    return helper.columns([
      column("site", (site) => profile.frames[site].label),
      ...keys.map((key) => column(key, (site) => Math.abs(columns.get(key)?.[site] ?? 0))),
    ]);
  }, [columns]);
  const data = useMemo(() => sites.map((site) => ({ site })), [sites]);
  const table = useTable({ features, columns: definitions, data, state: { sorting } });
  return {
    keys,
    sort: sorting[0],
    order: table.getRowModel().rows.map((row) => row.original.site),
  };
}

function Cell({
  explorer,
  columns,
  column,
  site,
  whole,
}: Props & Record<"site" | "whole", number> & { column: string }) {
  const { amounts, unit } = explorer.scope;
  const amount = columns.get(column)?.[site] ?? 0;
  const text = amounts.before ? signed(amount) : exact(amount);
  if (column === "blocks") return <td>{text}</td>;
  if (column !== "bytes")
    return (
      <td class="context" title={exact(amount)}>
        {amount ? roundIn(unit)(amount) : "–"}
      </td>
    );
  return (
    <td
      class={`share ${changeClass(amounts.before, amount)}`}
      style={barStyle(amount, whole)}
      title={amounts.before ? undefined : percent(amount, whole)}
    >
      {text}
    </td>
  );
}

export function SiteTable(props: Props) {
  const { explorer, columns, sites, coloured } = props;
  const { selection, choose } = explorer;
  const { keys, sort, order } = useSorted(props);
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const shown = order.filter((site, index) => index < most || site === selection.site);
  const whole = columns.get("bytes")?.reduce((sum, amount) => sum + Math.abs(amount), 0) ?? 0;

  // A site can be chosen elsewhere. Only the table scrolls to it, and not the page.
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const row = box.current?.querySelector<HTMLElement>("tr.chosen");
    if (!box.current || !row) return;
    const top = row.offsetTop - box.current.scrollTop;
    if (top < 0 || top > box.current.clientHeight)
      box.current.scrollTop += top - 2 * row.offsetHeight;
  }, [selection.site]);

  function sortBy(key: string) {
    const isDescending = key === sort.id ? !sort.desc : key !== "site";
    choose({ sort: isDescending ? `-${key}` : key });
  }
  return (
    <div class="panel" ref={box}>
      <table id="site-table">
        <thead>
          <tr>
            {["site", ...keys].map((key) => (
              <th
                key={key}
                scope="col"
                aria-sort={key !== sort.id ? undefined : sort.desc ? "descending" : "ascending"}
              >
                <button onClick={() => sortBy(key)}>{headingOf(explorer, key)}</button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((site) => (
            <tr
              key={site}
              class={site === selection.site ? "chosen" : ""}
              onClick={() => choose({ site: site === selection.site ? 0 : site })}
            >
              <th scope="row">
                <button aria-pressed={site === selection.site}>
                  <Swatch colour={colourOf(coloured, site)} />
                  <FrameName explorer={explorer} frame={site} />
                </button>
              </th>
              {keys.map((key) => (
                <Cell key={key} {...props} column={key} site={site} whole={whole} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {!sites.length && <p class="empty">No site has any of what is selected.</p>}
      {sites.length > shown.length && (
        <button class="small more" onClick={() => setMost(most + 2 * ROWS_AT_ONCE)}>
          Show more of the other {exact(sites.length - shown.length)}
        </button>
      )}
    </div>
  );
}
