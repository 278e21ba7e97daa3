import type { UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import type { Recipe, View } from "../api/types";
import { Segmented } from "../parts/controls";
import { Awaited } from "../parts/states";
import { linkTo } from "../shell/links";

interface Props {
  recipes: UseQueryResult<Recipe[]>;
  views: UseQueryResult<View[]>;
  chosen: string;
}

export function Library({ recipes, views, chosen }: Props) {
  const [tab, setTab] = useState<"recipes" | "views">("recipes");
  return (
    <aside className="card library" aria-label="Library">
      <Segmented label="Library" value={tab} options={{ recipes: "Recipes", views: "Views" }} onChange={setTab} />
      {tab === "recipes" ? (
        <Awaited query={recipes} what="the recipes">
          {(all) =>
            all.map(({ name, title }) => (
              <Link key={name} to={linkTo("/sql", { recipe: name })} aria-current={name === chosen}>
                <b>{name}</b>
                <small>{title}</small>
              </Link>
            ))
          }
        </Awaited>
      ) : (
        <Awaited query={views} what="the views">
          {(all) =>
            all.map(({ name, comment, columns }) => (
              <details key={name}>
                <summary>{name}</summary>
                <small>{comment}</small>
                <dl>
                  {columns.map((column) => (
                    <div key={column.name}>
                      <dt title={column.type}>
                        <code>{column.name}</code>
                      </dt>
                      <dd>
                        <small>{column.comment}</small>
                      </dd>
                    </div>
                  ))}
                </dl>
              </details>
            ))
          }
        </Awaited>
      )}
    </aside>
  );
}
