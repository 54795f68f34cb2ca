// Package kube has a wait that, like Istio's, does not go through client-go's.
package kube

import (
	"time"

	"k8s.io/client-go/tools/cache"
)

func WaitForCacheSync(name string, stop <-chan struct{}, caches ...cache.InformerSynced) bool {
	for _, hasSynced := range caches {
		for !hasSynced() {
			select {
			case <-stop:
				return false
			case <-time.After(100 * time.Millisecond):
			}
		}
	}
	return true
}
