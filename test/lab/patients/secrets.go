package main

import (
	"fmt"
	"runtime"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
)

// cacheSecrets prints Go's own count of what its cache of Secrets weighs, to compare an estimate with.
func cacheSecrets(a agent) {
	factory := a.scopedFactory()
	factory.Core().V1().ConfigMaps().Informer()
	factory.Start(a.stop)
	factory.WaitForCacheSync(a.stop)
	before := liveHeapBytes()

	var secrets cache.SharedIndexInformer
	resource := corev1.SchemeGroupVersion.WithResource("secrets")
	switch *secretsAs {
	case "unstructured":
		client := dynamic.NewForConfigOrDie(ctrl.GetConfigOrDie())
		factory := dynamicinformer.NewFilteredDynamicSharedInformerFactory(client, 0, watchedNamespace(), nil)
		secrets = factory.ForResource(resource).Informer()
		factory.Start(a.stop)
	case "metadata":
		client := metadata.NewForConfigOrDie(ctrl.GetConfigOrDie())
		factory := metadatainformer.NewFilteredSharedInformerFactory(client, 0, watchedNamespace(), nil)
		secrets = factory.ForResource(resource).Informer()
		factory.Start(a.stop)
	default:
		secrets = factory.Core().V1().Secrets().Informer()
		factory.Start(a.stop)
	}
	cache.WaitForCacheSync(a.stop, secrets.HasSynced)
	fmt.Printf("cached %d secrets in %d bytes\n", len(secrets.GetStore().ListKeys()), liveHeapBytes()-before)
	<-a.stop
	runtime.KeepAlive(factory)
}

// liveHeapBytes collects twice, since a sync.Pool keeps its buffers through one collection.
func liveHeapBytes() int64 {
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
