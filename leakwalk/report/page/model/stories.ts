// The findings, each with its story: the places that its blocks went through, in order.
import {
  BLAMED_ROLES,
  type ClueCount,
  type Finding,
  type Frame,
  type Role,
  type Step,
} from "./data";
import { placesIn } from "./places";
import type { Profile } from "./profile";
import type { Run } from "./run";
import { NOTHING_CHOSEN, runOf, type Selection } from "./selection";

export interface StoryStep extends Step {
  /** It is the line to change, as far as this grade says. With none, it is only where to look. */
  fix?: "sure" | "likely" | "ungraded";
}

export interface Story {
  finding: Finding;
  run: Run;
  number?: number; // As summary has it. One that is gone has none.
  steps: StoryStep[];
  /** In a comparison. `before` is the old run's amount. */
  change?: "new" | "larger" | "smaller" | "same" | "gone";
  before?: number;
  selection?: Partial<Selection>; // Of its blocks.
}

const ORDER: Role[] = [
  "pooled",
  "holder",
  "allocated",
  "stored",
  "taken",
  "got",
  "given",
  "lost",
  "owed",
];
const CHANGES = ["new", "larger", "same", "smaller", "gone"];

/** The first clue is the answer. `fix` is the frame to change, if a finding has decided that. */
export function stepsOf(
  profile: Profile,
  first: Step[],
  clues: ClueCount[],
  fix?: number,
): StoryStep[] {
  const rank = ({ role }: Step) => (ORDER.includes(role) ? ORDER.indexOf(role) : ORDER.length);
  const told = clues.map(({ clue }) => profile.data.clues[clue]);
  // A line that stores what it has just allocated says nothing new.
  first = first.filter(({ frame }, index) => !index || frame !== first[0].frame);
  const all = [...first, ...told.flatMap(({ steps }) => steps)];
  const blamed =
    told[0]?.steps.find(
      ({ role, frame }) => frame === (fix ?? frame) && BLAMED_ROLES.includes(role),
    ) ?? first.find(({ role, frame }) => frame === fix && role === "stored");
  const isRepeat = (step: Step, index: number) =>
    step !== blamed &&
    all.some(
      ({ role, frame }, other) =>
        frame === step.frame &&
        other !== index &&
        (step.role === "got" ||
          (step.role === "neighbour" && frame === blamed?.frame) ||
          (role === step.role && other < index)),
    );
  const grade = (blamed?.role !== "stored" && told[0]?.grade) || "ungraded";
  return all
    .filter((step, index) => step.frame && !isRepeat(step, index))
    .map((step): StoryStep => (step === blamed ? { ...step, fix: grade } : step))
    .sort((one, other) => rank(one) - rank(other));
}

function selectionOf(profile: Profile, { measure, site, holders }: Finding) {
  if (!measure || !profile.measures.some(({ name }) => name === measure)) return undefined;
  const whole = { ...NOTHING_CHOSEN, measure, showsWrappers: false };
  if (!profile.isInspected) return { ...whole, site };
  // An inspection's findings are of all the blocks of one kind, or of one root, or of one group.
  if (measure !== "live") return whole;
  const { stacks } = profile;
  const root = stacks.lineage(stacks.blamed.nodes[stacks.blamed.sites.indexOf(site)]).slice(-1);
  return holders.length
    ? { ...whole, path: root.map((node) => stacks.frames[node]) }
    : { ...whole, site };
}

function storyOf(profile: Profile, run: Run, finding: Finding, index: number): Story {
  const stores = placesIn(profile, finding.storedIn ?? "", run).filter(
    (part) => typeof part === "number",
  );
  const first: Step[] = [
    { role: "allocated", frame: finding.allocation },
    ...stores.map((frame): Step => ({ role: "stored", frame })),
  ];
  const steps = stepsOf(profile, first, finding.clues, finding.place);
  return { finding, run, number: index + 1, steps, selection: selectionOf(profile, finding) };
}

/** What grows can be a plain pile in a shorter run, and be found by another measure of the heap. */
function likenessOf({ isInspected }: Profile, { finding, run }: Story) {
  const { kind, site, holders, measure } = finding;
  const isOfHeap = (run.measures.get(measure ?? "")?.item ?? "block") === "block";
  const place = !isInspected ? site : kind === "held" ? (holders[0] ?? measure) : "";
  return [kind === "growing" ? "piled-up" : kind, isOfHeap || measure, place].join("\n");
}

function compared(profile: Profile, stories: Story[], old: Story[]): Story[] {
  const left = new Set(old);
  const present = stories.map((story): Story => {
    const like = [...left].filter((one) => likenessOf(profile, one) === likenessOf(profile, story));
    const match = like.find(({ finding }) => finding.place === story.finding.place) ?? like[0];
    if (!match) return { ...story, change: "new" };
    left.delete(match);
    const [before, after] = [match.finding.amount, story.finding.amount];
    return {
      ...story,
      before,
      change: after > before ? "larger" : after < before ? "smaller" : "same",
    };
  });
  const gone = [...left].map((story): Story => ({ ...story, number: undefined, change: "gone" }));
  const rank = ({ change }: Story) => CHANGES.indexOf(change ?? "");
  return [...present, ...gone].sort((one, other) => rank(one) - rank(other));
}

export function storiesOf(profile: Profile, side: string): Story[] {
  const of = (run: Run) =>
    run.data.findings.map((finding, index) => storyOf(profile, run, finding, index));
  const stories = of(runOf(profile, side));
  return side === "change" && profile.earlier
    ? compared(profile, stories, of(profile.earlier))
    : stories;
}

export interface Excerpt {
  file: string;
  /** In order. Lines that are far from any step are left out. */
  lines: { number: number; text: string; steps: StoryStep[] }[];
}

const AROUND_FIX = 3;
const AROUND = 1;
const LONGEST_BRIDGED = 3; // Lines between two excerpts.

/** The source of some steps, with each line once, and the file to change first. */
export function excerptsOf(frames: Frame[], steps: StoryStep[]): Excerpt[] {
  const placed = steps.flatMap((step) => {
    const { source } = frames[step.frame];
    return source ? [{ step, ...source }] : [];
  });
  const files = new Set(
    [...placed.filter(({ step }) => step.fix), ...placed].map(({ file }) => file),
  );
  return [...files].map((file) => {
    const here = placed.filter((place) => place.file === file);
    const texts = new Map(
      here.flatMap(({ first, lines }) => lines.map((text, at) => [first + at, text] as const)),
    );
    const around = here.length === 1 && files.size === 1 ? Infinity : AROUND;
    const near = [...texts.keys()].filter((number) =>
      here.some(
        ({ line, step }) => Math.abs(line - number) <= Math.max(around, step.fix ? AROUND_FIX : 0),
      ),
    );
    const gap = (number: number) =>
      Math.min(...near.filter((other) => other >= number)) -
      Math.max(...near.filter((other) => other <= number));
    const lines = [...texts]
      .filter(([number]) => gap(number) <= LONGEST_BRIDGED + 1)
      .sort(([one], [other]) => one - other)
      .map(([number, text]) => ({
        number,
        text,
        steps: here.filter(({ line }) => line === number).map(({ step }) => step),
      }));
    return { file, lines };
  });
}
