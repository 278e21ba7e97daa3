import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Fleet, FleetCluster } from "../api/types";
import { Time } from "../parts/labels";
import { linkTo } from "../shell/links";
import { offset } from "../text/time";
import { count, number, some } from "../text/words";

// The API server's Date header, from which the offset is measured, has whole seconds.
const skewSeconds = 2;
const mostNamed = 8;

export function Coverage({ fleet: { clusters, unwatched, warnings } }: { fleet: Fleet }) {
  const inState = (state: FleetCluster["state"]) => clusters.filter((cluster) => cluster.state === state);
  const skewed = clusters.filter((cluster) => Math.abs(cluster.clockOffsetSeconds) >= skewSeconds);
  const figure = (name: string, n: number, bad: boolean) => (
    <div className={bad && n > 0 ? "bad" : undefined}>
      <dt>{name}</dt>
      <dd>
        <b>{number(n)}</b>
      </dd>
    </div>
  );
  const named = (name: string, chosen: FleetCluster[], detail: (cluster: FleetCluster) => ReactNode) =>
    chosen.length > 0 && (
      <div>
        <dt>{name}</dt>
        <dd>
          {chosen.slice(0, mostNamed).map((cluster) => (
            <p key={cluster.name}>
              <Link to={linkTo("/browse", { cluster: cluster.name })}>{cluster.name}</Link>{" "}
              <span className="quiet">{detail(cluster)}</span>
            </p>
          ))}
          {chosen.length > mostNamed && (
            <details>
              <summary>{number(chosen.length - mostNamed)} more</summary>
              {chosen
                .slice(mostNamed)
                .map((cluster) => cluster.name)
                .join(", ")}
            </details>
          )}
        </dd>
      </div>
    );
  const lastHeard = (cluster: FleetCluster) => (
    <>
      recorded until <Time at={cluster.coveredUntil} />
    </>
  );
  return (
    <section className="card padded stack" aria-label="Coverage">
      <h2>Coverage</h2>
      <dl className="figures spread">
        {figure("Current", inState("current").length, false)}
        {figure("Lagging", inState("lagging").length, true)}
        {figure("Silent", inState("silent").length, true)}
        {figure("Clock skew", skewed.length, true)}
        {figure("Imported", inState("imported").length, false)}
      </dl>
      <dl className="facts">
        {named("Silent", inState("silent"), lastHeard)}
        {named("Lagging", inState("lagging"), lastHeard)}
        {named("Clock skew", skewed, (cluster) => `its API server's clock is off by ${offset(cluster.clockOffsetSeconds)}`)}
        {warnings.length > 0 && (
          <div>
            <dt>Warnings</dt>
            <dd>
              <details open={warnings.length <= 3}>
                <summary>{count(warnings.length, "warning")}</summary>
                {warnings.map(({ cluster, problem, since, message }) => (
                  <p key={cluster + problem}>
                    <Link to={linkTo("/browse", { cluster })}>{cluster}</Link> <b>{problem}</b>{" "}
                    <span className="quiet">
                      <Time at={since} />
                    </span>
                    <small>{message}</small>
                  </p>
                ))}
              </details>
            </dd>
          </div>
        )}
        {unwatched.length > 0 && (
          <div>
            <dt>Not watched</dt>
            <dd>
              <details open={unwatched.length <= 3}>
                <summary>{count(new Set(unwatched.map(({ kind }) => kind)).size, "kind")}</summary>
                {unwatched.map(({ kind, reason, clusters: where }) => (
                  <p key={kind + reason}>
                    <b>{kind}</b> on {some(where)}
                    <small>{reason}</small>
                  </p>
                ))}
              </details>
            </dd>
          </div>
        )}
      </dl>
    </section>
  );
}
