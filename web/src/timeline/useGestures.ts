import { pointer, select } from "d3-selection";
import { zoom, zoomIdentity, type D3ZoomEvent } from "d3-zoom";
import { useEffect, useEffectEvent, useState, type RefObject } from "react";
import type { Span } from "../text/time";
import { viewBetween, type Scale } from "./warp";

const leastBrush = 6;

/**
 * Zooms at the cursor with Ctrl and the wheel, pans by dragging or a sideways wheel, and brushes along the axis or
 * with Shift. It returns the stretch being brushed, in pixels.
 */
export function useGestures(area: RefObject<HTMLElement | null>, gutter: number, scale: Scale, move: (view: Span) => void) {
  const [brush, setBrush] = useState<[number, number]>();
  const currentScale = useEffectEvent(() => scale);
  const moveTo = useEffectEvent(move);

  useEffect(() => {
    if (!area.current) return;
    const element = area.current;
    const xOf = (event: MouseEvent) => pointer(event, element)[0] - gutter;
    let start = { scale: currentScale(), transform: zoomIdentity, brushFrom: undefined as number | undefined };

    const behaviour = zoom<HTMLElement, unknown>()
      .touchable(false)
      .clickDistance(4)
      // With Ctrl held, d3 takes every wheel for a pinch, and a mouse's notch would zoom fourfold.
      .wheelDelta((event: WheelEvent) => Math.max(-0.4, Math.min(0.4, -event.deltaY * (event.deltaMode ? 0.2 : 0.02))))
      .filter((event: MouseEvent) => {
        const inPlot = xOf(event) > 0 && xOf(event) < currentScale().width;
        return (
          inPlot && (event.type === "wheel" ? event.ctrlKey || event.metaKey : event.type === "mousedown" && event.button === 0)
        );
      })
      .on("start", ({ transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
        const event = sourceEvent as MouseEvent;
        const brushing = event.type === "mousedown" && (event.shiftKey || (event.target as Element).closest(".axis"));
        start = { scale: currentScale(), transform, brushFrom: brushing ? xOf(event) : undefined };
      })
      .on("zoom end", ({ type, transform, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
        if (start.brushFrom !== undefined) {
          const ends = [start.brushFrom, Math.max(0, xOf(sourceEvent as MouseEvent))];
          const [left, right] = [Math.min(...ends), Math.max(...ends)];
          setBrush(type === "zoom" ? [left, right] : undefined);
          if (type === "end" && right - left >= leastBrush) moveTo(viewBetween(start.scale, left, right));
        } else if (type === "zoom") {
          // Only the change since the gesture began counts, since buttons and keys move the view too.
          const wasAt = (x: number) => start.transform.applyX(transform.invertX(x + gutter)) - gutter;
          const view = viewBetween(start.scale, wasAt(0), wasAt(start.scale.width));
          if (view !== start.scale.view) moveTo(view);
        }
      });

    const panSideways = (event: WheelEvent) => {
      if (event.ctrlKey || event.metaKey || Math.abs(event.deltaX) <= Math.abs(event.deltaY)) return;
      event.preventDefault();
      moveTo(viewBetween(currentScale(), event.deltaX, currentScale().width + event.deltaX));
    };
    const selection = select(element).call(behaviour).on("wheel.pan", panSideways, { passive: false });
    return () => void selection.on(".zoom .pan", null);
  }, [area, gutter]);

  return brush;
}
