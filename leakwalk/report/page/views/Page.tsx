// The whole page.
import { useEffect, useMemo } from "preact/hooks";
import type { Profile } from "../model/profile";
import { narrowingOf, seriesOf } from "../model/series";
import { Controls } from "./Controls";
import { useExplorer } from "./explorer";
import { Findings } from "./Findings";
import { Flame } from "./Flame";
import { Header } from "./Header";
import { Holders } from "./Holders";
import { Sites } from "./Sites";
import { Timeline } from "./Timeline";

export function Page({ profile }: { profile: Profile }) {
  const explorer = useExplorer(profile);
  const { scope, selection } = explorer;
  const narrowing = narrowingOf(scope.run, selection.measure);
  const series = useMemo(
    () => seriesOf(profile, scope, selection),
    [scope.run, scope.ends, scope.butForSite, scope.stacks, selection.site, narrowing],
  );
  useEffect(() => {
    document.title = `leakwalk: ${profile.run.data.command}`;
    performance.mark("drawn");
  }, []);

  return (
    <main class={selection.showsWholeNames ? "whole-names" : ""}>
      <Header explorer={explorer} />
      <Findings explorer={explorer} />
      <Controls explorer={explorer} />
      <Timeline explorer={explorer} series={series} />
      <Flame explorer={explorer} coloured={series.coloured} />
      <Sites explorer={explorer} coloured={series.coloured} />
      <Holders explorer={explorer} />
    </main>
  );
}
