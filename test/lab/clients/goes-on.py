"""Watches ConfigMaps in a thread, and goes on working whatever becomes of it. Arguments: a mode and the namespace."""

import sys
import threading
import time

from kubernetes import client, config, watch

mode, namespace = sys.argv[1:]
config.load_kube_config()
api = client.CoreV1Api()
ended = threading.Event()


def watch_once():
    timeout = {"timeout_seconds": 2} if mode in ("times-out", "loops") else {}
    try:
        for _ in watch.Watch().stream(api.list_namespaced_config_map, namespace, **timeout):
            print("watching", flush=True)
            if mode == "closes":
                return
    except Exception:
        pass
    finally:
        ended.set()


def watcher():
    watch_once()
    while mode == "loops":
        time.sleep(10)
        watch_once()


threading.Thread(target=watcher, daemon=True).start()
ended.wait()
for second in range(600):
    api.read_namespaced_config_map("app", namespace)
    print("went on for", second, flush=True)
    time.sleep(1)
