// A row for each site. Its own choice only marks a row, so the others stay where they are.
import {
  createColumnHelper,
  createSortedRowModel,
  rowSortingFeature,
  sortFn_basic,
  tableFeatures,
  useTable,
} from "@tanstack/preact-table";
import { useMemo, useState } from "preact/hooks";
import type { Explorer } from "./explorer";
import { capital, exact, percent, roundIn, signed, siteWord } from "./format";
import {
  barStyle,
  changeClass,
  colourOf,
  FrameName,
  moveAmongRows,
  Swatch,
  TypeName,
  useRowStop,
  useScrolling,
} from "./parts";

const ROWS_AT_ONCE = 50;
const features = tableFeatures({ rowSortingFeature, sortedRowModel: createSortedRowModel() });
const helper = createColumnHelper<typeof features, { site: number }>();

function headingOf({ profile, scope: { measure: unit, amounts } }: Explorer, key: string) {
  if (key === "site") return capital(siteWord(profile));
  const items = `${unit.item}s`;
  const name = { bytes: unit.hasBytes ? "bytes" : items, blocks: items }[key];
  return name && amounts.before ? `± ${name}` : capital(name ?? key);
}

/** Changes sort by their size, whichever way they go. */
function useSorted({ profile, selection, scope, sites: { columns, order } }: Explorer) {
  const keys = [...columns.keys()].filter((key) => scope.measure.hasBytes || key !== "blocks");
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
  const data = useMemo(() => order.map((site) => ({ site })), [order]);
  const table = useTable({ features, columns: definitions, data, state: { sorting } });
  return {
    keys,
    sort: sorting[0],
    order: table.getRowModel().rows.map((row) => row.original.site),
  };
}

function Cell(props: { explorer: Explorer; column: string; site: number; whole: number }) {
  const { explorer, column, site, whole } = props;
  const { amounts, measure: unit } = explorer.scope;
  const amount = explorer.sites.columns.get(column)?.[site] ?? 0;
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

export function SiteTable({ explorer }: { explorer: Explorer }) {
  const { profile, selection, sites, timeline, choose } = explorer;
  const { keys, sort, order } = useSorted(explorer);
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const shown = order.filter((site, index) => index < most || site === selection.site);
  const whole = sites.bytes.reduce((sum, amount) => sum + Math.abs(amount), 0);
  const stop = useRowStop(shown, selection.site);
  const scrolling = useScrolling([sites.order, selection.sort], selection.site);

  function sortBy(key: string) {
    const isDescending = key === sort.id ? !sort.desc : key !== "site";
    choose({ sort: isDescending ? `-${key}` : key });
  }
  return (
    <div class="panel" {...scrolling}>
      <table id="site-table" class="rows">
        <thead>
          <tr>
            {["site", ...keys].map((key) => (
              <th
                key={key}
                scope="col"
                class={["site", "bytes", "blocks"].includes(key) ? "" : "context"}
                aria-sort={key !== sort.id ? undefined : sort.desc ? "descending" : "ascending"}
              >
                <button onClick={() => sortBy(key)}>{headingOf(explorer, key)}</button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody onKeyDown={moveAmongRows}>
          {shown.map((site) => (
            <tr
              key={site}
              class={site === selection.site ? "chosen" : ""}
              onClick={() => choose({ site: site === selection.site ? 0 : site })}
            >
              <th scope="row">
                <button {...stop(site)}>
                  <Swatch colour={colourOf(timeline.coloured, site)} />
                  <FrameName explorer={explorer} frame={site} />
                  {!profile.isInspected && sites.types.has(site) && (
                    <TypeName type={sites.types.get(site) ?? ""} />
                  )}
                </button>
              </th>
              {keys.map((key) => (
                <Cell key={key} explorer={explorer} column={key} site={site} whole={whole} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {order.length > shown.length && (
        <button class="small more" onClick={() => setMost(most + 2 * ROWS_AT_ONCE)}>
          Show more of the other {exact(order.length - shown.length)}
        </button>
      )}
    </div>
  );
}
