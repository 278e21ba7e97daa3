import { idOf, nameFromId, type Name, type Place } from "../api/types";
import type { Changes } from "../shell/params";

/** What the inspector shows. */
export type Selection = { name: Name } & (
  | { sort: "version"; place: Place }
  | { sort: "moment"; at: string; uid?: string }
  | { sort: "remarks"; since: string; until: string }
);

export const placeText = (place: Place): string => [place.resourceVersion, place.deleted ? "deleted" : "", place.uid].join(",");

export function placeFrom(text: string): Place | undefined {
  const [resourceVersion, deleted, ...uid] = text.split(",");
  return resourceVersion && uid.length > 0 ? { resourceVersion, deleted: Boolean(deleted), uid: uid.join(",") } : undefined;
}

export function selectionFrom(get: (name: string) => string): Selection | undefined {
  const name = nameFromId(get("on"));
  if (!name) return undefined;
  const place = placeFrom(get("version"));
  if (place) return { sort: "version", name, place };
  const [since, until] = get("events").split(",");
  if (since && until) return { sort: "remarks", name, since, until };
  return get("at") ? { sort: "moment", name, at: get("at"), uid: get("life") || undefined } : undefined;
}

export function paramsOf(selection: Selection | undefined): Changes {
  return {
    on: selection && idOf(selection.name),
    version: selection?.sort === "version" ? placeText(selection.place) : "",
    events: selection?.sort === "remarks" ? `${selection.since},${selection.until}` : "",
    at: selection?.sort === "moment" ? selection.at : "",
    life: selection?.sort === "moment" ? selection.uid : "",
  };
}

/** Evidence names a version without saying whether it is the deletion, so that is not compared. */
export const isSame = (a: Selection, b: Selection): boolean => {
  const text = (selection: Selection) => JSON.stringify(paramsOf(selection)).replace(",deleted,", ",,");
  return text(a) === text(b);
};
