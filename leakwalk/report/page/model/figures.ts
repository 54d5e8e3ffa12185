// The one function from a selection to all that the page shows. What the file cannot know of a
// selection is left out, or says that it is of something wider.
import { type Branch, fromCallers, fromSites } from "./flame";
import { type Holding, holdingOf, lotsOf } from "./holding";
import { type Key, keyAtTime, keyOfMeasure } from "./key";
import { memory, type Remember } from "./memory";
import type { Profile } from "./profile";
import { isOfHeap } from "./run";
import { isEmpty, type Scope, scopeOf } from "./scope";
import {
  type Choice,
  choicesIn,
  cleared,
  measureOf,
  NOTHING_CHOSEN,
  type Selection,
} from "./selection";
import { type SiteFacts, siteFactsOf, type SiteRows, siteRowsOf } from "./sites";
import { storiesOf, type Story } from "./stories";
import { type Timeline, timelineOf } from "./timeline";

export interface Figures {
  scope: Scope;
  stories: Story[];
  timeline: Timeline;
  key: Key;
  flame: Branch;
  sites: SiteRows;
  site?: SiteFacts; // The chosen one, or else the largest.
  holding?: Holding;
}

function figuresOf(profile: Profile, selection: Selection, remember: Remember): Figures {
  const { isTurned, side, site, time } = selection;
  const scope = scopeOf(profile, selection, remember);
  const { ends, amounts, butForFrame } = scope;
  const path = isTurned ? selection.turnedPath : selection.path;
  const [lots, earlierLots] = [scope.run, scope.earlier].map((run) => lotsOf(run, scope, remember));
  const sites = siteRowsOf(profile, scope, lots, selection.sort, remember);
  const timeline = timelineOf(profile, scope, site, sites.bytes, remember);
  const detailed = site || sites.order[0];

  return {
    scope,
    stories: remember("stories", [side], () => storiesOf(profile, side)),
    timeline,
    key: time.length
      ? keyAtTime(scope, timeline, time)
      : keyOfMeasure(scope, timeline, sites.bytes, site),
    flame: remember("flame", [butForFrame, ends, amounts, path, isTurned], () =>
      (isTurned ? fromSites : fromCallers)(profile.stacks, {
        stacks: butForFrame,
        ends,
        amounts,
        path,
      }),
    ),
    sites,
    site: remember("site", [detailed, sites.columns, lots], () =>
      detailed ? siteFactsOf(profile, scope, lots, detailed) : undefined,
    ),
    holding: lots && holdingOf(profile, lots, earlierLots, remember),
  };
}

export interface Outcome {
  selection: Selection;
  dropped: (Choice | "measure")[]; // Since the new choice has nothing in common with them.
}

export class Model {
  private readonly remember = memory();

  constructor(readonly profile: Profile) {}

  figures(selection: Selection): Figures {
    return figuresOf(this.profile, selection, this.remember);
  }

  private isEmpty(selection: Selection): boolean {
    return isEmpty(scopeOf(this.profile, selection, this.remember));
  }

  /** What was allocated, stored or lost at a place, by a measure that has just that. */
  selectionAt(before: Selection, place: number): Selection | undefined {
    const { frames, walkMeasure } = this.profile;
    const change = { ...NOTHING_CHOSEN, search: frames[place].label, place: 0 };
    const { selection } = this.afterClick(before, change);
    const scope = scopeOf(this.profile, selection, this.remember);
    if (isEmpty(scope)) return undefined;
    return scope.isWider && walkMeasure ? { ...selection, measure: walkMeasure } : selection;
  }

  /** A click wins over the earlier choices that would leave it nothing, and as few go as need to. */
  afterClick(before: Selection, change: Partial<Selection>): Outcome {
    const { run, walkMeasure } = this.profile;
    const selection = { ...before, ...change };
    if (!isOfHeap(measureOf(run, selection.measure))) selection.holder = selection.type = 0;
    if (!this.isEmpty(selection)) return { selection, dropped: [] };

    const older = choicesIn(selection).filter((part) => !(part in change));
    const tries = [
      ...older.map((part) => [part]),
      ...older.map((_, last) => older.slice(0, last + 1)),
    ];
    for (const dropped of tries) {
      const tried = { ...selection, ...cleared(dropped) };
      if (!this.isEmpty(tried)) return { selection: tried, dropped };
    }
    const others = this.profile.measures.map(({ name }) => name);
    for (const measure of "measure" in change ? [] : [walkMeasure ?? "live", ...others]) {
      const tried = { ...selection, ...cleared(older), measure };
      if (!this.isEmpty(tried)) return { selection: tried, dropped: [...older, "measure"] };
    }
    return { selection, dropped: [] };
  }
}
