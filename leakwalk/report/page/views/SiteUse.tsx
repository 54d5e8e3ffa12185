// The sizes and lifetimes of a site's blocks, and the share of them that is held and not used.
import type { Run } from "../model/run";
import { type Bin, UNUSED_KINDS, type UseSum } from "../model/use";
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

export function SiteUse({ run, use }: { run: Run; use: UseSum }) {
  const size = ({ least, most }: Bin) =>
    `${exact(least)}${most > least ? `–${exact(most)}` : ""} B`;
  const time = ({ least, most }: Bin) => (least ? `${compact(least)}–${compact(most)}` : "0");
  const unused = use.unused.reduce((sum, bytes) => sum + bytes);
  if (!use.held && !use.sizes.length) return null;
  return (
    <div id="use">
      <h4>
        {use.isOfWalk
          ? "The use of its selected blocks, at the walk"
          : "All the blocks of these stacks, in the whole run"}
      </h4>
      <Histogram title="Blocks by size" bins={use.sizes} label={size} />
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
