// What was run, and its totals.
import type { Run } from "../model/run";
import { runOf } from "../model/selection";
import type { Explorer } from "./explorer";
import { exact, roundBytes, signed } from "./format";
import { changeClass } from "./parts";

const TOTALS = ["peak", "live", "total", "leaked"];

function About({ run, role }: { run: Run; role: string }) {
  const { file, target, command, inspection } = run.data;
  const how =
    inspection && `${inspection.isOfCore ? "a core" : "inspected"}, with ${inspection.allocators}`;
  return (
    <p class="note">
      {role && <b>{role}: </b>}
      {[file, target, how, role && command].filter(Boolean).join(" · ")}
    </p>
  );
}

export function Header({ explorer: { profile, selection } }: { explorer: Explorer }) {
  const run = runOf(profile, selection.side);
  const earlier = selection.side === "change" ? profile.earlier : undefined;
  return (
    <header>
      <div class="run">
        <h1 title={profile.run.data.command}>{profile.run.data.command}</h1>
        {profile.earlier && <About run={profile.earlier} role="Old" />}
        <About run={profile.run} role={profile.earlier ? "New" : ""} />
      </div>
      <dl class="totals">
        {TOTALS.map((name) => {
          const measure = run.measures.get(name);
          const before = earlier?.measures.get(name);
          const change = measure && before ? measure.total - before.total : 0;
          return (
            measure && (
              <div key={name}>
                <dt>{measure.meaning}</dt>
                <dd title={`${exact(measure.total)} B`}>
                  {roundBytes(measure.total)}{" "}
                  {change !== 0 && (
                    <small class={changeClass(true, change)}>{signed(change, roundBytes)}</small>
                  )}
                </dd>
              </div>
            )
          );
        })}
      </dl>
      {[...new Set(profile.data.runs.flatMap(({ limits }) => limits))].map((limit) => (
        <p class="limit">{limit}</p>
      ))}
    </header>
  );
}
