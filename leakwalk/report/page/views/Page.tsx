// The whole page.
import { useEffect } from "preact/hooks";
import type { Profile } from "../model/profile";
import { Controls } from "./Controls";
import { useExplorer } from "./explorer";
import { Findings } from "./Findings";
import { Flame } from "./Flame";
import { Header } from "./Header";
import { Holders } from "./Holders";
import { PlaceDialog } from "./Places";
import { Resident } from "./Resident";
import { Sites } from "./Sites";
import { Timeline } from "./Timeline";

const OF_RECORDING = [Header, Findings, Controls, Timeline, Flame, Sites, Holders];
const OF_INSPECTION = [Header, Resident, Findings, Controls, Holders, Flame, Sites];

export function Page({ profile }: { profile: Profile }) {
  const explorer = useExplorer(profile);
  const { place, showsWholeNames } = explorer.selection;
  useEffect(() => {
    document.title = `leakwalk: ${profile.run.data.command}`;
    performance.mark("drawn");
  }, []);

  return (
    <main class={showsWholeNames ? "whole-names" : ""}>
      {(profile.isInspected ? OF_INSPECTION : OF_RECORDING).map((Part) => (
        <Part explorer={explorer} />
      ))}
      {place > 0 && <PlaceDialog explorer={explorer} />}
    </main>
  );
}
