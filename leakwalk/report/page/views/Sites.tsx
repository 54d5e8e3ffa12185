// The table of sites, and under it all that is known of one.
import type { Explorer } from "./explorer";
import { capital, counted, meaningOf, siteWord } from "./format";
import { Section } from "./parts";
import { Nothing } from "./SelectionLine";
import { SiteDetails } from "./SiteDetails";
import { SiteTable } from "./SiteTable";

export function Sites({ explorer }: { explorer: Explorer }) {
  const { profile, scope, sites, site } = explorer;
  const count = counted(sites.order.length, profile.isInspected ? "group" : "line");
  return (
    <Section
      id="sites"
      title={`${capital(siteWord(profile))}s`}
      note={`${count}, by what ${scope.amounts.before ? "changed" : `was ${meaningOf(scope)}`}.`}
    >
      {sites.order.length ? <SiteTable explorer={explorer} /> : <Nothing explorer={explorer} />}
      {site && <SiteDetails key={site.site} explorer={explorer} facts={site} />}
    </Section>
  );
}
