package main

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/leaderelection"
	watchtools "k8s.io/client-go/tools/watch"
	"k8s.io/klog/v2"
)

// The programs in this file pass ConfigMaps from a watch to a plain client-go queue. They log no failure.

type queueController struct {
	queue keyQueue
	store cache.Store
}

func newQueueController(name string, store cache.Store) *queueController {
	return &queueController{newKeyQueue(name), store}
}

func (c *queueController) handler() cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    c.enqueue,
		UpdateFunc: func(_, object any) { c.enqueue(object) },
		DeleteFunc: c.enqueue,
	}
}

func (c *queueController) enqueue(object any) {
	key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(object)
	must(err)
	if order, ok := object.(*corev1.ConfigMap); ok && order.Data["mode"] == "block-handler" {
		must(fetchSources(order))
	}
	c.queue.Add(key)
}

func (c *queueController) startWorkers(stop <-chan struct{}) {
	for i := 0; i < *workers; i++ {
		go wait.Until(c.runWorker, time.Second, stop)
	}
	klog.Info("Started workers")
}

func (c *queueController) runWorker() {
	for c.processNextKey() {
	}
}

func (c *queueController) processNextKey() bool {
	key, shutDown := c.queue.Get()
	if shutDown {
		return false
	}
	defer c.queue.Done(key)
	if c.sync(fmt.Sprint(key)) != nil {
		c.queue.AddRateLimited(key)
		return true
	}
	c.queue.Forget(key)
	return true
}

func (c *queueController) sync(key string) error {
	object, _, err := c.store.GetByKey(key)
	if order, ok := object.(*corev1.ConfigMap); ok {
		return handleOrder(order)
	}
	return err
}

func applySelector(options *metav1.ListOptions) { options.LabelSelector = *selector }

// scopedFactory has no tweak function unless there is a selector.
func (a agent) scopedFactory() informers.SharedInformerFactory {
	options := []informers.SharedInformerOption{informers.WithNamespace(watchedNamespace())}
	if *selector != "" {
		options = append(options, informers.WithTweakListOptions(applySelector))
	}
	return informers.NewSharedInformerFactoryWithOptions(a.client, 0, options...)
}

func (a agent) listWatchOrders() *cache.ListWatch {
	return cache.NewFilteredListWatchFromClient(a.client.CoreV1().RESTClient(), "configmaps", watchedNamespace(), applySelector)
}

func controllerOf(name string, informer cache.SharedIndexInformer) *queueController {
	c := newQueueController(name, informer.GetStore())
	informer.AddEventHandler(c.handler())
	return c
}

func queueFromFactory(a agent) {
	factory := a.scopedFactory()
	c := controllerOf(*queueName, factory.Core().V1().ConfigMaps().Informer())
	factory.Start(a.stop)
	factory.WaitForCacheSync(a.stop)
	c.startWorkers(a.stop)
}

// queueFromNewInformer is laid out as Reloader is.
func queueFromNewInformer(a agent) {
	c := newQueueController(*queueName, nil)
	store, informer := cache.NewInformer(a.listWatchOrders(), &corev1.ConfigMap{}, 0, c.handler())
	c.store = store
	go informer.Run(a.stop)
	cache.WaitForCacheSync(a.stop, informer.HasSynced)
	c.startWorkers(a.stop)
}

func queueFromRetryWatcher(a agent) {
	c := newQueueController(*queueName, cache.NewStore(cache.MetaNamespaceKeyFunc))
	source := a.listWatchOrders()
	list, err := source.List(metav1.ListOptions{Limit: 1})
	must(err)
	watcher, err := watchtools.NewRetryWatcher(list.(*corev1.ConfigMapList).ResourceVersion, source)
	must(err)
	c.startWorkers(a.stop)
	go func() {
		for change := range watcher.ResultChan() {
			must(c.store.Update(change.Object))
			c.enqueue(change.Object)
		}
	}()
}

// reflectOrders fills a store and has no handler or queue, as kube-state-metrics does.
func reflectOrders(a agent) {
	reflector := cache.NewReflector(a.listWatchOrders(), &corev1.ConfigMap{}, cache.NewStore(cache.MetaNamespaceKeyFunc), 0)
	go reflector.Run(a.stop)
	cache.WaitForCacheSync(a.stop, func() bool { return reflector.LastSyncResourceVersion() != "" })
	klog.Info("Serving orders")
}

// electEachController gives each of two controllers a lease of its own name, as Knative does.
func electEachController(a agent) {
	factory := a.scopedFactory()
	controllers := map[string]*queueController{
		"orders":   controllerOf("orders", factory.Core().V1().ConfigMaps().Informer()),
		"services": controllerOf("services", factory.Core().V1().Services().Informer()),
	}
	factory.Start(a.stop)
	factory.WaitForCacheSync(a.stop)
	for name, c := range controllers {
		go c.workWhileLeading(name)
	}
}

func (c *queueController) workWhileLeading(lease string) {
	leaderelection.RunOrDie(context.Background(), leaderelection.LeaderElectionConfig{
		Lock:          newLease(lease),
		LeaseDuration: 60 * time.Second,
		RenewDeadline: 40 * time.Second,
		RetryPeriod:   2 * time.Second,
		Callbacks: leaderelection.LeaderCallbacks{
			OnStartedLeading: func(ctx context.Context) { c.startWorkers(ctx.Done()) },
			OnStoppedLeading: func() { klog.Exit("leader election lost") },
		},
	})
}
