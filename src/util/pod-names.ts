/**
 * Only a Deployment's pods can be known by name: `orders-7d9c5b8f4-q2x7m`. Kubernetes spells the hash of the template
 * in ten characters, and the five at the end without vowels. It finds such a name anywhere in a text.
 */
export const DEPLOYMENT_POD =
  /(?<![a-z0-9-])[a-z0-9][a-z0-9-]{0,250}-[4-9bcdf]{7,10}-[b-df-hj-np-tv-z2-9]{5}(?![a-z0-9-])/;

export function deploymentOfPod(pod: string): string | undefined {
  const name = DEPLOYMENT_POD.exec(pod)?.[0];
  return name && pod.endsWith(name) ? pod.split("-").slice(0, -2).join("-") : undefined;
}
