// The selected blocks by type. Its own choice only marks a row.
import { useState } from "preact/hooks";
import type { Holding, TypeRow } from "../model/holding";
import { chooseBlocks, type Explorer } from "./explorer";
import { exact, signed } from "./format";
import { barStyle, changeClass, moveAmongRows, TypeName, useRowStop, useScrolling } from "./parts";

const ROWS_AT_ONCE = 30;

export function Types({ explorer, holding }: { explorer: Explorer; holding: Holding }) {
  const { profile, selection } = explorer;
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const shown = holding.types.filter(({ key }, index) => index < most || key === selection.type);
  const stop = useRowStop(
    shown.map(({ key }) => key),
    selection.type,
  );
  const isChange = !!holding.before;
  const figure = (row: TypeRow, key: "bytes" | "blocks") => row[key] - (row.before?.[key] ?? 0);
  const whole = holding.types.reduce((sum, row) => sum + Math.abs(figure(row, "bytes")), 0);
  const scrolling = useScrolling([whole], selection.type);
  const spell = (amount: number) => (isChange ? signed(amount) : exact(amount));

  return (
    <div class="panel" {...scrolling}>
      <table id="types" class="rows">
        <thead>
          <tr>
            <th scope="col">Type</th>
            <th scope="col">{isChange ? "± bytes" : "Bytes"}</th>
            <th scope="col">{isChange ? "± blocks" : "Blocks"}</th>
          </tr>
        </thead>
        <tbody onKeyDown={moveAmongRows}>
          {shown.map((row) => (
            <tr
              key={row.key}
              class={!row.key ? "unknown" : row.key === selection.type ? "chosen" : ""}
              onClick={() => row.key && chooseBlocks(explorer, "type", row.key)}
            >
              <th scope="row">
                <button {...stop(row.key)} aria-disabled={!row.key}>
                  <span class="name" title={profile.data.types[row.key]}>
                    {row.key ? <TypeName type={profile.data.types[row.key]} /> : "No known type"}
                  </span>
                </button>
              </th>
              <td
                class={`share ${changeClass(isChange, figure(row, "bytes"))}`}
                style={barStyle(figure(row, "bytes"), whole)}
              >
                {spell(figure(row, "bytes"))}
              </td>
              <td>{spell(figure(row, "blocks"))}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {holding.types.length > shown.length && (
        <button class="small more" onClick={() => setMost(most + 2 * ROWS_AT_ONCE)}>
          Show more of the other {exact(holding.types.length - shown.length)}
        </button>
      )}
    </div>
  );
}
