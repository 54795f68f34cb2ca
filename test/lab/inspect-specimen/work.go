package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"k8s.io/client-go/util/workqueue"
)

// holdWork has a queue with keys in every state, an elector, and requests that no informer made.
func holdWork() {
	queue := workqueue.NewRateLimitingQueue(workqueue.NewItemExponentialFailureRateLimiter(time.Hour, time.Hour))
	for _, key := range []string{"shop/s1", planted + " is no object's name"} {
		queue.Add(key)
		go func() {
			taken, _ := queue.Get()
			defer queue.Done(taken)
			<-forever
		}()
	}
	queue.Add("shop/" + planted + "-waits")
	queue.AddRateLimited("shop/" + planted + "-fails")

	ctx := context.Background()
	go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
		Lock: &resourcelock.LeaseLock{
			LeaseMeta:  metav1.ObjectMeta{Namespace: "shop", Name: "shop-lead"},
			Client:     client.CoordinationV1(),
			LockConfig: resourcelock.ResourceLockConfig{Identity: planted + "-identity"},
		},
		LeaseDuration: 3 * time.Hour, RenewDeadline: 2 * time.Hour, RetryPeriod: time.Hour,
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) {}, OnStoppedLeading: func() {}},
	})

	go client.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: planted})
	// No library of Kubernetes makes this one.
	reply, _ := server.Client().Get(server.URL + "/apis/batch/v1/namespaces/shop/jobs?watch=1&labelSelector=tier+in+(gold)&fieldSelector=metadata.name%3Dweb")
	go reply.Body.Read(make([]byte, 1))
}

// fillStore caches as many objects as its second argument says, of the form that its third names. It prints by how
// many bytes Go's own count of the heap grew.
func fillStore() {
	count, _ := strconv.Atoi(os.Args[2])
	resource, form, _ := strings.Cut(os.Args[3], ":")
	counts = map[string]int{resource: count}
	object = func(i int) string {
		// One in twenty is large, as Helm's releases are among Secrets.
		size := 40
		if i%20 == 0 {
			size = 4000
		}
		body := map[string]string{
			"secrets": `"data":{"release":"` + strings.Repeat("aHVz", size) + `"}`,
			"pods": `"spec":{"nodeName":"node-1","containers":[{"name":"web","image":"registry.test/shop/web:1.2.3","args":["--port=80","--quiet"],` +
				`"env":[{"name":"MODE","value":"fast"}],"resources":{"limits":{"cpu":"1","memory":"1Gi"}}}]},` +
				`"status":{"phase":"Running","conditions":[{"type":"Ready","status":"True","lastTransitionTime":"2026-01-01T00:00:00Z"}]}`,
		}[resource]
		return fmt.Sprintf(`"metadata":{"name":"web-%06[1]d","namespace":"shop","uid":"00000000-0000-0000-0000-%012[1]d","resourceVersion":"%[1]d",`+
			`"labels":{"app":"web","tier":"gold"},"managedFields":[{"manager":"kubectl","operation":"Update",`+
			`"fieldsV1":{"f:metadata":{"f:labels":{"f:app":{},"f:tier":{}}}}}]},%[2]s`, i, body)
	}
	debug.SetGCPercent(100)
	before := liveBytes()
	gvr := schema.GroupVersionResource{Version: "v1", Resource: resource}
	generic, _ := newFactory().ForResource(gvr)
	if form == "unstructured" {
		generic = newDynamicFactory().ForResource(gvr)
	}
	go generic.Informer().Run(forever)
	cache.WaitForCacheSync(forever, generic.Informer().HasSynced)
	fmt.Println("grew", liveBytes()-before)
}

func liveBytes() uint64 {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
