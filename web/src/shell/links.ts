import { nameOf, type Name } from "../api/types";

export function linkTo(path: string, query: Record<string, string>): string {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return search ? `${path}?${search}` : path;
}

export const findingLink = (id: string): string => `/findings/${encodeURIComponent(id)}`;

export const objectLink = (name: Name): string => linkTo("/object", { ...nameOf(name) });
