// What every view is given, and the selection's tie to the browser's history.
import { useCallback, useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Profile } from "../model/profile";
import { type Scope, scopeOf } from "../model/scope";
import { fromHash, type Selection, toHash } from "../model/selection";

/** Steps of one `gesture` in a row, such as the letters of a search, are one step for Back. */
export type Choose = (change: Partial<Selection>, gesture?: string) => void;

export interface Explorer {
  profile: Profile;
  selection: Selection;
  scope: Scope;
  choose: Choose;
}

export function useExplorer(profile: Profile): Explorer {
  const [selection, setSelection] = useState(() => fromHash(profile, location.hash));
  const latest = useRef({ selection, gesture: "" });

  useEffect(() => {
    const follow = () => {
      latest.current = { selection: fromHash(profile, location.hash), gesture: "" };
      setSelection(latest.current.selection);
    };
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [profile]);

  const choose = useCallback<Choose>(
    (change, gesture = "") => {
      const before = latest.current;
      const next = { ...before.selection, ...change };
      const hash = toHash(profile, next);
      if (hash === toHash(profile, before.selection)) return;
      latest.current = { selection: next, gesture };
      setSelection(next);
      history[gesture && gesture === before.gesture ? "replaceState" : "pushState"](null, "", hash);
    },
    [profile],
  );

  const { measure, time, side, search, path, isPathTurned, site, holder } = selection;
  const last = useRef<Scope | undefined>(undefined);
  const scope = useMemo(
    () => (last.current = scopeOf(profile, selection, last.current)),
    [measure, time, side, search, path, isPathTurned, site, holder, selection.showsWrappers],
  );
  return { profile, selection, scope, choose };
}

/** Moves the eye and the keyboard to a section. */
export function goTo(id: string) {
  const section = document.getElementById(id);
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}
