import { useCallback, useEffect, useMemo, useState } from "react";
import { useUrlState } from "../shell/params";
import { iso, ms, type Span } from "../text/time";
import { isSane, wholeOf, type Warp } from "./warp";

const settleMilliseconds = 120;

interface View {
  /** What is on screen, which follows every move. */
  shown: Span;
  /** What the URL says, which follows once the moves have stopped. */
  settled: Span;
  zoomed: boolean;
  move: (view: Span) => void;
  reset: () => void;
}

export function useView(warp: Warp): View {
  const [get, set] = useUrlState();
  const [from, to] = [ms(get("from")), ms(get("to"))];
  const zoomed = isSane([from, to]);
  const settled = useMemo<Span>(() => (zoomed ? [from, to] : wholeOf(warp)), [zoomed, from, to, warp]);
  const [draft, move] = useState<Span>();

  useEffect(() => {
    if (!draft) return;
    const timer = setTimeout(() => {
      set({ from: iso(draft[0]), to: iso(draft[1]) }, "replace");
      move(undefined);
    }, settleMilliseconds);
    return () => clearTimeout(timer);
  }, [draft, set]);

  const reset = useCallback(() => {
    move(undefined);
    set({ from: "", to: "" }, "replace");
  }, [set]);
  return { shown: draft ?? settled, settled, zoomed, move, reset };
}
