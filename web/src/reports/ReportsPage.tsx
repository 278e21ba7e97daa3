import { Download, Printer } from "lucide-react";
import { useRef, useState } from "react";
import { answer, api, apiUrl, root } from "../api/client";
import { useLive } from "../api/live";
import type { Failure } from "../api/types";
import { Welcome } from "../fleet/Welcome";
import { Field, Select } from "../parts/controls";
import { Filter } from "../parts/filters";
import { Awaited, Loading, Trouble } from "../parts/states";
import { useUrlState } from "../shell/params";
import { spanOf } from "../text/time";
import { weeksOf } from "./weeks";

const formats = { html: "HTML", md: "Markdown", csv: "CSV", json: "JSON", xlsx: "XLSX" };

export function ReportsPage() {
  const weeks = useLive(
    ["weeks"],
    async (signal) => {
      const { stored, window } = await answer(api.GET("/fleet", { params: { query: { limit: 1 } }, signal }));
      return stored ? weeksOf(spanOf(window), Date.now()) : null;
    },
    { everySeconds: 60 },
  );
  return (
    <div className="page full">
      <title>Reports · Fleetline</title>
      <Awaited query={weeks} what="the weeks">
        {(found) => (found ? <Report {...found} /> : <Welcome />)}
      </Awaited>
    </div>
  );
}

function Report({ names, usual }: ReturnType<typeof weeksOf>) {
  const [get, set] = useUrlState();
  const frame = useRef<HTMLIFrameElement>(null);
  const [loaded, setLoaded] = useState<{ address: string; error?: Error }>();
  const week = get("week") || usual;
  const addressOf = (format: string) =>
    apiUrl("/report", { week, zone: get("zone"), cluster: get("cluster"), label: get("label"), format, url: root.href });
  const address = addressOf("html");
  const state = loaded?.address === address ? loaded : undefined;
  // A frame tells nothing of its status, so its content must.
  const inspect = () => {
    const page = frame.current?.contentDocument;
    const failure =
      page?.contentType === "application/json" && (JSON.parse(page.querySelector("pre")?.textContent ?? "") as Failure);
    const message = failure ? failure.error.message : `no report came from ${root.host}; check that Fleetline is still running`;
    setLoaded({ address, error: page?.querySelector("main") ? undefined : new Error(message) });
  };
  const readable = state !== undefined && !state.error;
  return (
    <>
      <header className="filters">
        <h1>Reports</h1>
        <Select label="Week" value={week} options={names} onChange={(value) => set({ week: value })} />
        <Field
          label="Time zone"
          value={get("zone")}
          placeholder="the server's"
          suggestions={["UTC", ...Intl.supportedValuesOf("timeZone")]}
          onChange={(zone) => set({ zone })}
        />
        <Filter name="cluster" placeholder="any, or edge-*" />
        <Filter name="label" placeholder="any, or env=prod" />
      </header>
      {!state && <Loading what="the report" />}
      {state?.error && <Trouble lead="Cannot make the report." error={state.error} />}
      {readable && (
        <div className="actions">
          {Object.entries(formats).map(([format, name]) => (
            <a key={format} className="button" href={addressOf(format)} download>
              <Download /> {name}
            </a>
          ))}
          <button onClick={() => frame.current?.contentWindow?.print()}>
            <Printer /> Print
          </button>
        </div>
      )}
      <iframe
        key={address}
        ref={frame}
        className="card report"
        title="The stall report"
        src={address}
        hidden={!readable}
        onLoad={inspect}
      />
    </>
  );
}
