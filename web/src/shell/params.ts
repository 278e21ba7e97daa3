import { useCallback, useEffect, useRef } from "react";
import { useSearchParams } from "react-router";

export type Changes = Record<string, string | undefined>;

/** An empty value removes a parameter. A change that replaces leaves no step for the back button. */
export type SetParams = (changes: Changes, how?: "replace") => void;

/** The view's state, which lives in the URL. A parameter that is absent reads as "". */
export function useUrlState(): [get: (name: string) => string, set: SetParams] {
  const [params, setParams] = useSearchParams();
  const latest = useRef(setParams);
  useEffect(() => {
    latest.current = setParams;
  });
  const set = useCallback<SetParams>((changes, how) => {
    // Not from params, which a timer may hold from before another change.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    latest.current(next, { replace: how === "replace" });
  }, []);
  return [(name) => params.get(name) ?? "", set];
}
