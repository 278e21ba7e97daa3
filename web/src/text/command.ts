const asksAStore = /^fleetline (findings|why|history|sql|report|export|import)( |$)/;

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);

/** Has a fleetline command ask the service at an address. Any other command stays as it is. */
export function withServer(command: string, address: URL): string {
  if (!asksAStore.test(command)) return command;
  return `${command} --server ${quoted(address.origin + address.pathname.replace(/\/+$/, ""))}`;
}
