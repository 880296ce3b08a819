import { getProxyForUrl } from "proxy-from-env";
import { Agent, Pool, ProxyAgent, type Dispatcher } from "undici";

/** Chooses for each host, since a download is redirected to one that `NO_PROXY` may treat otherwise. */
export function proxyingAgent(): Dispatcher {
  return new Agent({
    factory(origin, options) {
      const uri = getProxyForUrl(String(origin));
      return uri ? new ProxyAgent({ uri, proxyTunnel: false }) : new Pool(origin, options);
    },
  });
}

/** For a message: without the password that the proxy's address may hold. */
export function proxyHost(url: string): string | undefined {
  const proxy = getProxyForUrl(url);
  return proxy ? (URL.parse(proxy)?.host ?? "that HTTPS_PROXY names") : undefined;
}
