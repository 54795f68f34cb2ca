// Command specimen holds informers in each of the shapes that the reader of process memory must tell apart.
// It needs no cluster, and prints "ready" once it has taken the shape that its argument names.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
)

var (
	client  = kubernetes.NewForConfigOrDie(config)
	forever = make(chan struct{})
	orders  = schema.GroupVersionResource{Group: "shop.test", Version: "v1", Resource: "orders"}
	kept    []any
)

var shapes = map[string]func(){
	"every-kind":  holdEveryKind,
	"abandoned":   abandonFactory,
	"lister-only": keepOnlyLister,
	"on-stack":    keepOnStack,
	"as-number":   keepAddressAsNumber,
	"chained":     keepThroughChain,
	"own-stores":  fillOwnStores,
	"slow":        startOnRequest,
	"large":       growHeap,
	"wrapped":     wrapWatcher,
	"dropped":     dropFactory,
	"store":       fillStore,
}

func main() {
	// Garbage stays where it is, as it does for minutes in a small program.
	debug.SetGCPercent(-1)
	shapes[os.Args[1]]()
	ready()
}

func ready() {
	fmt.Println("ready")
	time.Sleep(time.Hour)
}

func newFactory() informers.SharedInformerFactory {
	return informers.NewSharedInformerFactory(client, 0)
}

func newDynamicFactory() dynamicinformer.DynamicSharedInformerFactory {
	return dynamicinformer.NewDynamicSharedInformerFactory(dynamic.NewForConfigOrDie(config), 0)
}

func listWatch(resource string) cache.ListerWatcher {
	return cache.NewListWatchFromClient(client.CoreV1().RESTClient(), resource, "", fields.Everything())
}

func neverReturn(any) { <-forever }

func holdEveryKind() {
	typed := newFactory()
	secrets := typed.Core().V1().Secrets().Informer()
	secrets.AddEventHandler(cache.FilteringResourceEventHandler{
		FilterFunc: func(any) bool { return true },
		Handler:    cache.ResourceEventHandlerFuncs{AddFunc: neverReturn},
	})
	typed.Core().V1().Nodes().Informer()
	typed.Start(forever)
	typed.Apps().V1().DaemonSets().Lister()

	unstructured := newDynamicFactory()
	unstructured.ForResource(orders)
	unstructured.Start(forever)
	partial := metadatainformer.NewSharedInformerFactory(metadata.NewForConfigOrDie(config), 0)
	partial.ForResource(schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "replicasets"})

	stop := make(chan struct{})
	time.AfterFunc(0, func() { close(stop) })
	stopped := cache.NewSharedInformer(listWatch("services"), &corev1.Service{}, 0)
	stopped.Run(stop)
	byHand := cache.NewSharedInformer(listWatch("pods"), &corev1.Pod{}, 0)
	go byHand.Run(forever)

	holdWork()
	kept = append(kept, typed, unstructured, partial, stopped)
	unstructured.WaitForCacheSync(forever)
	cache.WaitForCacheSync(forever, secrets.HasSynced, byHand.HasSynced)
}

// abandonFactory stays on the stack, with a pointer to the factory in a slot that it no longer uses.
func abandonFactory() {
	factory := newFactory()
	factory.Apps().V1().DaemonSets().Lister()
	factory.Core().V1().Pods().Informer()
	ready()
}

func keepOnlyLister() {
	kept = append(kept, newFactory().Apps().V1().DaemonSets().Lister())
	kept = append(kept, newDynamicFactory().ForResource(orders).Lister())
	runtime.GC()
	runtime.GC()
}

func dropFactory() {
	factory := newFactory()
	factory.Core().V1().Secrets().Informer()
	factory.Start(forever)
	kept = append(kept, factory.Apps().V1().DaemonSets().Informer())
	runtime.GC()
	runtime.GC()
}

func keepOnStack() {
	factory := newFactory()
	factory.Apps().V1().DaemonSets().Lister()
	ready()
	factory.Start(forever)
}

// fillOwnStores has listers over empty stores that never had a shared informer, and need none.
func fillOwnStores() {
	fed, controller := cache.NewIndexerInformer(listWatch("configmaps"), &corev1.ConfigMap{}, 0, cache.ResourceEventHandlerFuncs{}, nil)
	go controller.Run(forever)
	byHand := cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	kept = append(kept, corelisters.NewConfigMapLister(fed), corelisters.NewNodeLister(byHand))
	cache.WaitForCacheSync(forever, controller.HasSynced)
}

func wrapWatcher() {
	plain := listWatch("secrets")
	wrapped := &cache.ListWatch{ListFunc: plain.List, WatchFunc: func(options metav1.ListOptions) (watch.Interface, error) {
		watcher, err := plain.Watch(options)
		if err != nil {
			return nil, err
		}
		return watch.Filter(watcher, func(event watch.Event) (watch.Event, bool) { return event, true }), nil
	}}
	go cache.NewSharedInformer(wrapped, &corev1.Secret{}, 0).Run(forever)
}

func startOnRequest() {
	factory := newFactory()
	factory.Core().V1().Pods().Informer()
	go func() {
		awaitSignal()
		factory.Start(forever)
	}()
}

// growHeap fills as many MiB as its second argument says with small linked objects, and then abandons a factory.
func growHeap() {
	type link struct {
		next *link
		_    [31]*byte
	}
	mebibytes, _ := strconv.Atoi(os.Args[2])
	var head *link
	for i := 0; i < mebibytes*4096; i++ {
		head = &link{next: head}
	}
	kept = append(kept, head)
	abandonFactory()
}
