import { Command } from "../parts/Copy";
import { Empty } from "../parts/states";

export function Welcome() {
  return (
    <Empty title="Nothing is recorded yet">
      <p>This page fills in by itself when records arrive. Load Event tables, dumps, must-gathers or audit logs that you have:</p>
      <Command text="fleetline import --cluster hub must-gather/" />
      <p>Or record the clusters in your kubeconfig, in place of this server:</p>
      <Command text="fleetline up --context hub --context edge-1" />
      <p>Or look at some recorded incidents first:</p>
      <Command text="fleetline demo" />
    </Empty>
  );
}
