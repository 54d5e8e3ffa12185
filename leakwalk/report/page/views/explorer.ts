// What every view is given, the selection's tie to the browser's history, and the reader's place.
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Figures, Model, type Outcome } from "../model/figures";
import type { Profile } from "../model/profile";
import { fromHash, NOTHING_CHOSEN, type Selection, toHash } from "../model/selection";

export interface ChoiceOptions {
  /** Steps of one gesture in a row, such as the letters of a search, are one step for Back. They
   * clear no other choice, whatever they come to. */
  gesture?: string;
  section?: string; // To go to.
}

export interface Explorer extends Figures, Outcome {
  profile: Profile;
  model: Model;
  choose: (change: Partial<Selection>, options?: ChoiceOptions) => void;
}

const NARROWING = [...Object.keys(NOTHING_CHOSEN), "measure", "side"];

/** Chooses a holder or a type, or clears it. Only the walk knows the blocks of one. */
export function chooseBlocks(explorer: Explorer, part: "holder" | "type", value: number) {
  const { profile, selection, scope, choose } = explorer;
  const measure = scope.measure.isOfWalk ? selection.measure : profile.walkMeasure;
  if (selection[part] === value) choose({ [part]: 0 });
  else choose({ [part]: value, ...(measure && { measure, time: [] }) });
}

/** Moves the eye and the keyboard to a section. */
function goTo(id: string) {
  const section = document.getElementById(id);
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

/** Gives a function that, once the page has changed, puts what the reader used back where it was,
 * and gives the keyboard to its section if it is gone. */
function keepPlace(used: Element | null) {
  const section = used?.closest<HTMLElement>("section");
  const anchors = [used, section].flatMap((element) =>
    element ? [{ element, top: element.getBoundingClientRect().top }] : [],
  );
  document.body.style.minHeight = `${scrollY + innerHeight}px`; // A shorter page would scroll.
  return () => {
    const anchor = anchors.find(({ element }) => element.isConnected);
    const shift = anchor ? anchor.element.getBoundingClientRect().top - anchor.top : 0;
    if (shift > 0) document.body.style.minHeight = `${scrollY + shift + innerHeight}px`;
    if (shift) scrollBy(0, shift);
    if (document.activeElement === document.body) section?.focus({ preventScroll: true });
  };
}

export function useExplorer(profile: Profile): Explorer {
  const [model] = useState(() => new Model(profile));
  const read = (): Outcome => ({ selection: fromHash(profile, location.hash), dropped: [] });
  const [outcome, setOutcome] = useState<Outcome>(read);
  const latest = useRef({ ...outcome, gesture: "" });
  const afterDrawing = useRef<(() => void) | undefined>(undefined);
  const used = useRef<Element | null>(null);

  function show(next: Outcome, gesture: string) {
    latest.current = { ...next, gesture };
    setOutcome(next);
  }

  useEffect(() => {
    addEventListener("popstate", () => show(read(), ""));
    for (const kind of ["pointerup", "click", "keydown"])
      addEventListener(kind, ({ target }) => (used.current = target as Element), true);
  }, []);

  const choose = useCallback<Explorer["choose"]>((change, { gesture = "", section } = {}) => {
    const before = latest.current;
    const next =
      !gesture && NARROWING.some((part) => part in change)
        ? model.afterClick(before.selection, change)
        : { selection: { ...before.selection, ...change }, dropped: [] };
    const hash = toHash(profile, next.selection);
    if (hash === toHash(profile, before.selection)) return section && goTo(section);
    afterDrawing.current = section ? () => goTo(section) : keepPlace(used.current);
    show(next, gesture);
    history[gesture && gesture === before.gesture ? "replaceState" : "pushState"](null, "", hash);
  }, []);

  useLayoutEffect(() => {
    afterDrawing.current?.();
    afterDrawing.current = undefined;
  }, [outcome]);

  const figures = useMemo(() => model.figures(outcome.selection), [outcome]);
  return { profile, model, choose, ...outcome, ...figures };
}
