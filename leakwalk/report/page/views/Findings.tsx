// The summary's verdict. Each finding leads to its site.
import type { Finding } from "../model/data";
import { firstSelection } from "../model/selection";
import { type Explorer, goTo } from "./explorer";

function Row({ explorer, finding }: { explorer: Explorer; finding: Finding }) {
  const { profile, selection, choose } = explorer;
  const site = profile.frames.findIndex(({ label }) => label === finding.line);
  const measure = profile.measures.find(({ name }) => name === finding.measure)?.name;

  function show() {
    const side = selection.side === "old" ? "old" : "new";
    choose({ ...firstSelection(profile), side, measure, site });
    goTo("sites");
  }
  return (
    <li>
      <div>
        <p class="sentence">{finding.sentence}</p>
        {finding.details.map((detail) => (
          <p class="detail">{detail}</p>
        ))}
      </div>
      {site > 0 && measure && (
        <button class="small" aria-label={`Show ${finding.line}`} onClick={show}>
          Show
        </button>
      )}
    </li>
  );
}

export function Findings({ explorer }: { explorer: Explorer }) {
  const { findings, remarks } = explorer.scope.run.data;
  return (
    <section id="findings" class={findings.length ? "has-findings" : ""} aria-label="Findings">
      {findings.length > 0 && (
        <ol>
          {findings.map((finding) => (
            <Row explorer={explorer} finding={finding} />
          ))}
        </ol>
      )}
      {remarks.length > 0 && <p class="note">{remarks.join(" ")}</p>}
    </section>
  );
}
