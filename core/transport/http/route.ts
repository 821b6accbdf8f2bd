import { BlockList, isIP } from 'node:net';
import { unescape as decodePercents } from 'node:querystring';

export interface ProxyServer {
  url: URL;
  /** The value of Proxy-Authorization. */
  authorization?: string;
}

export interface Route {
  proxy?: ProxyServer;
  /** For the user; left out when no proxy is set. It holds no credentials. */
  description?: string;
  /** Why the proxy that is set cannot be used. */
  problem?: string;
}

export const portOf = (url: URL): number => Number(url.port) || (url.protocol === 'https:' ? 443 : 80);

/** Without the brackets of an IPv6 address. */
export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export const basicAuthorization = ({ username, password }: URL): string | undefined =>
  username || password
    ? `Basic ${Buffer.from(decodePercents(`${username}:${password}`)).toString('base64')}`
    : undefined;

/** The first of these that is set. Lower case wins, as it does for curl. */
const variableIn = (environment: NodeJS.ProcessEnv, ...names: string[]): string | undefined =>
  names.flatMap((name) => [name, name.toUpperCase()]).find((name) => environment[name]?.trim());

function inRange(address: string, range: string): boolean {
  const [network = '', bits = ''] = range.split('/');
  const version = isIP(address);
  if (version === 0 || version !== isIP(network) || !/^\d+$/.test(bits) || Number(bits) > (version === 4 ? 32 : 128)) {
    return false;
  }
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(network, Number(bits), family);
  return list.check(address, family);
}

/** An entry of NO_PROXY is `*`, an address range, or a host with its subdomains and perhaps a port. */
function exempts(entry: string, url: URL): boolean {
  const host = hostOf(url);
  if (entry === '*' || entry === host) return true;
  if (entry.includes('/')) return inRange(host, entry);
  const [, name = '', port] = /^(?:\*?\.)?\[?(.*?)\]?(?::(\d+))?$/.exec(entry) ?? [];
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  return host === name || (isIP(host) === 0 && host.endsWith(`.${name}`));
}

export function routeTo(target: URL, environment: NodeJS.ProcessEnv): Route {
  const variable = variableIn(environment, target.protocol === 'https:' ? 'https_proxy' : 'http_proxy', 'all_proxy');
  if (variable === undefined) return {};
  const exemptions = variableIn(environment, 'no_proxy');
  const entries = exemptions === undefined ? [] : (environment[exemptions]?.toLowerCase().match(/[^\s,]+/g) ?? []);
  const exemption = entries.find((entry) => exempts(entry, target));
  if (exemption !== undefined) return { description: `direct (${exemptions} has ${exemption})` };

  const value = environment[variable]?.trim() ?? '';
  const address = value.includes('://') ? value : `http://${value}`;
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    const what = url ? `names a ${url.protocol.slice(0, -1)} proxy` : 'is not a URL';
    return { problem: `${variable} ${what}. Set an http:// or https:// proxy, or add ${hostOf(target)} to NO_PROXY.` };
  }
  return {
    proxy: { url, authorization: basicAuthorization(url) },
    description: `through the proxy ${url.origin} (${variable})`,
  };
}
