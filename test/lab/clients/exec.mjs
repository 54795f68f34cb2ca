// Opens a WebSocket to a pod with client-node, and prints the server's answer. Arguments: the namespace and the pod.
import { Exec, KubeConfig } from "@kubernetes/client-node";

const [namespace, pod] = process.argv.slice(2);
const config = new KubeConfig();
config.loadFromDefault();
await new Exec(config).exec(namespace, pod, "", ["true"], process.stdout, null, null, false).catch(({ message }) => {
  console.log(message);
});
