// The sizes and lifetimes of a site's blocks, and the share of them that is held and not used.
import { useMemo } from "preact/hooks";
import { type Bin, sumUse, UNUSED_KINDS } from "../model/use";
import type { Explorer } from "./explorer";
import { compact, exact, percent, timeUnit } from "./format";
import { barStyle } from "./parts";

function Bars(props: {
  title: string;
  rows: [label: string, amount: number, text: string][];
  whole: number;
}) {
  if (!props.rows.length) return null;
  return (
    <table class="histogram">
      <caption>{props.title}</caption>
      <tbody>
        {props.rows.map(([label, amount, text]) => (
          <tr>
            <th scope="row">{label}</th>
            <td class="share" style={barStyle(amount, props.whole)}>
              {text}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Histogram(props: { title: string; bins: Bin[]; label: (bin: Bin) => string }) {
  return (
    <Bars
      title={props.title}
      rows={props.bins.map((bin) => [props.label(bin), bin.blocks, exact(bin.blocks)])}
      whole={Math.max(...props.bins.map(({ blocks }) => blocks))}
    />
  );
}

export function SiteUse({ explorer: { scope }, site }: { explorer: Explorer; site: number }) {
  const { run, butForSite, ends } = scope;
  const use = useMemo(
    () => run.use && sumUse(run.use, (stack) => butForSite[stack] && ends.sites[stack] === site),
    [scope],
  );
  if (!use) return <p class="note">A run with --track=use adds sizes, lifetimes and idle share.</p>;

  const size = ({ least, most }: Bin) =>
    `${exact(least)}${most > least ? `–${exact(most)}` : ""} B`;
  const time = ({ least, most }: Bin) => (least ? `${compact(least)}–${compact(most)}` : "0");
  const unused = use.unused.reduce((sum, bytes) => sum + bytes);
  return (
    <div id="use">
      <Histogram title="Blocks by size, in the whole run" bins={use.sizes} label={size} />
      <Histogram
        title={`Freed blocks by lifetime, in ${timeUnit(run)}`}
        bins={use.lifetimes}
        label={time}
      />
      <Histogram title={`Live blocks by age, in ${timeUnit(run)}`} bins={use.ages} label={time} />
      <Bars
        title={`Held and not used: ${percent(unused, use.held)} of ${exact(use.held)} B`}
        rows={
          use.held
            ? use.unused.map((bytes, kind) => [UNUSED_KINDS[kind], bytes, `${exact(bytes)} B`])
            : []
        }
        whole={use.held}
      />
    </div>
  );
}
