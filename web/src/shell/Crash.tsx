import { Component, type ReactNode } from "react";
import { Empty } from "../parts/states";

/** Keeps the navigation when a view fails, as one does when its script has gone with an upgrade of the server. */
export class Crash extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <div className="page" role="alert">
        <Empty title="This view failed" level={1}>
          <p>
            <code>{this.state.error.message}</code>
          </p>
          <button onClick={() => location.reload()}>Load it again</button>
        </Empty>
      </div>
    );
  }
}
