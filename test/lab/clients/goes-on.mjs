// Watches ConfigMaps, and goes on working whatever becomes of the watch. Arguments: a mode and the namespace.
import { setTimeout as sleep } from "node:timers/promises";
import { CoreV1Api, KubeConfig, makeInformer, Watch } from "@kubernetes/client-node";

const [mode, namespace] = process.argv.slice(2);
const config = new KubeConfig();
config.loadFromDefault();
const api = config.makeApiClient(CoreV1Api);
const path = `/api/v1/namespaces/${namespace}/configmaps`;

const watchOnce = () => new Promise((done) => new Watch(config).watch(path, { timeoutSeconds: 2 }, () => {}, done));

async function inform() {
  const informer = makeInformer(config, path, () => api.listNamespacedConfigMap({ namespace }));
  const failed = new Promise((resolve) => informer.on("error", resolve));
  await informer.start();
  console.log("watching");
  await (mode === "closes" ? informer.stop() : failed);
}

await (mode === "times-out" || mode === "loops" ? watchOnce() : inform());
if (mode === "loops") setInterval(watchOnce, 12_000);
for (let second = 0; second < 600; second++) {
  await api.readNamespacedConfigMap({ name: "app", namespace });
  console.log("went on for", second);
  await sleep(1000);
}
