// The table of sites, and beside it all that is known of one.
import { useMemo } from "preact/hooks";
import { siteColumns } from "../model/sites";
import type { Explorer } from "./explorer";
import { counted } from "./format";
import { Section } from "./parts";
import { SiteDetails } from "./SiteDetails";
import { SiteTable } from "./SiteTable";

export function Sites({ explorer, coloured }: { explorer: Explorer; coloured: number[] }) {
  const { profile, selection, scope } = explorer;
  const columns = useMemo(() => siteColumns(profile, scope), [scope]);
  const sorted = selection.sort.replace(/^-/, "");
  const sites = useMemo(() => {
    const deciding = ["bytes", "blocks", sorted].flatMap((key) => columns.get(key) ?? []);
    const size = (site: number) => Math.abs(deciding[0][site]);
    return [...profile.frames.keys()]
      .filter((site) => deciding.some((column) => column[site]))
      .sort((one, other) => size(other) - size(one));
  }, [columns, sorted]);
  const detailed = selection.site || sites[0];

  return (
    <Section
      id="sites"
      title="Sites"
      note={`${counted(sites.length, "line")} that ${scope.amounts.before ? "changed" : "allocated"}.`}
    >
      <div class="pair">
        <SiteTable explorer={explorer} columns={columns} sites={sites} coloured={coloured} />
        {detailed && (
          <SiteDetails key={detailed} explorer={explorer} columns={columns} site={detailed} />
        )}
      </div>
    </Section>
  );
}
